"""One analyser a language: pure functions from text to references and functions."""
