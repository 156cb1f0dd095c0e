"""Pure: one feed from window to window, with its texts, topics and stories together."""
