"""Folders as mappings from a file's name to its bytes."""

from bezial_server.folders.manifest import MANIFEST_NAME


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file != folder / MANIFEST_NAME)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def paths(client, space):
    return [document.path for document in client.list(space)]
