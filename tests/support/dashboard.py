"""A real `unrot serve`."""

import os
import re
import subprocess
from functools import cached_property

import requests

from support.runs import COMMAND, cli

PASSWORD = "a long password"


def run_body(id, *urls, source="a.md", **more):
    place = {"source": source, "line": 1, "column": 1}
    links = [
        {"url": url, "verdict": "broken", "reason": "no-such-host", "occurrences": [place | {"link": url}]}
        for url in urls
    ]
    summary = {"broken": len(urls), "unsure": 0, "ok": 0, "skipped": 0}
    return {"schema": 1, "id": id, "summary": summary, "links": links, "pages": {source: {}}, **more}


class Dashboard:
    def __init__(self, db, *flags):
        self.db, self._flags, self.port = db, flags, 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        command = [*COMMAND, "serve", "--db", self.db, "--port", str(self.port), *self._flags]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ)
        self.url, self.port = re.search(r"http://[\d.]+:(\d+)", self._process.stderr.readline()).group(0, 1)

    @cached_property
    def setup_link(self):
        """The latest start's, if no password had been set."""
        return self._process.stderr.readline().split()[-1]

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._process.stderr.close()

    def token(self, project):
        return cli("token", "create", project, "--db", self.db).out.removesuffix("\n")

    def ask(self, path, token=None, body=None, **more):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        method = "GET" if body is None and "data" not in more else "POST"
        return requests.request(
            method, self.url + path, headers=headers | more.pop("headers", {}), json=body, timeout=60, **more
        )

    def push(self, project, token, *words, **environment):
        return cli(*words, "--push", self.url, "--project", project, UNROT_TOKEN=token, **environment)

    def owner(self):
        """Sets the password. Gives a function that gets a page, or posts a form."""
        session = requests.Session()
        page = session.post(f"{self.url}/setup", {"code": self.setup_link.partition("=")[2], "password": PASSWORD}).text
        csrf = re.search(r'name="csrf" value="(\w+)"', page)[1]
        return lambda path, **form: (
            session.post(self.url + path, {"csrf": csrf} | form) if form else session.get(self.url + path)
        )
