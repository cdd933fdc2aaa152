"""A web server on loopback for the benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SETTINGS = """
daemon off; worker_processes 1; worker_rlimit_nofile 16384; pid nginx.pid; error_log error.log; user {user};
events {{ worker_connections 8192; }}
http {{
    access_log off; default_type text/html; types {{ text/css css; image/svg+xml svg; }} keepalive_requests 100000;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{ {server} }}
}}
"""


def free_port(address: str) -> int:
    with socket.create_server((address, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def nginx(folder: Path, server: str) -> Iterator[None]:
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or sys.exit("install nginx first")
    (folder / "nginx.conf").write_text(SETTINGS.format(server=server, user=folder.owner()))
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while not (folder / "nginx.pid").exists():
                if process.poll() is not None:
                    sys.exit((folder / "error.log").read_text())
                time.sleep(0.05)
            yield
        finally:
            process.terminate()
