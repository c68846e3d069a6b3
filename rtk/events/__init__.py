"""One-pass event detection."""
