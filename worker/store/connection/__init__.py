"""Reaching the right Redis server: URLs, Sentinel, Cluster and checks of its settings."""
