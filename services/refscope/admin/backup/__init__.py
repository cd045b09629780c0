"""`refscope export` and `import`. A backup holds text and no index, so it suits either store and any later format."""

from refscope.admin.backup.exporting import export_sources
from refscope.admin.backup.format import Copied, Progress
from refscope.admin.backup.importing import import_sources

__all__ = ["Copied", "Progress", "export_sources", "import_sources"]
