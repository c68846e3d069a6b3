"""Cleaning, normalising and cutting text."""
