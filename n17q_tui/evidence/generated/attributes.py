"""What a tree's .gitattributes files say is generated."""

import re
from dataclasses import dataclass, field

from n17q_tui.model.change import Contents, text_of

_LINE = r'(?m)^[ \t]*(?:"([^"\n]+)"|([^\s#!"]\S*))[ \t]([^\n]*-generated[^\n]*)'
_SETTING = r"(?<!\S)([-!]?)(?:linguist|gitlab)-generated(?:=(\S*))?(?!\S)"

_Rule = tuple[re.Pattern[str], bool | None]


@dataclass
class Attributes:
    contents: Contents
    tree: str
    _folders: dict[str, list[_Rule]] = field(default_factory=dict)

    def generated(self, path: str) -> bool | None:
        """None if nothing says. As in git, the nearest file wins, and within it the last line."""
        for cut in reversed([0, *(slash.end() for slash in re.finditer("/", path))]):
            for pattern, value in reversed(self._rules(path[:cut])):
                if pattern.match(path[cut:]):
                    return value
        return None

    def _rules(self, folder: str) -> list[_Rule]:
        if folder not in self._folders:
            data = self.contents.content(self.contents.entry(self.tree, f"{folder}.gitattributes"))
            self._folders[folder] = [
                (_pattern(quoted or glob), None if sign == "!" else not sign and value != "false")
                for quoted, glob, settings in re.findall(_LINE, text_of(data).removeprefix("\ufeff"))
                for sign, value in re.findall(_SETTING, settings)
                # Unlike in .gitignore, a folder's pattern does not reach its files.
                if not (quoted or glob).endswith("/")
            ]
        return self._folders[folder]


def _pattern(glob: str) -> re.Pattern[str]:
    from wcmatch import glob as wcglob

    rooted = glob.lstrip("/") if "/" in glob else f"**/{glob}"
    patterns, _ = wcglob.translate(rooted, flags=wcglob.GLOBSTAR | wcglob.DOTGLOB | wcglob.FORCEUNIX)
    return re.compile("|".join(patterns))
