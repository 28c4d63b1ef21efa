"""Short ways to call the storage service."""

from hashlib import sha256

from bezial.v1 import storage_pb2

STORED = 0


def whole(path, version, data, space="team"):
    return storage_pb2.PutItem(
        space=space, path=path, version=version, data=data, sha256=sha256(data).digest()
    )


class Note:
    """An object's puts, with the bytes that each version should have."""

    def __init__(self, path="note.md", space="team"):
        self.path, self.space = path, space
        self.items = []
        self._hash = sha256()

    def append(self, data):
        self._hash.update(data)
        return self._note(data, append=True)

    def replace(self, data):
        self._hash = sha256(data)
        return self._note(data, append=False)

    def grow(self, count, size=20):
        first = len(self.items) + 1
        return [self.append((b"%d\n" % number).rjust(size, b".")) for number in range(first, first + count)]

    def content(self, version):
        pieces = []
        for item in reversed(self.items[:version]):
            pieces.append(item.data)
            if not item.append:
                break
        return b"".join(reversed(pieces))

    def _note(self, data, append):
        item = storage_pb2.PutItem(
            space=self.space,
            path=self.path,
            version=len(self.items) + 1,
            data=data,
            sha256=self._hash.digest(),
            append=append,
        )
        self.items.append(item)
        return item


async def put(storage, *items):
    response = await storage.put(storage_pb2.PutRequest(items=items))
    return [error.reason for error in response.errors]


async def store(storage, *items):
    assert await put(storage, *items) == [STORED] * len(items)


async def get(storage, path, version, space="team"):
    return await storage.get(storage_pb2.GetRequest(space=space, path=path, version=version))


async def latest(storage, path, space="team"):
    response = await storage.stat(storage_pb2.StatRequest(space=space, paths=[path]))
    return response.objects[0].latest_version


async def listed(storage, space="team"):
    objects, token = [], ""
    while True:
        page = await storage.list_objects(storage_pb2.ListObjectsRequest(space=space, page_token=token))
        objects += [(info.path, info.latest_version) for info in page.objects]
        if not (token := page.next_page_token):
            return sorted(objects)


async def assert_holds(storage, note, versions=None):
    for version in range(1, len(note.items) + 1) if versions is None else versions:
        assert (await get(storage, note.path, version, note.space)).data == note.content(version)
