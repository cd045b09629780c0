"""OpenGrok's URLs and REST routes, under `/source`, so that its bookmarks and its clients keep working."""
