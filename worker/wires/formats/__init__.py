"""One module for each kind of file. Each turns its bytes into records."""
