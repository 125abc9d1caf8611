"""Whether a locked version lies in a manifest's range. What cannot be read is given the benefit of the doubt."""

import re


def npm_allows(wanted: str, version: str) -> bool:
    from semantic_version import NpmSpec, Version

    try:
        locked = Version(version)
        return bool(locked.prerelease) or locked.truncate() in NpmSpec(re.sub(r"(?<=[<>=~^]) +", "", wanted) or "*")
    except (ValueError, AttributeError):
        return True


def cargo_allows(wanted: str, version: str) -> bool:
    """A bare version means a caret."""
    parts = (part.strip() for part in wanted.partition("[")[0].split(","))
    return npm_allows(" ".join(f"^{part}" if re.fullmatch(r"\d[^*]*", part) else part for part in parts), version)


def python_allows(wanted: str, version: str) -> bool:
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    wanted = wanted.partition("[")[0].strip()
    if re.match(r"\^|~(?!=)", wanted):
        return npm_allows(wanted, version)
    try:
        return SpecifierSet(f"=={wanted}" if wanted[:1].isdigit() else wanted).contains(Version(version), True)
    except ValueError:
        return True
