"""What may follow in an argument: a source, a function or a term of a query, as the index has them."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import click
from click.shell_completion import CompletionItem

from refscope.errors import RefscopeError
from refscope.features.suggest import SUGGEST
from refscope.settings import Settings
from refscope.store.opening import is_search_server, store_exists
from refscope_cli.arguments import QueryCommand, with_terms
from refscope_cli.client import IndexClient
from refscope_cli.opening import open_client

_MOST_SUGGESTIONS = 100
_NETWORK_SECONDS = 3
# Bash puts a completion on the command line as it is, so what we add must mean nothing to a shell.
_PLAIN = re.compile(r"[\w:./+@-]*")

# Each is a command and its argument.
_SOURCES = {
    ("diff", "old"), ("diff", "new"), ("breaks", "fork"), ("breaks", "old"), ("breaks", "new"),
    ("remove", "name"), ("reindex", "names"), ("follow", "name"), ("unfollow", "name"),
}  # fmt: skip
_PLACES = {("show", "text"), ("symbol", "path")}
# These complete as the value of that term does.
_TERMS = {
    ("callers", "name"): "call:",
    ("callees", "name"): "in:",
    ("similar", "function"): "in:",
    ("record", "name"): "def:",
}


def complete_text(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    argument = str(ctx.command.name), str(param.name)
    if argument in _PLACES:
        return [CompletionItem(typed, "file")]
    if argument in _SOURCES or "--source" in param.opts:
        return _ask(lambda client: [each.name for each in client.sources() if each.name.startswith(typed)])
    if argument in _TERMS:
        before = _TERMS[argument]
    elif isinstance(ctx.command, QueryCommand) and param.nargs == -1:
        before = " ".join([*(ctx.params.get(argument[1]) or ()), ""])
    else:
        return []
    sources = ctx.params.get("sources") or ctx.params.get("source") or ()
    scope = with_terms("", [sources] if isinstance(sources, str) else sources, ignore_case=False)
    return _ask(partial(_words, before=f"{scope} {before}", typed=typed))


def _ask(words: Callable[[IndexClient], list[str]]) -> list[CompletionItem]:
    """The user is in the middle of a line, so whatever goes wrong, there are just no completions."""
    # The shell takes no keys until this process ends, and a name lookup cannot be interrupted.
    giving_up = threading.Timer(_NETWORK_SECONDS, os._exit, [0])
    try:
        with suppress(RefscopeError, OSError):
            settings = Settings.from_environment()
            if settings.server or is_search_server(settings):
                giving_up.start()
            if settings.server or store_exists(settings):
                with open_client() as client:
                    return [CompletionItem(word) for word in words(client)]
        return []
    finally:
        giving_up.cancel()


def _words(client: IndexClient, before: str, typed: str) -> list[str]:
    """A shell fills in what all the words start with, and adds a space if there is only one."""
    words, is_cut = _continuations(client, before, typed)
    if len(words) == 1 and words[0].endswith((":", "/")):
        return list(dict.fromkeys(words + _continuations(client, before, words[0])[0]))
    if is_cut and len({word[len(typed) :][:1] for word in words}) == 1:
        # Those left out may go on with another letter.
        return list(dict.fromkeys([*words, typed]))
    return words


def _continuations(client: IndexClient, before: str, typed: str) -> tuple[list[str], bool]:
    """Also whether there may be more. A suggestion that would change what has been typed is left out."""
    query = before + typed
    answer = client.run(SUGGEST, SUGGEST.parameters(query, _MOST_SUGGESTIONS))
    endings = []
    for each in answer.suggestions:
        # `symbol:getOp` is offered whole qualified names, whose last part will do.
        for whole in (each.query, query[: answer.start] + each.text.rpartition("::")[2]):
            if whole.startswith(query) and _PLAIN.fullmatch(whole, len(query)):
                endings.append(whole[len(query) :])
                break
    return [typed + ending for ending in dict.fromkeys(endings)], len(answer.suggestions) == _MOST_SUGGESTIONS
