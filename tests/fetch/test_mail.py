import socketserver
import threading

import dns.asyncresolver
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
import pytest

from support.runs import check_urls

ZONE = {
    "mx.dev.": {"MX": "10 mail.mx.dev."},
    "null.dev.": {"MX": "0 .", "A": "127.0.0.1"},
    "implicit.dev.": {"AAAA": "::1"},
    "empty.dev.": {},
}


class NameServer(socketserver.BaseRequestHandler):
    def handle(self):
        reply = dns.message.make_response(query := dns.message.from_wire(self.request[0]))
        name, kind = str(query.question[0].name), dns.rdatatype.to_text(query.question[0].rdtype)
        if name not in ZONE:
            reply.set_rcode(dns.rcode.SERVFAIL if name == "failing.dev." else dns.rcode.NXDOMAIN)
        elif kind in ZONE[name]:
            reply.answer.append(dns.rrset.from_text(name, 60, "IN", kind, ZONE[name][kind]))
        self.request[1].sendto(reply.to_wire(), self.client_address)


@pytest.fixture
def name_server(monkeypatch):
    with socketserver.UDPServer(("127.0.0.1", 0), NameServer) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        resolver = dns.asyncresolver.Resolver(configure=False)
        resolver.port, resolver.nameservers = server.server_address[1], ["127.0.0.1"]
        monkeypatch.setattr(dns.asyncresolver, "default_resolver", resolver)
        yield
        server.shutdown()


def test_mail_domains(tree, name_server):
    expected = {
        "mailto:a@mx.dev": "ok",
        "mailto:a@implicit.dev?subject=x": "ok",
        "mailto:a@null.dev": "broken no-mail-server",
        "mailto:a@empty.dev": "broken no-mail-server",
        "mailto:a@mx.dev,b@gone.dev": "broken no-such-host",
        "mailto:a@failing.dev": "unsure dns-failure",
        "mailto:a@example.com": "skipped example-domain",
    }
    assert check_urls(*expected, include_mail=True) == list(expected.values())
