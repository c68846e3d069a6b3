"""Scores for events and for classes."""
