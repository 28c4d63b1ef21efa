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


def mint(key: str, principal: str, ttl_seconds: int) -> tuple[str, Identity]:
    if not 0 < ttl_seconds <= LONGEST_TTL_SECONDS:
        raise Failure(errors.INVALID_ARGUMENT, "A token lives for at least a second and at most ten years.")
    identity = Identity(check_id("principal", principal), int(time.time()) + ttl_seconds)
    claims = {"iss": _ISSUER, "sub": identity.principal, "exp": identity.expires}
    return jwt.encode(claims, key, _ALGORITHM), identity


def verify(key: str, token: str) -> Identity:
    try:
        claims = jwt.decode(token, key, [_ALGORITHM], issuer=_ISSUER, options={"require": ["exp", "sub"]})
    except jwt.ExpiredSignatureError:
        raise expired() from None
    except jwt.InvalidTokenError:
        claims = None
    if claims is None or not is_id(claims["sub"]):
        raise Failure(
            errors.UNAUTHENTICATED, "The token is not one of this server's. Make one with `bezial token`."
        )
    return Identity(claims["sub"], int(claims["exp"]))


def expired() -> Failure:
    return Failure(errors.UNAUTHENTICATED, "The token has expired. Get a new one.")
