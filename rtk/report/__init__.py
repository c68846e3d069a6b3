"""Summaries and pictures for people."""
