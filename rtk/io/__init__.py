"""Records, word lists, importers and model files."""
