"""New comments and attributes that switch off a linter, a type checker or coverage."""

import re
from collections.abc import Iterator
from itertools import groupby

from n17q_tui.evidence.case import Change
from n17q_tui.evidence.rules.sightings import brought_in, in_syntax, is_comment, is_string
from n17q_tui.model.rules import Finding, finding
from n17q_tui.syntax.grammars import language_of

# Each pattern starts with a literal, which keeps the search quick.
_SCRIPT = r"""/[/*]+[ \t]* ( @ts-(?:ignore|expect-error|nocheck) | (?:es|ox|t|style)s?lint[-:]disable
    | (?:biome|deno-lint)-ignore | (?:istanbul|[cv]8)\ ignore(?!\ (?:stop|end)) | node:coverage\ (?:disable|ignore)
    | \$FlowFixMe | NOSONAR | nosemgrep )"""
_DIRECTIVES = {
    "python": r"""\#[ \t]* ( (?:type|pyright|ty|pyrefly):\ *ignore | (?:(?:ruff|flake8):\ *)?(?i:noqa)\b | nosec\b
        | (?:pylint|pytype|ruff):\ *(?:disable|skip-file) | mypy:\ *(?:ignore-errors|disable-error-code|allow-[\w-]+)
        | (?i:pragma:?\ *no\ *(?:cover|branch)) | pyright:\ *(?:basic|\w+=false) | pyre-(?:ignore|fixme)
        | NOSONAR | nosemgrep )""",
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": r"/[/*][ \t]* ( nolint | lint:(?:file-)?ignore | \#nosec | revive:disable | coverage[:-]ignore )",
    "rust": r"""\#!?\[ (?:cfg_attr\([^,\n]{0,60},\ *)?
        ( (?:allow|expect)\([\w:, ]{0,80}\)? | coverage\(off\) | no_coverage | cfg\(not\(tarpaulin_include\)\) )""",
    "java": r"""[@/] (?:/[ \t]*)? ( Suppress(?:FB)?Warnings | SuppressLint | NOSONAR | NOPMD | noinspection
        | (?i:checkstyle[:.]\ ?off) | ExcludeFromJacoco\w* )""",
    "bash": r"\#[ \t]* ( shellcheck\ disable )",
}


def checks_suppressed(case: Change) -> Iterator[Finding]:
    """One note for a file, at its first new suppression."""
    fresh = brought_in(case, lambda path: language_of(path) is not None, _scan)
    real = (
        seen
        for seen, node in in_syntax(case, fresh)
        if not is_string(node) and not (is_comment(node) and language_of(seen.change.path) == "rust")
    )
    for path, group in groupby(real, key=lambda seen: seen.change.path):
        found = list(group)
        names = ", ".join(list(dict.fromkeys(seen.name for seen in found))[:3])
        count = "Suppression" if len(found) == 1 else f"{len(found)} suppressions"
        yield finding("check-suppressed", f"{count} added: {names}", path=path, line=found[0].line, after=found[0].text)


def _scan(path: str, text: str) -> Iterator[tuple[str, int]]:
    if pattern := _DIRECTIVES.get(language_of(path) or ""):
        for match in re.finditer(pattern, text, re.VERBOSE):
            yield re.sub(r": *", ": ", match[1]).replace(": : ", "::"), match.start()
