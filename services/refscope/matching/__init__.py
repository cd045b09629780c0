"""The one matcher: it decides what a hit is, whichever store holds the index."""
