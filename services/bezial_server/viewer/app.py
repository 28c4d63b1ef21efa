"""The viewer's URLs."""

from collections.abc import Callable
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from bezial_server.core import limits
from bezial_server.viewer.bridge import Bridge, refusal
from bezial_server.viewer.guard import Guard
from bezial_server.viewer.sessions import Sessions

_STATIC = Path(__file__).parent / "static"


def create_app(bridge: Bridge, sessions: Sessions, print_link: Callable[[], object]) -> ASGIApp:
    async def page(_: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def sign_in(request: Request) -> Response:
        if key := sessions.exchange(_bearer(request)):
            return JSONResponse({"key": key})
        return refusal(401, "SIGNED_OUT", "That link has been used, or is too old.")

    async def new_link(_: Request) -> Response:
        print_link()
        return JSONResponse({})

    async def call(request: Request) -> Response:
        if not sessions.accepts(_bearer(request)):
            return refusal(401, "SIGNED_OUT", "This browser is not signed in.")
        length = request.headers.get("content-length")
        if length is None or int(length) > limits.PUBLIC_MESSAGE_BYTES:
            limit = f"A request must state its length, of at most {limits.PUBLIC_MESSAGE_BYTES:,} bytes."
            return refusal(413, "TOO_LARGE", limit)
        try:
            return await bridge.call(request.path_params["method"], await request.body())
        except ClientDisconnect:
            return Response(status_code=400)

    routes = [
        Route("/", page),
        Route("/spaces/{view:path}", page),
        Route("/session", sign_in, methods=["POST"]),
        Route("/session/link", new_link, methods=["POST"]),
        Route("/api/{method}", call, methods=["POST"]),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Guard(Starlette(routes=routes))


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")
