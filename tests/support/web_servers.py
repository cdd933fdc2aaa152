"""Real nginx and Apache on loopback, each serving a folder with a file of rules."""

import contextlib
import http.client
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

_NGINX = """
daemon off; master_process off; pid {home}/pid; error_log {home}/errors; events {{}}
http {{
  access_log {home}/access.log; default_type text/html;
  client_body_temp_path {home}; proxy_temp_path {home}; fastcgi_temp_path {home};
  uwsgi_temp_path {home}; scgi_temp_path {home};
  server {{ listen 127.0.0.1:{port}; root {home}/site; include {home}/rules; {more} }}
}}
"""
_APACHE = """
LoadModule mpm_prefork_module /usr/lib/apache2/modules/mod_mpm_prefork.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule dir_module /usr/lib/apache2/modules/mod_dir.so
LoadModule alias_module /usr/lib/apache2/modules/mod_alias.so
LoadModule rewrite_module /usr/lib/apache2/modules/mod_rewrite.so
ServerName 127.0.0.1
Listen 127.0.0.1:{port}
PidFile {home}/pid
ErrorLog {home}/errors
DefaultRuntimeDir {home}
DocumentRoot {home}/site
AllowEncodedSlashes NoDecode
<Directory {home}/site>
  AllowOverride All
  ForceType text/html
</Directory>
Include {home}/rules
{more}
"""
KINDS = ("nginx", "apache", "htaccess")


class WebServer:
    """`htaccess` is Apache with the rules in that file. `more` is the site's own configuration."""

    def __init__(self, kind, files, more=""):
        self.format = "nginx" if kind == "nginx" else "apache"
        self._program = shutil.which("nginx" if kind == "nginx" else "apache2", path="/usr/sbin")
        if not self._program:
            pytest.skip(f"{self.format} is not installed")
        self.home = Path(tempfile.mkdtemp())  # Under root, the server's own user must be able to read it.
        self.home.chmod(0o755)
        for name, text in {"index.html": "<h1>Home</h1>", **files}.items():
            (self.home / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / "site" / name).write_text(text)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        template = _NGINX if kind == "nginx" else _APACHE
        (self.home / "conf").write_text(template.format(home=self.home, port=self.port, more=more))
        (self.home / "rules").touch()
        self._rules = self.home / ("site/.htaccess" if kind == "htaccess" else "rules")
        self._process = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._stop()
        shutil.rmtree(self.home)

    def start(self, rules=""):
        self._stop()
        self._rules.write_text(rules)
        words = ["-e", "stderr", "-c"] if self.format == "nginx" else ["-DFOREGROUND", "-f"]
        # Apache signals its whole process group when it stops.
        self._process = subprocess.Popen([self._program, *words, self.home / "conf"], start_new_session=True)
        while self._process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        pytest.fail(f"{self.format} refused its configuration:\n{rules}")

    def get(self, target):
        """The status, and where it redirects."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=10)) as connection:
            connection.request("GET", target)
            response = connection.getresponse()
            return response.status, response.headers.get("Location", "").removeprefix(self.url)

    def _stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()
