"""Choosing the terms to keep."""
