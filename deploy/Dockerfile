# Build from the repository's root: docker build -f deploy/Dockerfile -t refscope .

FROM python:3.13-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY pyproject.toml README.md ./
COPY deploy/compiling deploy/compiling
COPY services services
COPY api api
COPY worker worker
COPY cli cli
RUN python -m venv /opt/refscope && /opt/refscope/bin/pip install --no-cache-dir .

FROM python:3.13-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home refscope \
    && install -d -o refscope -g refscope /data
COPY --from=build /opt/refscope /opt/refscope
COPY deploy/healthcheck.py /opt/refscope/

ENV PATH=/opt/refscope/bin:$PATH REFSCOPE_STORE=/data
USER 10001:10001
WORKDIR /home/refscope
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s CMD ["python", "/opt/refscope/healthcheck.py", "api"]
ENTRYPOINT ["refscope"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
