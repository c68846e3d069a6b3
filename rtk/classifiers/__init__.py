"""Classifiers with calibrated confidence."""
