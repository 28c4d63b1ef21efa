"""Descriptors that show one definition as a blocking method on `Client` and an async one on `AsyncClient`."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, Generic, ParamSpec, TypeVar, overload

from bezial._decoding import decode
from bezial._session import Session
from bezial._transport import complete

if TYPE_CHECKING:
    from bezial._clients import AsyncClient, Client

P = ParamSpec("P")
T = TypeVar("T")

_PAGE_SIZE = 500


class Operations:
    _blocking: ClassVar[bool] = False
    _session: Session


@dataclass
class Pages(Generic[T]):
    """A listing: the RPC, its request, the reply's repeated field, and the class of that field's items."""

    method: str
    request: Any
    field: str
    kind: type[T]
    finished: bool = False

    async def fetch(self, session: Session) -> list[T]:
        reply = await session.call(self.method, self.request)
        # The first page is the server's small default, for callers who want only a few items.
        self.request.page_size = _PAGE_SIZE
        self.request.page_token = reply.next_page_token
        self.finished = not reply.next_page_token
        return [decode(self.kind, item) for item in getattr(reply, self.field)]


class operation(Generic[P, T]):
    def __init__(self, define: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        @wraps(define)
        def blocking(client: Operations, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return complete(define(client, *args, **kwargs))

        self._methods: dict[bool, Any] = {True: blocking, False: define}

    @overload
    def __get__(self, client: Client, owner: Any) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: AsyncClient, owner: Any) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: Any) -> Callable[..., Any]: ...
    def __get__(self, client: Operations | None, owner: type[Operations]) -> Any:
        return self._methods[owner._blocking].__get__(client, owner)


class listing(Generic[P, T]):
    def __init__(self, define: Callable[Concatenate[Any, P], Pages[T]]) -> None:
        def blocking_items(session: Session, pages: Pages[T]) -> Iterator[T]:
            while not pages.finished:
                yield from complete(pages.fetch(session))

        async def async_items(session: Session, pages: Pages[T]) -> AsyncIterator[T]:
            while not pages.finished:
                for item in await pages.fetch(session):
                    yield item

        @wraps(define)
        def method(client: Operations, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            items = blocking_items if client._blocking else async_items
            return items(client._session, define(client, *args, **kwargs))

        self._method: Any = method

    @overload
    def __get__(self, client: Client, owner: Any) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, client: AsyncClient, owner: Any) -> Callable[P, AsyncIterator[T]]: ...
    @overload
    def __get__(self, client: None, owner: Any) -> Callable[..., Any]: ...
    def __get__(self, client: Operations | None, owner: type[Operations]) -> Any:
        return self._method.__get__(client, owner)
