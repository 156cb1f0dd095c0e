"""What a feed remembers after the window has moved on: stories, their timelines, and documents."""
