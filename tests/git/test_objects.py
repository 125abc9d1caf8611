import pytest

from n17q_tui.git.objects import MissingObject, Objects
from n17q_tui.model.change import EMPTY_TREE, Entry


@pytest.fixture
def objects(project, tmp_path):
    return Objects(tmp_path / "objects.git", project.root / ".git/objects")


def test_an_edited_tree_is_the_one_that_git_writes(project, objects):
    project.commit({"a/b/c": "1\n", "file": "2\n", "folder/x": "3\n", "caf\udce9/old": "4\n"})
    base = project.git("rev-parse", "HEAD^{tree}")
    files = {"a/b/c": None, "file": None, "file/in": "5\n", "file.txt": "6\n", "caf\udce9/n\udcffw": "7\n"}
    edits = {path: text and Entry(objects.write_blob(text.encode())) for path, text in files.items()}
    project.commit(files)
    tree = objects.edit_tree(base, edits | {"folder": None, "absent/x": None})
    assert tree == project.git("rev-parse", "HEAD^{tree}")
    assert objects.content(objects.entry(tree, "caf\udce9/n\udcffw")) == b"7\n"


def test_a_diff_names_the_object_that_it_lacks(objects):
    tree = objects.edit_tree(EMPTY_TREE, {"a": Entry("12" * 20)})
    objects.hold("run", [tree])
    with pytest.raises(MissingObject, match="12" * 20):
        objects.counts(EMPTY_TREE, tree)
