from pmviz.cli import main

main()
