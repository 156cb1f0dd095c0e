"""A private Redis server, a worker, a feeder and the page, run together."""
