"""Each command as a generator of output, shared by the command line and the Python interface."""
