"""Answers every request after a pause, which nginx cannot do: python slow_server.py SECONDS PORT ADDRESS..."""

import asyncio
import contextlib
import sys

from jobs import PAGE


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(asyncio.IncompleteReadError, ConnectionError), contextlib.closing(writer):
        while True:
            status = "404 Not Found" if b" /dead/" in await reader.readuntil(b"\r\n\r\n") else "200 OK"
            await asyncio.sleep(float(sys.argv[1]))
            writer.write(
                f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {len(PAGE)}\r\n\r\n{PAGE}".encode()
            )


async def main() -> None:
    server = await asyncio.start_server(answer, sys.argv[3:], int(sys.argv[2]))
    print("ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
