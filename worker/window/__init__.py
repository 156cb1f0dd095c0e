"""Pure: which documents are in the window, and what changed since the last one."""
