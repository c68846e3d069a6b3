"""Neighbourhood decision-theoretic rough sets."""
