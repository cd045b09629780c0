"""Stand-ins for the headers that TableGen's backends generate: the same names and sections, but only declarations.

Each module is a family of headers, listed in `registry.py`. What cannot be worked out is left out, never guessed.
"""
