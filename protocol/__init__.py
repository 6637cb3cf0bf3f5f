"""The definition of the wire format and the messages, and what is generated from it."""
