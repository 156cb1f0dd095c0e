"""Posting a feed's breaking stories, and the reports on a watchlist, to a webhook."""
