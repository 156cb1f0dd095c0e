"""The JSON API and the Atom feed."""
