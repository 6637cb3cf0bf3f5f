"""Recordings, import and export."""
