import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from n17q_tui.git.objects import Objects
from n17q_tui.model.errors import BadInput
from n17q_tui.sources.patch import read_patch

PLAIN = b"--- app.py.orig\t2024-01-01\n+++ app.py\t2024-01-02\n@@ -1,2 +1,2 @@\n-line 1\n+one\n line 2\n"
GIT = b"diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n@@ -4,2 +4,2 @@\n a\n-b\n+c\n"


@pytest.mark.parametrize("joined", [True, False])
@pytest.mark.parametrize(
    ("command", "saved"),
    [
        ("diff main agent", bytes),
        ("diff main agent", lambda data: data.replace(b"\n", b"\r")),
        ("diff --no-prefix main agent", bytes),
        ("diff --color=always main agent", bytes),
        ("diff main agent", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
        ("format-patch --stdout main..agent", bytes),
    ],
)
def test_a_patch_gives_the_files_that_git_does(project, joined, command, saved):
    project.branch({"é b/x y.txt": "new\n", "README.md": None, "empty": "", "docs.md": "# App\n"})
    project.branch({"app.py": project.read("app.py").replace("line 9", "nine"), "é b/x y.txt": "newer"})
    desk = project.desk()
    data = saved(desk.repository.run(*command.split()).stdout)
    version = read_patch(data, "-", desk.repository if joined else None, desk.objects, "").version
    real = [project.git("rev-parse", f"{name}^{{tree}}") for name in ("main", "agent")]
    assert version.complete == joined
    assert desk.objects.counts(version.base_tree, version.final_tree) == desk.objects.counts(*real)
    assert (version.final_tree == real[1]) == joined


def test_a_plain_diff_applies_to_head(project):
    desk = project.desk()
    reading = read_patch(PLAIN, "fix.diff", desk.repository, desk.objects, "")
    assert reading.origin.target == "refs/heads/main"
    assert list(desk.objects.counts(reading.version.base_tree, reading.version.final_tree)) == ["app.py"]


@pytest.mark.parametrize("data", [b"hello", GIT[:-6], PLAIN.replace(b"app.py", b"../app.py")])
def test_garbage_is_refused(tmp_path, data):
    with pytest.raises(BadInput):
        read_patch(data, "-", None, Objects(tmp_path / "objects"), "")


@given(st.lists(st.tuples(st.integers(0, 180), st.binary(max_size=3)), max_size=4), st.sampled_from([GIT, PLAIN]))
def test_no_damaged_patch_gives_a_traceback(tmp_path_factory, cuts, data):
    for at, junk in cuts:
        data = data[:at] + junk + data[at + 2 :]
    objects = Objects(tmp_path_factory.mktemp("patch") / "objects")
    with contextlib.suppress(BadInput):
        assert objects.has(read_patch(data, "-", None, objects, "").version.final_tree)
