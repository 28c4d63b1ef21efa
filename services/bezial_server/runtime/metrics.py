"""Prometheus metrics. None has a label for a space or a principal, so their number stays fixed."""

from prometheus_client import Counter, Gauge, Histogram

RPC_SECONDS = Histogram(
    "bezial_rpc_duration_seconds",
    "How long unary calls took.",
    ["service", "method"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
)
RPC_ERRORS = Counter("bezial_rpc_errors", "Calls that failed.", ["service", "method", "reason"])
READY = Gauge("bezial_ready", "Whether the service reaches its backend.", ["service"])

ATTEMPTS = Counter("bezial_attempts", "Log entries that this gateway appended.", ["outcome"])
STORAGE_BACKLOG = Gauge("bezial_storage_backlog_versions", "Acknowledged versions on their way to storage.")
GRAPH_LAG = Gauge("bezial_graph_lag_seconds", "Age of the oldest entry that waits for the graph.")
SPACES_BEHIND = Gauge("bezial_graph_behind_spaces", "Spaces whose graph may be behind its log.")
DAMAGED_SPACES = Gauge("bezial_damaged_spaces", "Spaces whose storage or graph differs from the log.")
