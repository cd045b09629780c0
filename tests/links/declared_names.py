"""Lists what a generated header declares, well enough to compare a stand-in with the real one."""

import re

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'\\?.'|^[ \t]*\#(?:\\\n|[^\n])*|\b(?:public|private|protected)\s*:""",
    re.DOTALL | re.MULTILINE,
)
_MACRO = re.compile(r"\b(?:MLIR|LLVM)_[A-Z_]+(?:\([^()]*\))?|\[\[.*?\]\]")
_ANGLED = re.compile(r"(?<!operator)<[^<>;{}]*>")
_SCOPE = re.compile(r"\s*(?:template\s*)?(namespace|class|struct|enum)\b(?:\s+class)?\s*(\w*)[^(]*$")
_NAME = re.compile(r"(~?\w+)\s*(?:[(=\[]|:(?!:)|$)")


def declared_names(text):
    """Qualified names, from every section. An enumerator is always qualified by its enum, if that has a name."""
    names, scopes = set(), []
    pieces = re.split(r"([{};])", _MACRO.sub(" ", _NOT_CODE.sub(" ", text)))
    for piece, end in zip(pieces[::2], pieces[1::2], strict=False):
        outer = scopes[-1] if scopes else ("namespace", "")
        scope = ("body", "")
        if outer[0] == "enum":
            names.update(outer[1] + name for name in re.findall(r"(?:^|,)\s*(\w+)", piece))
        elif outer[0] != "body":
            head, count = piece.strip(), 1
            while count:
                head, count = _ANGLED.subn(" ", head)
            if found := _SCOPE.match(head):
                scope = found[1], outer[1] + f"{found[2]}::" * bool(found[2])
                names.update([outer[1] + found[2]] if found[2] and found[1] != "namespace" else [])
            elif "operator" not in head.partition("(")[0] and head[:1] not in ",)" and (found := _NAME.search(head)):
                names.add(outer[1] + found[1])
        if end == "{":
            scopes.append(scope)
        elif end == "}" and scopes:
            scopes.pop()
    return names
