"""Records as tables that spreadsheets open unharmed."""
