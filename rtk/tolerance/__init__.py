"""Tolerance classes of terms, and the approximations of a document by them."""
