# refscope for a team, on one host. docs/operations.md says how to start it.
# The passwords go into URLs as they are, so keep to letters and digits.
name: refscope

x-refscope: &refscope
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    REFSCOPE_STORE: http://elastic:${ELASTIC_PASSWORD:?set it in deploy/.env}@elasticsearch:9200
    REFSCOPE_BROKER: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/0
    REFSCOPE_TOKEN: ${REFSCOPE_TOKEN:?set it in deploy/.env}
    REFSCOPE_READ_TOKEN: ${REFSCOPE_READ_TOKEN:-}
    REFSCOPE_CORS_ORIGINS: ${REFSCOPE_CORS_ORIGINS:-}
    REFSCOPE_GIT_HOSTS: ${REFSCOPE_GIT_HOSTS:-}
  depends_on:
    elasticsearch: { condition: service_healthy }
    redis: { condition: service_healthy }
  networks: [backend, outside]
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  api:
    <<: *refscope
    ports: ["${REFSCOPE_PUBLISH:-127.0.0.1:8000}:8000"]
    stop_grace_period: 40s

  # Each worker runs Celery beat and serves every queue, so following a branch needs no service of its own.
  # To see its tasks: docker compose exec worker celery -A refscope_worker.app inspect active
  worker:
    <<: *refscope
    command: [worker, --concurrency, "${WORKER_PROCESSES:-2}"]
    deploy:
      replicas: ${WORKERS:-2}
    healthcheck:
      test: [CMD, python, /opt/refscope/healthcheck.py, worker]
      interval: 30s
      timeout: 20s
      start_period: 60s
    stop_grace_period: 2m

  elasticsearch:
    image: elasticsearch:${ELASTICSEARCH_VERSION:-9.5.0}
    environment:
      discovery.type: single-node
      xpack.security.enabled: "true"
      # Only the containers on the internal network can reach it.
      xpack.security.http.ssl.enabled: "false"
      xpack.ml.enabled: "false"
      ingest.geoip.downloader.enabled: "false"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in deploy/.env}
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-2g} -Xmx${ELASTICSEARCH_HEAP:-2g}
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]
    networks: [backend]
    healthcheck:
      test: curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      start_period: 3m
    restart: unless-stopped

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in deploy/.env}
    volumes: ["redis:/data"]
    networks: [backend]
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 10s
      timeout: 5s
      start_period: 30s
    restart: unless-stopped

networks:
  backend:
    internal: true
  # For the published port, and for fetching git repositories.
  outside:

volumes:
  elasticsearch:
  redis:
