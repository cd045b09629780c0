"""Coverage-guided fuzzing of everything that reads untrusted text. Run it with `make fuzz`."""
