"""Folders, repositories, archives and listings, read as files."""
