"""The Python API for sending documents and subscribing to updates."""
