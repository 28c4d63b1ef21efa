"""Local bearer tokens: JWTs signed with the server's own key."""

import time
from dataclasses import dataclass

import jwt

from bezial_server.core import errors
from bezial_server.core.errors import Failure
from bezial_server.core.names import check_id, is_id

LONGEST_TTL_SECONDS = 10 * 365 * 86_400

_ISSUER = "bezial"
_ALGORITHM = "HS256"


@dataclass(frozen=True, slots=True)
class Identity:
    principal: str
    expires: int  # seconds since the Unix epoch
    only_space: str | None = None
    read_only: bool = False


def mint(
    key: str, principal: str, ttl_seconds: int, *, only_space: str | None = None, read_only: bool = False
) -> tuple[str, Identity]:
    if not 0 < ttl_seconds <= LONGEST_TTL_SECONDS:
        raise Failure(errors.INVALID_ARGUMENT, "A token lives for at least a second and at most ten years.")
    identity = Identity(
        check_id("principal", principal), int(time.time()) + ttl_seconds, only_space, read_only
    )
    claims: dict[str, object] = {"iss": _ISSUER, "sub": principal, "exp": identity.expires}
    if only_space is not None:
        claims["space"] = check_id("space", only_space)
    if read_only:
        claims["read_only"] = True
    return jwt.encode(claims, key, _ALGORITHM), identity


def verify(key: str, token: str) -> Identity | None:
    """None if the key did not sign it."""
    try:
        claims = jwt.decode(token, key, [_ALGORITHM], issuer=_ISSUER, options={"require": ["exp", "sub"]})
    except jwt.ExpiredSignatureError:
        raise expired() from None
    except jwt.InvalidTokenError:
        return None
    if not is_id(claims["sub"]):
        return None
    return Identity(claims["sub"], int(claims["exp"]), claims.get("space"), "read_only" in claims)


def expired() -> Failure:
    return Failure(errors.UNAUTHENTICATED, "The token has expired. Get a new one.")
