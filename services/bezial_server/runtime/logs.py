"""The server's own log, as text or JSON Lines. It never holds a token or a note's text."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

from bezial_server.core.errors import Failure, StartupError
from bezial_server.runtime import tracing

# The id of the call being served: the request's own, or one made up for it.
REQUEST_ID: ContextVar[str] = ContextVar("request_id", default="")

_LEVELS = ("debug", "info", "warning", "error")


class _Formatter(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields: dict[str, object] = dict(getattr(record, "fields", {}))
        if request_id := REQUEST_ID.get():
            fields.setdefault("request_id", request_id)
        if origin := tracing.origin():
            fields["trace_id"] = f"{origin.trace_id:032x}"
        stack = _stack(record.exc_info[1]) if record.exc_info and record.exc_info[1] else ""
        if self._as_json:
            head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            return json.dumps(
                head | {"message": record.getMessage()} | fields | ({"stack": stack} if stack else {})
            )
        pairs = "".join(f" {name}={json.dumps(value)}" for name, value in fields.items())
        return f"{time} {record.levelname} {record.getMessage()}{pairs}\n{stack}".rstrip()


def log_to_stderr(level: str = "info", *, as_json: bool = False) -> None:
    if level.lower() not in _LEVELS:
        raise StartupError(f"The log level is one of {', '.join(_LEVELS)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=as_json))
    # Libraries stay at warnings, since their debug output quotes queries and their parameters.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("bezial_server").setLevel(level.upper())
    logging.getLogger("grpc").setLevel(logging.CRITICAL)


def _stack(error: BaseException) -> str:
    """A traceback without the messages of unknown exceptions, which may quote what they were given."""
    message = f": {error}" if isinstance(error, Failure | OSError) else ""
    own = "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__ + message
    return f"{_stack(error.__cause__)}\nwhich caused:\n{own}" if error.__cause__ else own
