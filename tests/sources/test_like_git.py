"""Branches and working trees give the same files and counts as git, and reading them changes nothing."""

import os
import shutil
import subprocess

import pytest

from tests.support.project import Project
from tests.support.trees import by_git, fingerprint, shown

NAMES = [
    "naïve/日本語.txt", 'a "quoted" name', "with space.txt", "a b/c b/d.txt", "-rf", "--help", "[bold]x[/bold].md",
    "tab\there", "\x1b[31mred", "new\nline", "back\\slash", ":(top)star*", "caf\udce9.txt", "trailing ",
]  # fmt: skip
LINES = "".join(f"a line that is long enough to follow, number {n}\n" for n in range(30))
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n"
CONTENT = {
    "crlf": (b"a\r\nb\r\n", b"a\r\nc\r\n"),
    "to-crlf": (b"a\nb\n", b"a\r\nb\r\n"),
    "lone-cr": (b"a\rb\r", b"a\rc\r"),
    "latin-1": (b"caf\xe9\n", b"caf\xe8\n"),
    "shift-jis": ("表\n".encode("shift_jis"), "示す\n".encode("shift_jis")),
    "utf-16": ("a\n".encode("utf-16"), "b\n".encode("utf-16")),
    "no-newline": (b"a\n", b"a"),
    "emptied": (b"gone\n", b""),
    "binary": (b"\0\1", b"\0\2"),
    "tabs": (b"\ta\n", b"    a\n"),
    "wide": ("漢\n".encode(), "漢字🎉\n".encode()),
    "escapes": (b"a\n", b"\x1b[2J\x1b]0;title\x07\n"),
    "long-line": (b"x" * 1_000_000, b"x" * 1_000_000 + b"y"),
    "pointer": (POINTER.format("a" * 64), POINTER.format("b" * 64)),
}
SETTINGS = {
    "diff.noprefix": "true", "diff.mnemonicPrefix": "true", "diff.external": "false", "color.ui": "always",
    "core.quotePath": "true", "diff.renames": "false", "log.showSignature": "true", "core.splitIndex": "true",
    "status.showUntrackedFiles": "no", "core.untrackedCache": "true", "i18n.logOutputEncoding": "ISO-8859-1",
}  # fmt: skip


def same_as_git(project, folder=None):
    """Checks the working tree, and then the same work as a branch. Returns the first document."""
    viewer, before = Project(folder or project.root), fingerprint(project.root.parent)
    document = viewer.json("show", ".")
    assert fingerprint(project.root.parent) == before
    project.git("add", "-A", "--sparse")
    assert document["run"]["final_tree"] == project.git("write-tree")
    assert shown(document) == by_git(project, "--cached") != {}
    if base := document["run"]["base_commit"]:
        project.git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Work")
        before = fingerprint(project.root.parent)
        assert shown(viewer.json("show", f"{base}..HEAD")) == shown(document)
        assert fingerprint(project.root.parent) == before
    return document


def edit(project):
    project.replace("app.py", "line 3\n", "three\nmore\n")
    project.write({"new/file.txt": "new\n"})
    return project


def clone(project, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.root.as_uri(), "../clone")
    return Project(project.root.parent / "clone")


@pytest.mark.parametrize("settings", [{}, SETTINGS])
def test_odd_paths_and_content(project, settings):
    project.commit({**dict.fromkeys(NAMES, "old\n"), **{name: old for name, (old, _) in CONTENT.items()}})
    for name, value in settings.items():
        project.git("config", name, value)
    project.write({**dict.fromkeys(NAMES, "new\nnewer\n"), **{name: new for name, (_, new) in CONTENT.items()}})
    project.write({f"added/{name}": f"{n}\n" for n, name in enumerate(NAMES)} | {"empty": ""})
    assert "\x1b" not in project.n17q("show", ".").stdout
    assert len(same_as_git(project)["files"]) == 2 * len(NAMES) + len(CONTENT) + 1


def test_a_file_of_700_000_lines(project):
    project.commit({"huge.txt": "".join(f"{n}\n" for n in range(700_000))})
    project.replace("huge.txt", "\n350000\n", "\nmiddle\n")
    assert shown(same_as_git(project)) == {"huge.txt": (None, 1, 1)}


def test_every_kind_of_change(project):
    root = project.root
    (root / "link").symlink_to("app.py")
    project.commit({"staged": LINES, "unstaged": LINES.upper(), "file": "f\n", "folder/a": "a\n", "typed": "t\n"})
    project.commit({".gitignore": "*.log\n"})
    (root / "app.py").chmod(0o755)
    project.git("mv", "staged", "staged again")
    (root / "unstaged").rename(root / "élsewhere")
    shutil.rmtree(root / "folder")
    project.write({"link": None, "typed": None, "file": None, "README.md": None, "file/b": "b\n", "folder": "x\n"})
    project.write({"ignored.log": "x\n", "forced.log": "y\n", "intended": "z\n"})
    project.git("add", "-f", "forced.log")
    project.git("add", "-N", "intended")
    for name in ("link", "typed"):
        (root / name).symlink_to("nowhere")
    files = shown(same_as_git(project))
    assert (files["app.py"], files["élsewhere"]) == ((None, 0, 0), ("unstaged", 0, 0))
    assert "ignored.log" not in files


def test_a_submodule_that_moved_and_has_work_of_its_own(project):
    library = Project.create(project.root.parent / "library")
    library.commit({"a": "1\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")
    project.commit()
    inner = Project(project.root / "lib")
    inner.commit({"a": "2\n"})
    inner.write({"a": "3\n"})
    document = same_as_git(project)
    assert shown(document) == {"lib": (None, 1, 1)}
    assert document["gaps"] == ["Uncommitted work inside the submodule lib is not part of the change."]


def test_a_nested_repository_with_no_commit_is_named_once(project):
    Project.create(edit(project).root / "nested").write({"a": "1\n"})
    document = project.json("show", ".")
    (gap,) = document["gaps"]
    assert "nested" in gap
    assert set(shown(document)) == {"app.py", "new/file.txt"}


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_large_file_storage(project):
    project.git("lfs", "install", "--local")
    project.commit({".gitattributes": "*.bin filter=lfs -text\n", "a.bin": b"\0a", "touched.bin": b"\0t"})
    project.write({"a.bin": b"\0changed", "touched.bin": b"\0t"})
    assert shown(same_as_git(project)) == {"a.bin": (None, 2, 2)}


def test_a_clean_filter_and_a_working_tree_encoding(project):
    project.git("config", "filter.upper.clean", "tr a-z A-Z")
    attributes = "*.up filter=upper\n*.ps1 working-tree-encoding=UTF-16\n"
    project.commit({".gitattributes": attributes, "a.up": "a\nb\n", "a.ps1": "a\n".encode("utf-16")})
    project.write({"a.up": "A\nc\n", "a.ps1": "b\n".encode("utf-16")})
    assert shown(same_as_git(project)) == {"a.up": (None, 1, 1), "a.ps1": (None, 1, 1)}


@pytest.mark.parametrize("value", ["true", "input"])
def test_autocrlf(project, value):
    project.git("config", "core.autocrlf", value)
    project.write({"app.py": edit(project).read("app.py").replace("\n", "\r\n")})
    assert shown(same_as_git(project))["app.py"] == (None, 2, 1)


def test_from_a_subfolder(project):
    project.git("config", "diff.relative", "true")
    same_as_git(edit(project), project.root / "new")


def test_a_linked_worktree_of_a_bare_clone(project):
    project.branch({"b": "b\n"})
    bare = clone(project, "--bare")
    assert shown(bare.json("show", "main..agent")) == {"b": (None, 1, 0)}
    assert "no working tree" in bare.n17q("show", ".", exit=2).stderr
    bare.git("worktree", "add", "-q", "../linked", "main")
    same_as_git(edit(Project(project.root.parent / "linked")))
    assert len(bare.json("list")["runs"]) == 3


def test_an_unborn_branch_and_an_awkward_folder(tmp_path):
    project = Project.create(tmp_path / 'a: "b" é\udce9')
    project.write({"a": "1\n"})
    assert same_as_git(project)["run"]["target"] == "refs/heads/main"
    project.commit()
    project.write({"a": "2\n"})
    same_as_git(project)


def test_a_detached_head_and_no_identity(project, home):
    (home / ".gitconfig").unlink()
    project.git("checkout", "-q", "--detach")
    run = same_as_git(edit(project))["run"]["id"]
    project.n17q("comment", run, "app.py:3", "Why?")
    assert project.json("show", run)["comments"][0]["author"]


def test_a_merge_that_stopped_at_a_conflict(project):
    project.branch({"app.py": "theirs\n"})
    project.commit({"app.py": "ours\n"})
    assert subprocess.run(["git", "merge", "agent"], cwd=project.root, capture_output=True).returncode
    assert shown(same_as_git(project)) == {"app.py": (None, 4, 0)}


def test_a_clone_that_borrows_its_objects(project):
    project.git("clone", "-q", "--shared", ".", "../clone")
    same_as_git(edit(Project(project.root.parent / "clone")))


@pytest.mark.parametrize("option", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout(project, option):
    project.commit({"in/a": "a\n", "out/b": "b\n"})
    project.git("sparse-checkout", "set", "--cone", option, "in")
    assert set(shown(same_as_git(edit(project)))) == {"app.py", "new/file.txt"}


def test_a_shallow_clone(project):
    project.branch({"b": "b\n"})
    project.commit({"c": "c\n"})
    shallow = clone(project, "--depth=1", "--no-single-branch")
    assert "no merge base. This clone is shallow" in shallow.n17q("show", "main..origin/agent", exit=2).stderr
    same_as_git(edit(shallow))


@pytest.mark.parametrize(("kind", "named"), [("blob:none", "(app.py)"), ("tree:0", "(the top folder)")])
def test_a_partial_clone_names_what_it_lacks_and_never_fetches(project, kind, named):
    project.branch({"app.py": "first\n", "deep/gone": "x\n"})
    project.branch({"app.py": "second\n", "deep/gone": None})
    partial = clone(project, f"--filter={kind}")
    before = fingerprint(partial.root)
    message = partial.n17q("show", "main..origin/agent", exit=2).stderr
    assert named in message
    assert fingerprint(partial.root) == before
    assert partial.json("list")["runs"] == []
    partial.git(*message.split("`")[1].split()[1:])
    assert shown(partial.json("show", "main..origin/agent")) == {"app.py": (None, 1, 20)}
    partial.n17q("export", "main..origin/agent", "../run.zip")
    assert shown(project.json("show", "../run.zip")) == {"app.py": (None, 1, 20)}
    same_as_git(edit(partial))


def test_a_sparse_partial_clone(project):
    project.commit({"out/b": "never fetched\n"})
    same_as_git(edit(clone(project, "--filter=blob:none", "--sparse")))


def test_sha256_is_refused_by_name(tmp_path):
    project = Project.create(tmp_path / "new", "--object-format=sha256")
    assert "SHA-256" in project.n17q("show", ".", exit=2).stderr


def test_reftable(tmp_path):
    if subprocess.run(["git", "init", "-qb", "main", "--ref-format=reftable", tmp_path / "r"]).returncode:
        pytest.skip("reftable needs git 2.45 or later")
    project = Project(tmp_path / "r")
    project.commit({"app.py": "line 3\n"})
    same_as_git(edit(project))


def test_variables_that_git_sets_for_its_hooks_are_not_followed(project, monkeypatch):
    edit(project)
    monkeypatch.setenv("GIT_INDEX_FILE", os.devnull)
    assert set(shown(project.json("show", "."))) == {"app.py", "new/file.txt"}
