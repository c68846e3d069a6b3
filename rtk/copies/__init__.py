"""Finding reposts and repeated rows."""
