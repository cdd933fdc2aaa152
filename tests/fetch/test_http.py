import gzip
import time

import pytest

from support.runs import check_urls, crawl
from support.servers import Reply, hang_up, html, in_turn
from support.tables import table

pytestmark = pytest.mark.usefixtures("tree")
PAGE = Reply(body=html() + "<p id=a>")
TOP = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def raw(*pieces, then=b"", pause=0.0):
    def answer(request):
        request.wfile.write(b"".join(pieces))
        while then:
            request.wfile.write(then)
            time.sleep(pause)

    return answer


BODY = PAGE.body.encode()
BAD_SERVERS = {
    "endless": (raw(TOP, b"\r\n", BODY, then=b"x" * 65536), "unsure truncated"),
    "dripping": (raw(TOP, b"\r\n", BODY, then=b"x", pause=0.05), "unsure truncated"),
    "cut short": (raw(TOP, b"Content-Length: 9000\r\n\r\n", BODY), "unsure truncated"),
    "highly compressed": (
        Reply(body=gzip.compress(BODY + b" " * 2**25), headers={"Content-Encoding": "gzip"}),
        "unsure truncated",
    ),
    "gzip under its old name": (
        Reply(body=gzip.compress(BODY), headers={"Content-Encoding": "x-gzip"}),
        "broken missing-fragment",
    ),
    "HTTP/1.0": (raw(TOP.replace(b"1.1", b"1.0"), b"\r\n", BODY), "broken missing-fragment"),
    "sloppy and many headers": (
        raw(TOP, b"A b : c\r\nD: e\r\n f\r\n", b"X: " + b"y" * 300, b"\r\nX: y" * 300, b"\r\n\r\n", BODY),
        "broken missing-fragment",
    ),
    "an unknown charset": (
        Reply(body=BODY, headers={"Content-Type": "text/html; charset=utf-9"}),
        "broken missing-fragment",
    ),
    "UTF-16": (Reply(body=PAGE.body.encode("utf-16")), "broken missing-fragment"),
    "a first connection that is dropped": (in_turn(hang_up, PAGE), "broken missing-fragment"),
    "not HTML": (raw(TOP.replace(b"text/html", b"application/pdf"), b"\r\n", then=b"x", pause=0.05), "ok"),
}


@table(("reply", "absent"), BAD_SERVERS)
def test_bad_servers(web, reply, absent):
    site = web.site(fallback=reply)
    assert check_urls(f"{site.url}/1", f"{site.url}/2#a", f"{site.url}/2#b", timeout=1) == ["ok", "ok", absent]


def test_a_charset_in_the_header_decodes_the_ids(web):
    site = web.site(
        fallback=Reply(body="<p id=я>x".encode("koi8-r"), headers={"Content-Type": 'text/html; Charset="KOI8-R"'})
    )
    assert check_urls(f"{site.url}#я") == ["ok"]


def test_a_reply_that_is_not_http(web):
    assert check_urls(web.site(fallback=raw(b"SSH-2.0\r\n\r\n")).url) == ["unsure connection-failed"]


def test_head_is_confirmed_with_get(web):
    site = web.site({"/shy": lambda request: Reply(404) if request.command == "HEAD" else PAGE}, PAGE)
    assert check_urls(f"{site.url}/a", f"{site.url}/shy", method="HEAD", host_concurrency=1) == ["ok", "ok"]
    assert [request[0] for request in site.requests] == ["HEAD", "HEAD", "GET"]


def test_no_credentials_go_where_the_client_has_not_checked_the_name(web):
    site = web.site(fallback=PAGE, certificate=web.authority.issue_cert("*.a.dev"))
    verdicts = check_urls(f"https://me:pass@x_y.a.dev:{site.port}/", names={"x_y.a.dev": "127.0.0.1"})
    assert (verdicts, site.paths) == (["unsure tls-error"], [])


def test_a_crawl_that_starts_at_a_challenge_is_incomplete(web):
    site = web.site({"/": Reply(202, "<script src=/challenge.js></script>")})
    assert not crawl(site.url).complete
