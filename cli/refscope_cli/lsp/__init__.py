"""The language server: it maps between the editor's text and the stored text, and asks `features/navigation`."""
