"""OpenSearch, Redis and refscope's own processes on loopback, without Docker: for trials, tests and benchmarks."""
