"""Seeded repositories with a `main` branch and, checked out, an `agent` branch one commit ahead.

The first added line of file number N holds `MARK_<N as 4 digits>`.
"""

import os
import random
import subprocess
from pathlib import Path

NOUNS = ["user", "order", "cache", "token", "event", "batch", "route", "record", "config", "stream", "buffer", "result"]
VERBS = ["load", "parse", "merge", "render", "check", "fetch", "build", "apply", "flush", "resolve"]
STATEMENTS = (
    "    {a} = {v}_{b}({b}, limit={n})",
    '    log.debug("{v} %s for {b} #{n}", {a})',
    "    {a}s = [x.{b} for x in {b}s if x.size > {n}]",
    '    {a}["{b}_{n}"] = {b}.get("{v}", None)  # {v} the {b} first',
    '    assert len({a}) < {n}, f"too many {b}s: {{len({a})}}"',
    "    {a}.{v}({b}, retries={n}, strict=True)",
)
GIT_ENV = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Bench"), ("EMAIL", "b@example.com"), ("DATE", "1700000000 +0000"))
}


def statement(rng: random.Random) -> str:
    """One line of a function body, random enough not to match any other."""
    a, b = rng.sample(NOUNS, 2)
    return rng.choice(STATEMENTS).format(a=a, b=b, v=rng.choice(VERBS), n=rng.randrange(10**6))


def module(rng: random.Random, number: int, pairs: int, long_line: int) -> tuple[str, str]:
    """The old and new source of a module in which `pairs` lines are replaced."""
    head = [f'"""Service module {number}."""', "import logging", "", "log = logging.getLogger()"]
    old = [*head, 'REVISION = "base"']
    new = [*head, f'REVISION = "MARK_{number:04d}"']
    if long_line:
        item = '{"id": 12345, "ok": True}, '
        new.append("DATA = [" + item * (long_line // len(item)) + "]")
    pairs -= 1
    while pairs:
        a, b = rng.sample(NOUNS, 2)
        verb, count = rng.choice(VERBS), min(pairs, rng.randint(1, 8))
        before = ["", "", f"def {verb}_{a}_{len(old)}({a}: dict, {b}: list[str]) -> dict:"]
        before += [
            f'    """{verb.title()} the {a}.',
            "",
            f"    Leaves the {b} as it is.",
            '    """',
        ]
        before += [statement(rng) for _ in range(rng.randint(1, 4))]
        after = [f"    if not {a}:", f'        raise ValueError("empty {a}")', f"    return {a}"]
        for side in (old, new):
            side += [*before, *(statement(rng) for _ in range(count)), *after]
        pairs -= count
    return "\n".join(old) + "\n", "\n".join(new) + "\n"


def git(repo: Path, *args: str) -> str:
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | GIT_ENV
    return subprocess.check_output(["git", "-c", "gc.auto=0", *args], cwd=repo, env=env, text=True)


def build(repo: Path, files: int, changed: int, long_line: int = 0) -> None:
    """`changed` counts insertions plus deletions; `long_line` is the size in bytes of one more added line."""
    rng = random.Random(files)
    share, extra = divmod(changed // 2, files)
    sources = {
        repo / f"src/pkg{n // 50:02d}/mod{n:04d}.py": module(rng, n, share + (n < extra), long_line)
        for n in range(files)
    }
    repo.mkdir(parents=True)
    git(repo, "init", "-q", "-b", "main")
    for side, message in enumerate(("Base version", "Agent changes")):
        if side:
            git(repo, "checkout", "-q", "-b", "agent")
        for path, versions in sources.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(versions[side].encode())
        git(repo, "add", "-A")
        git(repo, "commit", "-q", "-m", message)
    git(repo, "gc", "-q")
