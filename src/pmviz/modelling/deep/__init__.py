"""The neural models. Everything here imports PyTorch, which is the optional extra `deep`."""
