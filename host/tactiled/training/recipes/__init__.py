"""The recipes that need no PyTorch."""
