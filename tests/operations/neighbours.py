"""What a deployment talks to, on loopback: an OIDC issuer and a trace collector."""

import json
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from tests.support.process import LOOPBACK

AUDIENCE = "bezial"
NEW_KEY = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


class Issuer:
    def __init__(self):
        self.down = False
        self.fetches = 0
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.fetches += self.path == "/keys"
                pages = {
                    "/.well-known/openid-configuration": {"jwks_uri": f"{issuer.url}/keys"},
                    "/keys": {"keys": issuer.published},
                }
                self.send_response(503 if issuer.down else 200)
                self.end_headers()
                self.wfile.write(json.dumps(pages[self.path]).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        self.url = f"http://{LOOPBACK}:{self._server.server_port}"
        self.rotate()

    def rotate(self, algorithm="RS256"):
        """Signs with a new key, and withdraws the old one."""
        self._algorithm, self._key, self.key_id = algorithm, NEW_KEY[algorithm](), secrets.token_hex(4)
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self._key.public_key(), as_dict=True)
        self.published = [public | {"kid": self.key_id, "use": "sig"}]

    def claims(self, **changes):
        """A claim that is None is left out."""
        claims = {"iss": self.url, "aud": AUDIENCE, "sub": "ana", "exp": int(time.time()) + 3600} | changes
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, *, headers=None, **changes):
        headers = {"kid": self.key_id} if headers is None else headers
        return jwt.encode(self.claims(**changes), self._key, self._algorithm, headers)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []  # each with the name of its service
        self._server = grpc.server(ThreadPoolExecutor(2))
        trace_service_pb2_grpc.add_TraceServiceServicer_to_server(self, self._server)
        self.url = f"http://{LOOPBACK}:{self._server.add_insecure_port(f'{LOOPBACK}:0')}"

    def Export(self, request, context):
        for batch in request.resource_spans:
            service = attribute(batch.resource, "service.name")
            self.spans += [(service, span) for scope in batch.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()

    def trace_of(self, request_id):
        spans = list(self.spans)
        ids = {span.trace_id for _, span in spans if attribute(span, "bezial.request_id") == request_id}
        return [(service, span) for service, span in spans if span.trace_id in ids]

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()


def attribute(holder, name):
    return next((pair.value.string_value for pair in holder.attributes if pair.key == name), None)
