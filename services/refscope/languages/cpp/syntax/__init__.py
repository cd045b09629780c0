"""The C++ front end: a lexer, a tolerant parser, and the facts that one file yields alone."""
