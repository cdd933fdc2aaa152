"""The inputs of the benchmark, and each known reason for the two tools to disagree on them."""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from nginx import free_port, nginx

HOSTS, URLS_PER_HOST = 200, 100
EQUAL_LIMITS = ["--max-concurrency", "128", "--host-concurrency", "10", "--host-request-interval", "0ms"]
PAGE = f"<!doctype html><title>Field notes</title><h1>Field notes</h1>{'<p>Read the gauge each morning.</p>' * 57}"
PAGES = f"location /dead/ {{ return 404; }} location / {{ return 200 '{PAGE}'; }}"


@dataclass
class Setup:
    folder: Path
    inputs: list[str]
    flags: list[str]
    broken: int | None = None  # where the right answer is known
    environment: dict[str, str] = field(default_factory=dict)


@dataclass
class Job:
    target: float
    prepare: Callable[[], AbstractContextManager[Setup]]
    explain: Callable[[str, dict | None, dict | None], str | None] = lambda url, ours, theirs: None
    megabytes: int = 1024
    is_long: bool = False  # so that it is run once


@contextmanager
def debian_docs(package: str, folder: str) -> Iterator[Setup]:
    if not Path(folder).is_dir():
        sys.exit(f"install Debian's {package} first")
    yield Setup(Path(folder), ["."], ["--offline"])


@contextmanager
def many_urls(scheme: str) -> Iterator[Setup]:
    """One URL in a hundred is dead."""
    addresses = [f"127.0.9.{number + 1}" for number in range(HOSTS)]
    port = free_port(addresses[0])
    urls = [
        f"{scheme}://{address}:{port}/{'page' if number else 'dead'}/{number}"
        for address in addresses
        for number in range(URLS_PER_HOST)
    ]
    random.Random(1).shuffle(urls)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "links.md").write_text("".join(f"- [link]({url})\n" for url in urls))
        listen = " ".join(f"listen {address}:{port}{' ssl' * (scheme == 'https')};" for address in addresses)
        setup = Setup(folder, ["links.md"], [*EQUAL_LIMITS, "--max-retries", "0"], broken=HOSTS)
        if scheme == "https":
            import trustme

            authority = trustme.CA()
            authority.cert_pem.write_to_path(folder / "ca.pem")
            authority.issue_cert(*addresses).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
            listen += " ssl_certificate server.pem; ssl_certificate_key server.pem;"
            setup.environment = {"SSL_CERT_FILE": str(folder / "ca.pem")}
        with nginx(folder, f"{listen} {PAGES}"):
            yield setup


@contextmanager
def slow_hosts() -> Iterator[Setup]:
    """2,000 URLs in order of host, each answered after 50 ms, under each tool's own defaults."""
    addresses = [f"127.0.9.{number + 1}" for number in range(20)]
    port = free_port(addresses[0])
    command = [sys.executable, str(Path(__file__).with_name("slow_server.py")), "0.05", str(port), *addresses]
    with tempfile.TemporaryDirectory() as name, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        urls = (f"http://{address}:{port}/{'page' if n else 'dead'}/{n}" for address in addresses for n in range(100))
        Path(name, "links.md").write_text("".join(f"- [link]({url})\n" for url in urls))
        server.stdout.readline()
        try:
            yield Setup(Path(name), ["links.md"], [], broken=20)
        finally:
            server.terminate()


def _hands_fragment_on(url: str) -> bool:
    page = Path(url.removeprefix("file://").partition("#")[0])
    return page.is_file() and b"location.search + location.hash" in page.read_bytes()


def explain_docs(url: str, ours: dict | None, theirs: dict | None) -> str | None:
    if theirs and "Cannot resolve root-relative link" in json.dumps(theirs):
        return "it fails every link that starts with / unless given --root-dir"
    if theirs and url.startswith("file:///c:/"):
        return "a file: URL in a plain text's code sample, which unrot does not take for a link"
    if theirs and re.search(r"\.rs\.html#\d+-\d+$", url):
        return "a range of lines, which the listing's script finds"
    if theirs and _hands_fragment_on(url):
        return "a redirect page whose script hands the fragment on"
    if ours and url.endswith(".js"):
        return "a missing script, which lychee passes over"
    if theirs and "{{" in url:
        return "a template's blank, which unrot calls unsure"
    if ours and all(at["link"].startswith("/") for at in ours["occurrences"]):
        return "a link that starts with / and leads nowhere, which lychee reports with no URL"
    if ours and all(at["source"].startswith("_modules/") for at in ours["occurrences"]):
        return "a link inside <pre>, where lychee does not look"
    return None


JOBS = {
    "python-docs": Job(0.12, partial(debian_docs, "python3.11-doc", "/usr/share/doc/python3.11/html"), explain_docs),
    "rust-docs": Job(0.12, partial(debian_docs, "rust-doc", "/usr/share/doc/rust-doc/html"), explain_docs, 450, True),
    "postgresql-docs": Job(0.7, partial(debian_docs, "postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html")),
    "django-docs": Job(
        1.0, partial(debian_docs, "python-django-doc", "/usr/share/doc/python-django-doc/html"), explain_docs
    ),
    "urls": Job(0.8, partial(many_urls, "http")),
    "urls-tls": Job(0.8, partial(many_urls, "https")),
    "urls-slow": Job(0.3, slow_hosts, is_long=True),
}
