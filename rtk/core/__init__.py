"""What every method shares: arrays, sparse rows, terms, documents, the stage interface, distances and decisions."""
