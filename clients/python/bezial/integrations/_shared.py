"""What the adapters have in common."""

import unicodedata

from bezial import Client, Document, InvalidArgument, NotFound


def missing_extra(extra: str) -> ImportError:
    return ImportError(
        f"bezial.integrations.{extra} needs a recent {extra} package. "
        f'Install "bezial[{extra}]" or "bezial-client[{extra}]", whichever you use.'
    )


def blocking_client(client: Client) -> Client:
    if not isinstance(client, Client):
        raise InvalidArgument("Pass a bezial.Client. The async methods use it too, from a worker thread.")
    return client


def as_prefix(folder: str) -> str:
    """The folder as listed paths start with it."""
    if not isinstance(folder, str) or not folder.strip("/"):
        raise InvalidArgument('folder must name a folder in the space, such as "agents/memory".')
    return unicodedata.normalize("NFC", folder.strip("/")) + "/"


def is_missing_document(error: NotFound) -> bool:
    """A missing space is a mistake to report, and must not pass for an empty memory."""
    return error.reason == "DOCUMENT_NOT_FOUND"


def read_if_present(client: Client, space: str, path: str) -> Document | None:
    try:
        return client.read(space, path)
    except NotFound as error:
        if is_missing_document(error):
            return None
        raise
