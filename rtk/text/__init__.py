"""From text to terms, and the arrays and stage interface that every method shares."""
