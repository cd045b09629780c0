"""Compiles the C++ front end with mypyc: `hook.py` for the package's build, `python -m deploy.compiling` for make."""
