"""Recipes, export and evaluation."""
