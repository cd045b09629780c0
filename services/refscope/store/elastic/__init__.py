"""The store on Elasticsearch or OpenSearch. Only `adapters` knows which of the two it is."""
