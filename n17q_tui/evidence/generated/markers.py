"""The signs by which a file says that a program wrote it."""

import re

from n17q_tui.model.change import text_of

HEAD = 4000
"""The bytes in which a marker is looked for."""
MINIFIED = "minified"

# Only what comes before the code counts, since a generator holds its marker in a string.
_OPENING = r"""(?sx)(?:[\s\ufeff]+ | (?://|\#|--|;|%|\.\.\ |<\?|(?:package|import|from)\ |["']use\ )[^\n]*
    | /\*.*?(?:\*/|\Z) | <!--.*?(?:-->|\Z) | \"\"\".*?(?:\"\"\"|\Z))*+"""
_PROSE_OPENING = r"(?s)(?:[\s\ufeff]+|<!--.*?(?:-->|\Z)|\.\. [^\n]*|---\n.*?\n---)*+"
_GENERATED = r"(?:auto(?:matically)?[- ]?|machine[- ])?generated\b"
_START = r"^[^\w\n]{0,20}(?:(?:warning|note|notice|attention)\W{1,5})?"
_SURE = rf"""(?imx) ^[^\w\n`]{{0,20}}(?:[\w.]+\ ){{0,4}}@generated\b | <auto-?generated
    | {_START}(?:this\ (?:file|code|module|class)\ (?:is|was|has\ been)|this\ is\ an?)\ (?-x:{_GENERATED})
    | {_START}(?:auto(?:matically)?[-\ ]?generated\ (?:by|from|file|code|with|using)\b
        | generated\ (?:by|from)\ \S+\.(?:py|sh|[cm]?[jt]s|go|rb|proto|json|ya?ml)\b
        | generated\ by\ (?:the\ protocol\ buffer|cython|the\ grpc))"""
_CLAIMED = rf"(?im){_START}(?:code |file |do not (?:edit|modify)\b[^\n]{{0,40}}?)?{_GENERATED}"
_HANDS_OFF = r"(?i)(?:do not|don't|never) (?:\w+ )?(?:edit|modify|change)|will be (?:overwritten|lost)"


def marker_of(path: str, data: bytes) -> tuple[int, str] | None:
    """The marker's line and its words."""
    head = text_of(data[:HEAD])
    if "generated" in head.lower():
        opening = re.match(_PROSE_OPENING if path.endswith((".md", ".mdx", ".rst")) else _OPENING, head)
        head = opening[0] if opening else ""
        if found := re.search(_SURE, head) or (re.search(_HANDS_OFF, head) and re.search(_CLAIMED, head)):
            number = head.count("\n", 0, found.end())
            return number + 1, head.split("\n")[number].strip()[:200]
    return (1, MINIFIED) if _is_minified(path, data) else None


def _is_minified(path: str, data: bytes) -> bool:
    if not data or not path.endswith((".js", ".mjs", ".cjs", ".css", ".js.map", ".css.map")):
        return False
    if path.endswith((".min.js", ".min.mjs", ".min.css", ".map")):
        return True
    # Long lines that are dense with statements: one long string or list is data.
    long = [line for line in data.split(b"\n") if len(line) > 500]
    size = sum(map(len, long))
    return size > len(data) / 2 and sum(line.count(b";") + line.count(b"(") for line in long) > size / 100
