"""go.mod and go.sum."""

import re
from collections.abc import Iterator

from n17q_tui.evidence.dependencies.listing import Listing, Package, Source


def go_mod(text: str) -> Listing:
    directives = list(_directives(text))
    replaced = {words[0]: words[words.index("=>") + 1 :] for verb, words in directives if verb == "replace"}
    required = {words[0]: words[1] for verb, words in directives if verb == "require"}
    packages = []
    for name in required | replaced:
        if name not in replaced:
            packages.append(Package(name, required[name]))
            continue
        target, *version = replaced[name]
        source = Source("package" if version else "path", target) if target != name else None
        packages.append(Package(name, "".join(version), source, "" if source else "override", locked=False))
    return Listing(packages)


def go_sum(text: str) -> Listing:
    sums: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for name, version, digest in (line.split() for line in text.splitlines() if line.strip()):
        sums.setdefault((name, version.removesuffix("/go.mod")), set()).add((version, digest))
    return Listing([Package(name, version, hashes=frozenset(found)) for (name, version), found in sums.items()])


def _directives(text: str) -> Iterator[tuple[str, list[str]]]:
    block = ""
    for line in text.splitlines():
        words = re.findall(r'[()]|[^\s()"]+', line.partition("//")[0])
        if words[-1:] in (["("], [")"]):
            block = words[0] if words[-1] == "(" else ""
        elif words:
            yield (block, words) if block else (words[0], words[1:])
