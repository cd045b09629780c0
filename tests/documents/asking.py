"""Asks the search server as Kibana would, with nothing of refscope but its address."""

import json
from contextlib import closing

from refscope.settings import Settings
from refscope.store.elastic.adapters import JSON, adapter_for, identify
from refscope.store.elastic.address import parse_address
from tests.support.fixtures import access


class Server:
    def __init__(self, url):
        self.address = parse_address(Settings(**access(url)))
        self.prefix, self.index = self.address.prefix, f"{self.address.prefix}.functions-1"

    def ask(self, method, target, body=None):
        with closing(adapter_for(identify(self.address, 60), self.address)) as adapter:
            reply = adapter.send(method, target, body and json.dumps(body).encode(), JSON, 120)
        return reply.status, json.loads(reply.body)

    def search(self, name, query=None):
        """None if there is no such alias or index."""
        status, reply = self.ask("POST", f"/{name}/_search", {"size": 10_000, "query": query or {"match_all": {}}})
        assert status in (200, 404), reply
        found = (hit["_source"] for hit in reply["hits"]["hits"]) if status == 200 else None
        return found and sorted(found, key=lambda document: (document["path"], document["first_line"]))

    def documents(self, source, query=None):
        return self.search(f"{self.prefix}.source.{source}", query)

    def files(self, source):
        """Each file's text, put together from its documents."""
        if (documents := self.documents(source)) is None:
            return None
        files = {}
        for document in documents:
            files[document["path"]] = files.get(document["path"], "") + document["text"]
        return files

    def aliases(self):
        names = self.ask("GET", f"/{self.index}/_alias")[1][self.index]["aliases"]
        return {name.removeprefix(f"{self.prefix}.source.") for name in names} - {f"{self.prefix}.functions"}
