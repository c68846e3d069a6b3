"""From term counts to unit-length weights."""
