"""Bytes to packets and back. No I/O and no clock."""
