"""TableGen: the analyser of one file, and the expander that learns the names a set of files generates."""

from refscope.languages.tablegen.analyser import analyse

__all__ = ["analyse"]
