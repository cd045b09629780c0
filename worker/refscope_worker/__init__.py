"""Celery tasks over the ingest steps."""
