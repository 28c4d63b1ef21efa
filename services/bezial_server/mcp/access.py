"""How the tools reach the gateway, and how the agents of one machine come to share a space."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import bezial
from bezial import Action, AsyncClient, Outcome
from bezial_server.core.errors import StartupError
from bezial_server.mcp.background import BackgroundServer
from bezial_server.runtime import keys, tokens
from bezial_server.runtime.settings import Settings

# The admin of the spaces that `bezial mcp` creates. It can admit agents only where it is an admin.
HOST_PRINCIPAL = "mcp-host"
_TOKEN_TTL_SECONDS = 3600

# Makes a client of the gateway from a token, or from what supplies one.
Connect = Callable[[str | Callable[[], str]], AsyncClient]


class Access:
    """A client and its space. With a background server, that is started whenever it is not running."""

    def __init__(self, client: AsyncClient, space: str, server: BackgroundServer | None = None) -> None:
        self.client = client
        self.space = space
        self._server = server

    async def prepare(self) -> None:
        """Runs before each call."""
        if self._server:
            await self._server.ensure_running()


class LocalAgent(Access):
    """For whoever holds the data folder's key, and so can already call as any principal."""

    def __init__(
        self, principal: str, space: str, server: BackgroundServer, settings: Settings, connect: Connect
    ) -> None:
        self._principal = principal
        self._address = server.address
        self._settings = settings
        self._connect = connect
        self._joined = False
        self._joining = asyncio.Lock()
        super().__init__(connect(self._minter(principal)), space, server)

    async def prepare(self) -> None:
        await super().prepare()
        async with self._joining:
            if self._joined:
                return
            try:
                self._joined = await self._is_member() or await self._admit()
            except bezial.Unauthenticated:
                raise StartupError(
                    f"The server at {self._address} does not use the data folder {self._settings.data_dir}. "
                    "Give `bezial mcp` that server's --data-dir, or another --server-port."
                ) from None

    async def _is_member(self) -> bool:
        return self.space in [space.id async for space in self.client.spaces()]

    async def _admit(self) -> bool:
        """If the host may not, the agent's own calls will say that it is not a member."""
        async with self._connect(self._minter(HOST_PRINCIPAL)) as host:
            with suppress(bezial.NotFound, bezial.PermissionDenied):
                if self.space not in [space.id async for space in host.spaces()]:
                    with suppress(bezial.AlreadyExists):
                        await host.create_space(self.space)
                if not await self._has_been_member(host):
                    await host.set_member(self.space, self._principal, "writer")
                return True
        return False

    async def _has_been_member(self, host: AsyncClient) -> bool:
        """A restart must not undo an admin's removal of the agent."""
        async for entry in host.audit(self.space, outcome=Outcome.ALLOWED, omit_diffs=True):
            if entry.action in (Action.CREATE_SPACE, Action.SET_MEMBER) and entry.member == self._principal:
                return True
        return False

    def _minter(self, principal: str) -> Callable[[], str]:
        return lambda: tokens.mint(keys.token_key(self._settings), principal, _TOKEN_TTL_SECONDS)[0]
