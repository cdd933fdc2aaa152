"""The certificate authorities to trust."""

import os
import re
import ssl
import sys

from unrot.errors import UsageError

_LINUX_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[\w+/=\s]+-----END CERTIFICATE-----")


def system_roots() -> str:
    """As PEM: those in SSL_CERT_FILE or SSL_CERT_DIR, else the system's. Empty if the system has none."""
    if named := os.environ.get("SSL_CERT_FILE"):
        if not (roots := _certificates_in(named)):
            raise UsageError(f"SSL_CERT_FILE: no certificate can be read from {named}", "It must be a PEM file.")
        return roots
    folders = [folder for folder in os.environ.get("SSL_CERT_DIR", "").split(os.pathsep) if os.path.isdir(folder)]
    own = {_certificates_in(os.path.join(folder, name)) for folder in folders for name in os.listdir(folder)}
    return "".join(own) + _of_the_system()


def _of_the_system() -> str:
    if sys.platform == "linux":
        bundles = (ssl.get_default_verify_paths().openssl_cafile, *_LINUX_BUNDLES)
        return next(filter(None, map(_certificates_in, bundles)), "")
    else:  # noqa: RET505 (the type checker skips a platform's branch only in this form)
        import wassima

        return str(wassima.generate_ca_bundle())


def _certificates_in(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return "".join(f"{block.decode()}\n" for block in _CERTIFICATE.findall(file.read()))
    except OSError:
        return ""
