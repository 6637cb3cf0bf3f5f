"""Flashing, diagnosis, calibration and service set-up."""
