"""WHATWG URLs. This is the only module that knows the parser; the others pass serialised URLs around as text."""

import re
from typing import TypeAlias

import can_ada

from unrot import lazy

Url: TypeAlias = can_ada.URL
WEB = ("http://", "https://")
UNSAFE_IN_FRAGMENT = r"[^\w.:~-]"  # what is escaped when an anchor's name is written into a document
_PASSWORD = lazy.pattern(r"^(\s*(?:[a-zA-Z][\w+.-]*:)?[/\\]{2,}[^/?#:]*):[^/?#]*@")
# A password with a raw / ? or # makes the URL invalid, and is a secret all the same.
_MALFORMED_PASSWORD = lazy.pattern(r"^(\s*[a-zA-Z][\w+.-]*://[^/?#:@\[]*):(?!\d*(?:[/?#]|$))\S*@")
_HOST_LIKE = lazy.pattern(
    r"(?i)[\w-]\.[a-z]{2,}[/\\∕⁄／⧸╱]|^www\.|^[\w.-]+\.(?:com|org|net|gov|edu|io|dev|co\.uk):?\d*$"
)
_NOT_ASCII = lazy.pattern(r"[^\x00-\x7f]+")
# Browsers use Windows' larger forms of these encodings.
_WIDER_CODECS = {"shift_jis": "cp932", "euc-kr": "cp949"}
_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*").fullmatch


def parse(text: str, base: str | None = None) -> Url | None:
    try:
        return can_ada.parse(text) if base is None else can_ada.parse(base) + text
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        return None


def parsed(url: str) -> Url:
    """For a URL that is known to be valid."""
    return can_ada.parse(url)


def origin_of(url: str) -> str:
    """For a serialised URL with no credentials. A mail domain is its own origin."""
    end = url.find("/", 8)
    return url if end < 0 else url[:end]


def without_password(text: str) -> str:
    """Works on any text, valid URL or not."""
    if "@" not in text:
        return text
    return _MALFORMED_PASSWORD.sub(r"\1@", _PASSWORD.sub(r"\1@", text))


def poses_as_host(user: str) -> bool:
    """Whether a URL's user name is written so that a reader takes it for the host."""
    return "@" not in user and bool(_HOST_LIKE.search(user))


def with_query_in(encoding: str, text: str) -> str:
    """A link as written, with its query escaped in its page's encoding (URL Standard, "query state").

    Its path and its fragment are always UTF-8. So is a query on a page in UTF-16, or in a scheme such as `mailto:`.
    """
    address, hash_sign, fragment = text.partition("#")
    path, _, query = address.partition("?")
    if query.isascii() or "\ufffd" in query or re.match(r"(?i)\s*(?!https?:|ftp:|file:)[a-z][a-z\d+.-]*:", path):
        return text
    import webencodings

    known = webencodings.lookup(encoding)
    if known is None or known.name in ("utf-8", "utf-16le", "utf-16be", "replacement"):
        return text
    codec = _WIDER_CODECS.get(known.name, known.codec_info.name)

    def escaped(run: re.Match[str]) -> str:
        # A character that the encoding lacks is sent as an HTML character reference.
        data = run[0].encode(codec, "xmlcharrefreplace")
        data = re.sub(rb"&#(\d+);", rb"%26%23\1%3B", data)
        return re.sub(r"[^!$-~]", lambda byte: f"%{ord(byte[0]):02X}", data.decode("latin-1"))

    return f"{path}?{_NOT_ASCII.sub(escaped, query)}{hash_sign}{fragment}"


def split_credentials(url: str) -> tuple[str, str]:
    """The URL without its user-info, and that as `user:password` (or nothing)."""
    if "@" not in url:
        return url, ""
    parts = parsed(url)
    if not parts.has_credentials():
        return url, ""
    login = f"{unescape(parts.username)}:{unescape(parts.password)}"
    parts.username = parts.password = ""
    return parts.href, login


def escape_fragment(fragment: str) -> str:
    if _PLAIN_FRAGMENT(fragment):
        return fragment
    url = parse(f"x:#{fragment}")
    return url.hash[1:] if url else ""


def escape(pattern: str, text: str) -> str:
    """Percent-encodes what matches."""
    return re.sub(pattern, percent_encoded, text)


def percent_encoded(part: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in part[0].encode(errors="surrogateescape"))


def is_route(fragment: str) -> bool:
    """`#/users` and `#!/users` name a view of an app, not an element."""
    return fragment.startswith(("/", "!/")) and fragment not in ("/", "!/")


def unescape(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text, errors="surrogateescape")


def is_under(hostname: str, *domains: str) -> bool:
    """Whether the host is one of the domains, or a subdomain of one."""
    return f".{hostname.rstrip('.')}".endswith(tuple(f".{domain}" for domain in domains))
