"""Users' own files: understand them into a draft, show the report, and store on confirmation."""
