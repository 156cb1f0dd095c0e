"""The child process that clusters a feed, and the worker's handle on it."""
