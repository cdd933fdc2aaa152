"""Real HTTP servers on loopback, scripted per path."""

import contextlib
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

PROSE = "<p>" + "Level the rim, and read the gauge at the same hour each morning. " * 12 + "</p>"


def html(title="Rain gauges", body=PROSE, heading=None, head=""):
    return f"<!doctype html><html><head>{head}<title>{title}</title></head><body><h1>{heading or title}</h1>{body}"


@dataclass
class Reply:
    status: int = 200
    body: str | bytes = html()
    headers: dict = field(default_factory=dict)
    delay: float = 0


def redirect(location, status=302, **headers):
    return Reply(status, "", {"Location": location, **headers})


def in_turn(*replies):
    """Each reply once, then the last one for ever."""
    remaining = iter(replies)
    return lambda request: next(remaining, replies[-1])


def silence(request):
    request.rfile.read(1)


def hang_up(request):
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append((self.command, self.path, self.headers, time.monotonic()))
        with site.lock:
            site.busy += 1
            site.peak = max(site.peak, site.busy)
        reply = site.routes.get(self.path, site.fallback)
        try:
            reply = reply(self) if callable(reply) else reply
            reply = reply(self) if callable(reply) else reply
            time.sleep(reply.delay if reply else 0)
        finally:
            with site.lock:
                site.busy -= 1
        if reply is None:
            self.close_connection = True
            return
        body = reply.body if isinstance(reply.body, bytes) else reply.body.encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_CONNECT = do_PATCH = do_POST = do_GET

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def server_bind(self):
        self.socket.bind(self.server_address)  # the usual one also looks the name up

    def handle_error(self, request, client_address):
        pass  # the checker hangs up whenever it has seen enough


class Site:
    def __init__(self, routes, fallback, certificate, address):
        self.routes, self.fallback = routes, fallback
        self.requests, self.busy, self.peak, self.lock = [], 0, 0, threading.Lock()
        self.server = _Server((address, 0), _Handler)
        self.server.site = self
        self.port = self.server.socket.getsockname()[1]
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self.server.socket = context.wrap_socket(self.server.socket, True, do_handshake_on_connect=False)
        self.url = f"{'https' if certificate else 'http'}://{address}:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [path for _, path, _, _ in self.requests]

    def header(self, name):
        return [headers.get(name) for _, _, headers, _ in self.requests]


class Web:
    def __init__(self, folder):
        self.authority = trustme.CA()
        self.trusted = folder / "authority.pem"
        self.authority.cert_pem.write_to_path(self.trusted)
        self._closing = contextlib.ExitStack()

    def site(self, routes=None, fallback=None, certificate=None, address="127.0.0.1"):
        site = Site(routes or {}, fallback or Reply(404, html("Not Found", "")), certificate, address)
        self._closing.callback(site.server.server_close)
        self._closing.callback(site.server.shutdown)
        return site

    def closed_port(self):
        """Bound, so that nothing else takes it, but not listening."""
        holder = self._closing.enter_context(socket.socket())
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def close(self):
        self._closing.close()
