import shutil

from n17q_tui.harness.folder import SegmentFolder
from n17q_tui.store.folder import StoreFolder


def test_a_copy_of_the_store_does_not_remove_the_originals_workspace(tmp_path):
    store = StoreFolder(tmp_path / "store")
    store.create()
    folder = SegmentFolder(store, "run")
    folder.create()
    root = folder.root
    (root / "cache/module").mkdir(parents=True)
    (root / "cache").chmod(0o500)

    SegmentFolder(StoreFolder(shutil.copytree(store.path, tmp_path / "copy", symlinks=True)), "run").remove()
    assert (root / "cache/module").is_dir()
    folder.remove()
    assert (root.exists(), folder.path.exists()) == (False, False)
