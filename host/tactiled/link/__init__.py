"""The serial port, the handshake and the board's clock."""
