"""Fits R = a·P^b to known loads, and reports on the fit."""
