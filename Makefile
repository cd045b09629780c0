BIN := .venv/bin

.PHONY: services services-stop

services:
	@$(BIN)/python -m deploy.local services

services-stop:
	@$(BIN)/python -m deploy.local services-stop
