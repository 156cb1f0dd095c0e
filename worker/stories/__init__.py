"""Pure: a window's clusters as lasting stories, with ids, events and provisional assignment."""
