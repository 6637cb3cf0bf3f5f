"""A stand-in for a board and the things that press on it."""
