"""The web page: a subscriber like any other."""
