import pytest

import unrot
from support.servers import Reply, html
from unrot.suggest.schemes import with_scheme

CASES = {
    "sales@acme.dev": "mailto:sales@acme.dev",
    "first.last+web@mail.acme.co.uk?subject=Hi": "mailto:first.last+web@mail.acme.co.uk?subject=Hi",
    "www.partner.shop": "https://www.partner.shop",
    "github.com/acme/kiln#readme": "https://github.com/acme/kiln#readme",
    "https//partner.dev/a": "https://partner.dev/a",
    "HTTP:/partner.dev": "http://partner.dev",
    "logo@2x.png": None,
    "install.sh": None,
    "README.md": None,
    "docs/www.partner.dev": None,
    "https://partner.dev/": None,
}


@pytest.mark.parametrize(("written", "expected"), CASES.items())
def test_what_is_missing(written, expected):
    completed = with_scheme(written)
    assert (completed and completed.link) == expected


def test_a_crawl_and_a_check_say_what_is_missing(web, tree):
    tree({"a.md": "[mail](sales@acme.dev) [mirror](www.partner.dev)", "www.partner.dev/index.html": ""})
    site = web.site({"/": Reply(body=html(body='<a href="sales@acme.dev">mail</a>'))})
    for report in (unrot.check("a.md"), unrot.crawl(site.url)):
        (finding,) = report.broken
        assert finding.verdict.detail == "mailto: is missing"
        assert finding.occurrences[0].suggestion == ("mailto:sales@acme.dev", "scheme", False)
