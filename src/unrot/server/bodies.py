"""Reads a request's body, up to a limit."""

import zlib
from collections.abc import AsyncGenerator
from urllib.parse import parse_qsl

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from unrot.history.subject import storable
from unrot.server.forms import Form, Upload
from unrot.server.refusal import Refusal

# In bytes, unpacked.
LARGEST_PUSH = 64 * 2**20
LARGEST_UPLOAD = 32 * 2**20
LARGEST_FORM = 256 * 2**10
_GZIP = zlib.MAX_WBITS | 16


async def read_body(request: Request, limit: int) -> bytes:
    size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
    too_large = Refusal(413, f"the body is past the limit of {size}, unpacked", connection="close")
    declared = request.headers.get("content-length", "")
    encoding = request.headers.get("content-encoding", "").lower()
    if declared.isdecimal() and (len(declared) > 12 or int(declared) > limit):
        raise too_large
    if encoding not in ("", "identity", "gzip"):
        raise Refusal(415, "Content-Encoding must be gzip, or absent")
    body = bytearray()
    received = 0
    unpacker = zlib.decompressobj(_GZIP) if encoding == "gzip" else None
    try:
        async for chunk in request.stream():
            received += len(chunk)
            body += unpacker.decompress(chunk, limit + 1 - len(body)) if unpacker else chunk
            if max(received, len(body)) > limit:
                raise too_large
        if unpacker and (not unpacker.eof or unpacker.unused_data):
            raise zlib.error
    except zlib.error:
        raise Refusal(400, "the body is not valid gzip") from None
    return bytes(body)


async def parse_form(request: Request, body: bytes) -> Form:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        return Form({name: storable(value) for name, value in parse_qsl(body.decode(errors="replace"))})

    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    try:
        parts = await MultiPartParser(request.headers, stream(), max_files=1, max_fields=20).parse()
    except (MultiPartException, ValueError):
        raise Refusal(400, "the form is damaged") from None
    form = Form()
    for name, part in parts.items():
        if isinstance(part, UploadFile):
            form.upload = Upload(storable(part.filename or ""), await part.read())
        else:
            form.values[name] = storable(part)
    await parts.close()
    return form
