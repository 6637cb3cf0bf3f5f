"""The messages and sockets that other programs use."""
