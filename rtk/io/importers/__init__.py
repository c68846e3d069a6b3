"""Files as people keep them, to records."""
