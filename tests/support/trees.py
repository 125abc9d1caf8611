"""What git itself says of a change, and what n17q says, in one form."""

import hashlib


def shown(document):
    return {file["path"]: (file["old_path"], file["added"], file["removed"]) for file in document["files"]}


def by_git(project, *revisions):
    fields = iter(project.git("diff", "--numstat", "-z", "-M", "--no-ext-diff", *revisions, "--").split("\0")[:-1])
    files = {}
    for row in fields:
        added, removed, path = row.split("\t", 2)
        old_path, path = (None, path) if path else (next(fields), next(fields))
        files[path] = (old_path, *(None if count == "-" else int(count) for count in (added, removed)))
    return files


def fingerprint(root):
    """Every file's mode and bytes, git's own included and n17q's store left out."""
    files = (file for file in root.rglob("*") if "n17q" not in file.relative_to(root).parts)
    return {
        str(file): (file.lstat().st_mode, hashlib.sha256(file.read_bytes()).digest() if file.is_file() else None)
        for file in files
    }
