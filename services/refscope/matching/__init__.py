"""The one matcher: it runs the conditions that query terms give over segments, whichever store holds them."""
