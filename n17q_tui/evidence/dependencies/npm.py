"""package.json, and the lockfiles of npm, Yarn and pnpm."""

import json
import re
from collections.abc import Iterator
from typing import Any

from n17q_tui.evidence.dependencies.listing import Listing, Package, Source, git, hashes, indexes, registry

_GROUPS = {"dependencies": "", "devDependencies": "dev", "optionalDependencies": "optional", "peerDependencies": "peer"}


def package_json(text: str) -> Listing:
    document = json.loads(text)
    packages = [
        Package(name, *_wanted(name, spec), group, locked=group in ("", "dev") and not spec.startswith("npm:"))
        for key, group in _GROUPS.items()
        for name, spec in (document.get(key) or {}).items()
    ]
    for table in (document.get("overrides"), document.get("resolutions"), document.get("pnpm", {}).get("overrides")):
        packages += _overrides(table or {})
    return Listing(packages, frozenset({document.get("name", "")}))


def npmrc(text: str) -> Listing:
    settings = re.findall(r"""(?m)^[ \t]*(?:@[\w.-]+:)?registry *= *["']?([^\s"']+)""", text)
    return Listing(indexes(settings))


def package_lock(text: str) -> Listing:
    document = json.loads(text)
    entries = document.get("packages") or dict(_nested(document.get("dependencies", {}), ""))
    packages, members = [], set()
    for place, entry in entries.items():
        _, installed, name = place.rpartition("node_modules/")
        if not installed or entry.get("link"):
            members.add(name)
            continue
        version, source = _resolved(entry.get("name", name), entry.get("version", ""), entry.get("resolved") or "")
        if entry.get("name", name) != name:
            source = source or Source("package", entry["name"])
        packages.append(Package(name, version, source, hashes=hashes(entry.get("integrity", "").split())))
    return Listing(packages, frozenset(members))


def yarn_lock(text: str) -> Listing:
    """Yarn 1 has a format of its own, and later ones write YAML. Both have one field to a line."""
    packages, members, cache = [], set(), ""
    for head, body in re.findall(r'(?m)^"?([^\s#].*):\n((?:  .*\n?)+)', text):
        fields = dict(re.findall(r'(?m)^  (\w+):? "?([^"\n]+)', body))
        if head == "__metadata":
            cache = fields.get("cacheKey", "")
            continue
        name, spec = _split(fields.get("resolution") or head)
        if spec.startswith("workspace:"):
            members.add(name)
        elif "resolution" not in fields:
            real = _split(spec[4:])[0] if spec.startswith("npm:") else name
            version, source = _resolved(real, fields.get("version", ""), fields.get("resolved", ""))
            packages.append(Package(name, version, source, hashes=hashes(fields.get("integrity", "").split())))
        elif not spec.startswith("patch:"):
            revision, source = ("", None) if spec.startswith("npm:") else _wanted(name, spec)
            # Yarn's checksum is of its own archive, and so differs between versions of Yarn.
            digests = frozenset({(cache, fields["checksum"])} if "checksum" in fields else ())
            packages.append(Package(name, revision or fields.get("version", ""), source, hashes=digests))
    return Listing(packages, frozenset(members))


def pnpm_lock(text: str) -> Listing:
    """Read by lines, as pnpm writes it: a YAML parser takes seconds over a large one."""
    sections: dict[str, str] = {}
    for title, body in re.findall(r"(?m)^(\w+):\n((?:(?: .*)?\n)*)", text + "\n"):
        sections[title] = sections.get(title, "") + body
    packages = []
    for key, body in re.findall(
        r"(?m)^  '?/?((?:[^\s'(:]|:(?!\n))++).*:\n((?:   .*\n)+)", sections.get("packages", "")
    ):
        fields: dict[str, str] = dict(re.findall(r"(?:[{,] ?|(?m:^)    )(\w+): '?([^\s,'{}]+)", body))
        name, version = (old[1], old[2]) if (old := re.match(r"((?:@[^/]+/)?[^/@]+)/(\d[^_]*)", key)) else _split(key)
        name, version = fields.get("name", name), fields.get("version", version)
        place = f"git+{fields['repo']}#{fields.get('commit', '')}" if "repo" in fields else fields.get("tarball", "")
        version, source = _resolved(name, version, f"file:{fields['directory']}" if "directory" in fields else place)
        packages.append(Package(name, version, source, hashes=hashes(fields.get("integrity", "").split())))
    links = re.findall(r"(?m)^ ++'?([^\s']+)'?:\n +specifier: .*\n +version: link:", text)
    importers = re.findall(r"(?m)^  '?([^\s':]+)'?:", sections.get("importers", ""))
    return Listing(packages, frozenset([*links, *importers]))


def _split(spec: str) -> tuple[str, str]:
    """A name, which may begin with @ itself, and what follows the next @."""
    name, _, rest = spec[1:].partition("@")
    return spec[:1] + name, rest


def _wanted(name: str, spec: str) -> tuple[str, Source | None]:
    if spec.startswith("npm:") and not re.match(r"npm:[\d^~<>=*]", spec):
        real, version = _split(spec[4:])
        return version, None if real == name else Source("package", real)
    if re.match(r"(?:file|link|portal):|\.{0,2}/|~/", spec):
        return "", Source("path", re.sub(r"\A\w+:|::.*", "", spec))
    if re.match(r"[\w.-]+/[\w.-]+(?:#|\Z)", spec):
        return git(f"github:{spec}")
    if archive := re.match(r"https://codeload\.(github\.com/[^/]+/[^/]+)/tar\.gz/(.+)", spec):
        return git(f"{archive[1]}#{archive[2]}")
    if re.match(r"git[+:@]|(?:github|gitlab|bitbucket|gist|ssh):|https?://.*\.git(?:#|\Z)", spec):
        return git(spec)
    return ("", Source("URL", spec.partition("#")[0])) if re.match("https?://", spec) else (spec, None)


def _resolved(name: str, version: str, url: str) -> tuple[str, Source | None]:
    host, found, file = url.replace("%2f", "/").replace("%2F", "/").partition(f"/{name}/-/")
    # An address that names another package or version is not what the entry says it is.
    if found and file.partition(".tgz")[0].endswith(f"-{version}"):
        return version, registry(host)
    if scoped := re.match(rf"(https://npm\.pkg\.github\.com)/download/{re.escape(name)}/", url) if url else None:
        return version, registry(scoped[1])
    revision, source = _wanted(name, url or version)
    return (revision or version, source) if source or not url else (version, None)


def _nested(table: dict[str, Any], parent: str) -> Iterator[tuple[str, Any]]:
    """Version 1 of package-lock.json, in the form of the later ones."""
    for name, entry in table.items():
        yield (place := f"{parent}node_modules/{name}"), entry
        yield from _nested(entry.get("dependencies", {}), f"{place}/")


def _overrides(table: dict[str, Any], parent: str = "") -> Iterator[Package]:
    for name, spec in table.items():
        name = parent if name == "." else name.removeprefix("**/")
        if isinstance(spec, str):
            yield Package(name, *_wanted(name, spec), "override", locked=False)
        else:
            yield from _overrides(spec, name)
