"""The papers' methods beside ours, scored against labels."""
