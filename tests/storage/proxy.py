"""An HTTP proxy in front of the tests' S3 server, which records requests and spoils chosen ones."""

import http.client
import threading
from collections import deque
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

LOSE_REPLY = "lose the reply"
CUT_BODY = "send half of the body"
FORWARD = "forward"


class Proxy(ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream).netloc
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        # By method, what happens to the next requests: a name above, or a status and an S3 error code.
        self.faults = {method: deque() for method in ("GET", "HEAD", "PUT")}

    def methods(self):
        return [method for method, _ in self.requests]


@contextmanager
def proxy_to(upstream):
    with Proxy(upstream) as proxy:
        thread = threading.Thread(target=proxy.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
            thread.join()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.headers))
        try:
            fault = self.server.faults[self.command].popleft()
        except IndexError:
            fault = FORWARD
        if isinstance(fault, tuple):
            status, code = fault
            error = f"<Error><Code>{code}</Code></Error>".encode()
            self.reply(status, [("Content-Length", len(error))], b"" if self.command == "HEAD" else error)
            return
        with closing(http.client.HTTPConnection(self.server.upstream)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            data = response.read()
        if fault != LOSE_REPLY:
            self.reply(
                response.status, response.getheaders(), data[: len(data) // 2] if fault == CUT_BODY else data
            )
        if fault != FORWARD:
            self.close_connection = True

    do_GET = do_HEAD = do_PUT = relay

    def reply(self, status, headers, data):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
