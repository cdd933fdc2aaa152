"""Starts the server, and the thread that starts workers."""

import signal
import socket
import sys
import threading

import uvicorn
from sqlalchemy import Connection

from unrot.errors import UsageError
from unrot.server.app import make_app
from unrot.server.call import Server
from unrot.server.config import Config
from unrot.server.passwords import Passwords
from unrot.server.runs.children import Tasks
from unrot.server.runs.scheduler import Scheduler
from unrot.store import access, address, people
from unrot.store.database import Database


def serve(config: Config, host: str, port: int) -> None:
    if config.mail_server or config.mail_from:
        from unrot.notify.mail import Mailer

        Mailer(config.mail_server, config.mail_from)  # A mistake in them should show now, and not at the first message.
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {getattr(error, 'strerror', error)}") from None
    store = Database(config.db)
    origin = f"http://{_host_in_url(host)}:{listener.getsockname()[1]}"

    def prepare(connection: Connection) -> str | None:
        address.note_listening(connection, origin)
        owner = people.owner(connection)
        if owner.password:
            return None
        return f"{address.best_known(connection)}/setup?code={access.create_link(connection, owner.id)}"

    setup_link = store.change(prepare)
    print(f"The dashboard is at {origin}/", file=sys.stderr)
    if setup_link:
        print(f"Set the owner's password at {setup_link}", file=sys.stderr)
    threading.Thread(target=Scheduler(config, store).run, args=(threading.Event(),), daemon=True).start()
    app = make_app(Server(config, store, Passwords(), Tasks(config)))
    # An access log would hold the codes of one-time links.
    options = uvicorn.Config(
        app, access_log=False, log_level="warning", server_header=False, timeout_graceful_shutdown=10
    )
    # uvicorn shuts down in good order and then raises the signal again. A service manager takes that for a clean stop.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    uvicorn.Server(options).run([listener])


def _host_in_url(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return "localhost"
    return f"[{host}]" if ":" in host else host
