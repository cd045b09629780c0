"""Turns folders, git repositories, archives, single files and listings into files and excerpts."""
