"""TLS on the public port, and mutual TLS between the services."""

import ipaddress
import ssl
from pathlib import Path

import grpc

from bezial_server.core.errors import StartupError
from bezial_server.runtime.settings import Settings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def server_credentials(settings: Settings, *, public: bool) -> grpc.ServerCredentials | None:
    """None means plaintext."""
    if public and (settings.tls_cert or settings.tls_key):
        return grpc.ssl_server_credentials([_key_and_certificate(settings.tls_key, settings.tls_cert, "tls")])
    if not public and (mutual := _mutual(settings)):
        authority, key, certificate = mutual
        return grpc.ssl_server_credentials([(key, certificate)], authority, require_client_auth=True)
    if not is_loopback(settings.host) and not settings.allow_plaintext:
        flags = "--tls-cert and --tls-key" if public else "--mtls-cert, --mtls-key and --mtls-ca"
        raise StartupError(
            f"Listening on {settings.host} without TLS would expose tokens and notes. Give {flags}, "
            "or --allow-plaintext if something else encrypts the traffic."
        )
    return None


def channel_credentials(settings: Settings) -> grpc.ChannelCredentials | None:
    """For calls to the inner services. None means plaintext."""
    mutual = _mutual(settings)
    return grpc.ssl_channel_credentials(*mutual) if mutual else None


def _mutual(settings: Settings) -> tuple[bytes, bytes, bytes] | None:
    if not (settings.mtls_ca or settings.mtls_cert or settings.mtls_key):
        return None
    if not settings.mtls_ca:
        raise StartupError("Mutual TLS needs --mtls-ca as well as a certificate and its key.")
    try:
        ssl.create_default_context(cafile=settings.mtls_ca)
    except OSError as error:
        raise StartupError(f"Cannot use {settings.mtls_ca} as PEM certificates: {error}") from None
    return settings.mtls_ca.read_bytes(), *_key_and_certificate(settings.mtls_key, settings.mtls_cert, "mtls")


def _key_and_certificate(key: Path | None, certificate: Path | None, flag: str) -> tuple[bytes, bytes]:
    if not (key and certificate):
        raise StartupError(f"Give both --{flag}-cert and --{flag}-key.")
    try:
        # gRPC would report a bad pair only as a port that cannot be opened.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise StartupError(
            f"Cannot use {certificate} and {key} as a PEM certificate and its key: {error}"
        ) from None
    return key.read_bytes(), certificate.read_bytes()
