"""For Celery's own tools: `celery -A refscope_worker.app inspect active`."""

from refscope.settings import Settings
from refscope_worker.queue import make_app
from refscope_worker.service import check_settings

_settings = Settings.from_environment()
check_settings(_settings)
app = make_app(_settings)
