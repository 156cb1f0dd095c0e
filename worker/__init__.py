"""Clusters Chinese and English wire stories from a Redis stream."""
