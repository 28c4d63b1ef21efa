"""A gRPC server with health checks and reflection."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from bezial_server.core.errors import StartupError
from bezial_server.runtime.endpoint import Endpoint

log = logging.getLogger(__name__)

_DRAIN_SECONDS = 10
_CHECK_EVERY_SECONDS = 2
_CHECK_TIMEOUT_SECONDS = 5


@asynccontextmanager
async def listening(
    endpoints: Sequence[Endpoint], host: str, port: int, *, largest_message: int
) -> AsyncIterator[str]:
    """Serves until the block ends, then lets calls in flight finish. Yields the address."""
    server = grpc.aio.server(
        handlers=[endpoint.handlers() for endpoint in endpoints],
        options=(
            ("grpc.max_receive_message_length", largest_message),
            # Otherwise a second server on the port would silently take half of the connections.
            ("grpc.so_reuseport", 0),
            ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
            # By default gRPC cancels calls once a thousand are waiting to be taken up.
            ("grpc.server.max_pending_requests", 20_000),
            ("grpc.server.max_pending_requests_hard_limit", 30_000),
        ),
    )
    statuses = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(statuses, server)
    names = [endpoint.descriptor.full_name for endpoint in endpoints]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    host = f"[{host}]" if ":" in host else host
    try:
        port = server.add_insecure_port(f"{host}:{port}")
    except RuntimeError:
        raise StartupError(
            f"Cannot listen on {host}:{port}: it is in use, or not this machine's. Choose another --port."
        ) from None
    await server.start()
    watcher = asyncio.create_task(_follow_backends(endpoints, statuses))
    try:
        yield f"{host}:{port}"
    finally:
        watcher.cancel()
        await statuses.enter_graceful_shutdown()
        await server.stop(_DRAIN_SECONDS)


async def _follow_backends(endpoints: Sequence[Endpoint], statuses: "health.aio.HealthServicer") -> None:
    """Each service's name reports its readiness. The empty name reports only that the process lives."""
    was_ready: dict[str, bool] = {}
    while True:
        for endpoint in endpoints:
            name = endpoint.descriptor.full_name
            try:
                await asyncio.wait_for(endpoint.implementation.check(), _CHECK_TIMEOUT_SECONDS)
                was_ready[name] = True
            except Exception as error:
                if was_ready.get(name, True):
                    log.warning("%s is not ready: %s", name, str(error) or type(error).__name__)
                was_ready[name] = False
            reply = health_pb2.HealthCheckResponse
            await statuses.set(name, reply.SERVING if was_ready[name] else reply.NOT_SERVING)
        await asyncio.sleep(_CHECK_EVERY_SECONDS)
