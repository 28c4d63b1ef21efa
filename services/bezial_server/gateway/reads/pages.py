"""Cutting a filtered listing into pages."""

from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from google.protobuf.message import Message

from bezial_server.core import limits
from bezial_server.core.paging import Listing

Item = TypeVar("Item", bound=Message)


async def take_page(
    visible: AsyncIterator[Item], page_size: int, listing: Listing, key: Callable[[Item], str | int]
) -> tuple[list[Item], str]:
    """A page and the next one's token. There is a token only if the caller may see another item."""
    most = limits.page_size(page_size)
    items: list[Item] = []
    size = 0
    async for item in visible:
        if len(items) == most or size >= limits.PAGE_BYTES:
            return items, listing.token(key(items[-1]))
        items.append(item)
        size += item.ByteSize()
    return items, ""
