"""Vectors of meaning from a pretrained encoder. Only this package imports sentence-transformers."""
