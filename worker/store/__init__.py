"""Every Redis key, command and script."""
