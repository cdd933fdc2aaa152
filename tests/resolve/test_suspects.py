import pytest

from unrot.model import Kind, Link, Role
from unrot.resolve.suspects import ADMIN, LOCAL, MIXED, STAGING, could_be_suspect, is_meant, why_suspect

PAGE = "https://www.acme.dev/news/"
LINKS = {
    "https://staging.acme.dev/about/": STAGING,
    "https://www.stage2.acme.dev/": STAGING,
    "https://acme-uat.dev/": STAGING,
    "https://deploy-preview-12--acme.netlify.app/": STAGING,
    "https://dev.acme.dev/": None,
    "https://stage.theatre.org/": None,
    "https://backstage.acme.dev/": None,
    "http://localhost:8000/": LOCAL,
    "http://192.168.1.4/": LOCAL,
    "https://www.acme.dev/wp-admin/post.php?post=2": ADMIN,
    "https://www.acme.dev/blog/wp-admin/edit.php": ADMIN,
    "https://acme.dev/admin/shop/item/3/change/": ADMIN,
    "https://www.acme.dev/wp-admin/": None,
    "https://www.acme.dev/wp-admin/admin-ajax.php?action=pdf": None,
    "https://www.acme.dev/docs/admin/users": None,
    "https://partner.dev/admin/users": None,
    "http://partner.dev/": None,
}


@pytest.mark.parametrize(("url", "cause"), LINKS.items())
def test_a_link_on_a_public_site(url, cause):
    assert why_suspect(url, PAGE, is_resource=False) == cause
    assert could_be_suspect(url, "https://www.acme.dev/") or not cause


OTHERS = {
    "an image over http": ("http://partner.dev/a.png", PAGE, True, MIXED),
    "an image over http on an http page": ("http://partner.dev/a.png", "http://acme.dev/", True, None),
    "an admin's stylesheet": ("https://www.acme.dev/admin/base.css", PAGE, True, None),
    "a sibling of a staging site": ("https://staging.acme.dev/", "https://shop.staging.acme.dev/", False, None),
    "another port of a local preview": ("http://localhost:9000/", "http://127.0.0.1:8000/", False, None),
    "within the admin area": ("https://a.dev/admin/b/", "https://a.dev/admin/a/", False, None),
}


@pytest.mark.parametrize(("url", "page", "is_resource", "cause"), OTHERS.values(), ids=OTHERS)
def test_the_page_and_the_use_matter(url, page, is_resource, cause):
    assert why_suspect(url, page, is_resource=is_resource) == cause


MEANT = {
    "a tutorial shows the address": (LOCAL, {"role": Role.LINK, "text": "localhost:8000"}, True),
    "a slip hides it": (LOCAL, {"role": Role.LINK, "text": "our prices"}, False),
    "an image is no example": (LOCAL, {"role": Role.IMAGE, "text": "localhost"}, False),
    "the theme links to the admin area": (ADMIN, {"role": Role.LINK, "region": "footer"}, True),
    "the page does not load its sharing image": (MIXED, {"role": Role.SHARING_IMAGE}, True),
}


@pytest.mark.parametrize(("cause", "context", "expected"), MEANT.values(), ids=MEANT)
def test_what_is_meant(cause, context, expected):
    assert is_meant(cause, "http://localhost:8000/", Link("", Kind.HTML, "", 1, 1, **context)) is expected
