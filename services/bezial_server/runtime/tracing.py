"""OpenTelemetry traces. Until an endpoint is configured, nothing is imported, recorded or sent."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from opentelemetry.trace import SpanContext, Tracer

# The span that some queued work came from.
Origin: TypeAlias = "SpanContext | None"

_MOST_LINKS = 128
_NO_SPAN = nullcontext()
_tracer: Tracer | None = None


@contextmanager
def exporting(endpoint: str | None, service: str) -> Iterator[None]:
    global _tracer
    if not endpoint:
        yield
        return
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({"service.name": service}), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=3)))
    _tracer = provider.get_tracer("bezial")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


def origin() -> Origin:
    if _tracer is None:
        return None
    from opentelemetry import trace

    context = trace.get_current_span().get_span_context()
    return context if context.is_valid else None


def serving(name: str, headers: Mapping[str, str]) -> AbstractContextManager[object]:
    """A call's span, in the caller's trace if it sent one."""
    if _tracer is None:
        return _NO_SPAN
    from opentelemetry import propagate, trace

    # An exception's text may quote a note, so spans never record it.
    return _tracer.start_as_current_span(
        name,
        propagate.extract(headers),
        trace.SpanKind.SERVER,
        record_exception=False,
        set_status_on_exception=False,
    )


def batch(name: str, origins: Iterable[Origin]) -> AbstractContextManager[object]:
    """A span for work done for several calls at once: in the first one's trace, and linked to the rest."""
    if _tracer is None:
        return _NO_SPAN
    from opentelemetry import context, trace

    first, *rest = [found for found in origins if found][:_MOST_LINKS] or [trace.INVALID_SPAN_CONTEXT]
    return _tracer.start_as_current_span(
        name,
        trace.set_span_in_context(trace.NonRecordingSpan(first), context.Context()),
        links=[trace.Link(other) for other in rest],
        record_exception=False,
        set_status_on_exception=False,
    )


def describe(request_id: str, failure_reason: str) -> None:
    """Adds to the current span."""
    if _tracer is None:
        return
    from opentelemetry import trace

    span = trace.get_current_span()
    span.set_attribute("bezial.request_id", request_id)
    if failure_reason:
        span.set_status(trace.StatusCode.ERROR, failure_reason)


def outgoing_headers() -> tuple[tuple[str, str], ...]:
    if _tracer is None:
        return ()
    from opentelemetry import propagate

    headers: dict[str, str] = {}
    propagate.inject(headers)
    return tuple(headers.items())
