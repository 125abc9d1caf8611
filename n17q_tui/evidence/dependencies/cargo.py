"""Cargo.toml and Cargo.lock."""

import tomllib
from collections.abc import Iterator
from typing import Any

from n17q_tui.evidence.dependencies.listing import Listing, Package, Source, git, registry

_GROUPS = {"dependencies": "", "dev-dependencies": "dev", "build-dependencies": "build"}


def cargo_toml(text: str) -> Listing:
    document = tomllib.loads(text)
    owners = [document, *document.get("target", {}).values()]
    tables = [(group, owner.get(key, {})) for owner in owners for key, group in _GROUPS.items()]
    tables.append(("workspace", document.get("workspace", {}).get("dependencies", {})))
    tables += [("override", table) for table in (*document.get("patch", {}).values(), document.get("replace", {}))]
    packages = [package for group, table in tables for package in _table(table, group)]
    return Listing(packages, frozenset({document.get("package", {}).get("name", "")}))


def cargo_lock(text: str) -> Listing:
    packages, members = [], set()
    for entry in tomllib.loads(text).get("package", []):
        kind, _, place = entry.get("source", "").partition("+")
        if not kind:
            members.add(entry["name"])
            continue
        revision, source = git(place) if kind == "git" else ("", registry(place))
        digests = frozenset({("", entry["checksum"])} if "checksum" in entry else ())
        packages.append(Package(entry["name"], f"{entry['version']} {revision}".strip(), source, hashes=digests))
    return Listing(packages, frozenset(members))


def _table(table: dict[str, Any], group: str) -> Iterator[Package]:
    for name, entry in table.items():
        entry = {"version": entry} if isinstance(entry, str) else entry
        version = "as in the workspace" if entry.get("workspace") else entry.get("version", "")
        source = Source("path", entry["path"]) if "path" in entry else registry(entry.get("registry"))
        if "git" in entry:
            version, source = entry.get("rev") or entry.get("tag") or entry.get("branch", ""), git(entry["git"])[1]
        if entry.get("package", name) != name:
            source = source or Source("package", entry["package"])
        features = f" [{','.join(sorted(entry['features']))}]" if entry.get("features") else ""
        # A workspace may offer a package that no member uses, and the lock knows none by an alias.
        locked = group in _GROUPS.values() and not entry.keys() & {"workspace", "package"}
        yield Package(name.partition(":")[0], version + features, source, group, locked=locked)
