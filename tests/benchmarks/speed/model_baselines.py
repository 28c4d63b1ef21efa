"""What recall and ingest are compared with: the embedding model, a bare gRPC call, and mem0."""

import asyncio
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from types import SimpleNamespace

import grpc

from bezial_server.graph.models.embedding import load_embedder
from tests.benchmarks.speed.measure import each_timed, memory_mib
from tests.support.deployment import channel
from tests.support.process import LOOPBACK, free_port

embedder = cache(load_embedder)
_mem0 = SimpleNamespace()


def embedding_rate(notes):
    """Notes a second, with a thread for each core. Each note is a list of texts."""
    embed = embedder().embed_passages
    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(embed, notes))
    return len(notes) / (time.perf_counter() - started), (), memory_mib()


@contextmanager
def embedding_and_echo():
    """Yields a function that embeds a question, then sends it to a server that sends it back."""
    address = f"{LOOPBACK}:{free_port()}"
    server = get_context("spawn").Process(target=_serve_echo, args=[address], daemon=True)
    server.start()
    try:
        with channel(address) as connection:
            echo = connection.unary_unary("/Echo/Echo")
            echo(b"", wait_for_ready=True)
            yield lambda question: (embedder().embed_query(question), echo(question.encode()))
    finally:
        server.kill()


def load_mem0(statements):
    """For a worker process: mem0 on its default local store, with Bezial's embedder and no LLM."""
    _mem0.folder = tempfile.TemporaryDirectory()
    folder = _mem0.folder.name
    # It wants a key in order to start. The key is never sent.
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder, OPENAI_API_KEY="unused")
    from mem0 import Memory

    def embed(text, memory_action=None):
        model = embedder()
        return (
            model.embed_query(text) if memory_action == "search" else model.embed_passages([text])[0]
        ).tolist()

    store = {"path": f"{folder}/vectors", "embedding_model_dims": len(embed("width"))}
    _mem0.memory = Memory.from_config({"vector_store": {"config": store}, "history_db_path": ":memory:"})
    _mem0.memory.embedding_model = SimpleNamespace(embed=embed)
    _mem0.memory.add([{"role": "user", "content": text} for text in statements], user_id="ana", infer=False)


def search_mem0(questions):
    def search(question):
        assert _mem0.memory.search(question, top_k=10, filters={"user_id": "ana"}, threshold=0)["results"]

    return each_timed(search, questions), memory_mib()


def _serve_echo(address):
    async def echo(request, _context):
        return request

    async def serve():
        methods = {"Echo": grpc.unary_unary_rpc_method_handler(echo)}
        server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Echo", methods)])
        server.add_insecure_port(address)
        await server.start()
        await server.wait_for_termination()

    asyncio.run(serve())
