"""Convolutional networks. Training them needs PyTorch; serving them does not."""
