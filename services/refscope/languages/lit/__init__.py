"""lit and FileCheck: the RUN lines, check lines and variables of a test in any language."""
