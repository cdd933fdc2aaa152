"""The disk. Each folder is listed once, and names are compared here, so every system gives the same answer.

A `DiskTree` keeps every listing that it has made and never makes one again, so it shows each folder as it was when it
was first asked about. It keeps no file's contents. `links`, `oddities` and `unlistable` cover only the listed folders.
"""

import contextlib
import os
import stat
import unicodedata
from collections.abc import Iterable, Iterator, Mapping

from unrot.config.checkout import leaves_its_checkout
from unrot.errors import InputError
from unrot.extract.content import decode
from unrot.extract.formats import LARGEST_DOCUMENT
from unrot.urls import paths
from unrot.urls.paths import absolute
from unrot.workspace.gitignore import Ignores

_LONGEST_PATH = 4096
_DEEPEST_PATH = 200  # A lookup recurses once for each step of a path.
# A path may have become a pipe, which must not block. Windows has no such flag, and is alone in having a text mode.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_CHUNK = 2**20
_MOST_BYTES_KEPT = 32 * 2**20


class DiskTree:
    def __init__(self) -> None:
        self._listings: dict[str, dict[str, bool]] = {}
        self._folded: dict[str, dict[str, str]] = {}
        self._roots: dict[str, str | None] = {}
        self._leads_out: dict[str, bool] = {}  # of each symbolic link that a read has passed through
        self._ways_out: dict[str, str | None] = {}  # the link that leads each folder out of the checkout
        self._kept: dict[str, bytes] = {}  # see `keeping_texts`
        self._room = 0
        self._consulted: set[str] = set()
        self.unlistable: dict[str, str] = {}  # folders, with the cause
        self.links: set[str] = set()  # the paths of symbolic links
        self.oddities: dict[str, set[str]] = {}  # per folder: dangling links, pipes, sockets and devices
        self.ignores = Ignores(self)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A spawned worker lists the disk for itself."""
        return DiskTree, ()

    def entries(self, folder: str) -> Mapping[str, bool]:
        """Each name in the folder, and whether it is a folder itself."""
        listing = self._listings.get(folder)
        if listing is None:
            listing = self._listings[folder] = self._list(folder) if self.is_folder(folder) else {}
        return listing

    def _list(self, folder: str) -> dict[str, bool]:
        listing = {}
        try:
            with os.scandir(folder + "/") as found:
                for entry in found:
                    if entry.is_symlink():
                        self.links.add(paths.join(folder, entry.name))
                        is_folder, is_file = os.path.isdir(entry), os.path.isfile(entry)
                    else:
                        is_folder, is_file = entry.is_dir(), entry.is_file()
                    if is_folder or is_file:
                        listing[entry.name] = is_folder
                    else:
                        self.oddities.setdefault(folder, set()).add(entry.name)
        except OSError as error:
            self.unlistable[folder] = error.strerror or "unreadable"
        return listing

    def _kind(self, path: str) -> bool | None:
        """Whether it is a folder; None if nothing has exactly this path."""
        folder, _, name = path.rpartition("/")
        listing = self._listings.get(folder)
        if listing is not None and name in listing:  # This is the usual case, and takes a third of the time this way.
            return listing[name]
        if not name or (not folder and not path.startswith("/")) or (path.startswith("//") and path.count("/") < 4):
            return True  # a root, a drive or a network share
        if listing is None and (len(path) > _LONGEST_PATH or path.count("/") > _DEEPEST_PATH):
            return None
        folder = folder or "/"
        kind = self.entries(folder).get(name)
        # A folder may be searchable but not listable, and Windows has short names that no listing shows.
        if kind is None and (folder in self.unlistable or ("~" in name and os.name == "nt")):
            if os.path.isdir(path):
                return True
            return False if os.path.isfile(path) else None
        return kind

    def is_file(self, path: str) -> bool:
        return self._kind(path) is False

    def is_folder(self, path: str) -> bool:
        return self._kind(path) is True

    def respell(self, path: str) -> str | None:
        """The path as the disk spells it, if it differs at most in letter case and Unicode form."""
        if self._kind(path) is not None:
            return path
        folder = self.respell(paths.parent(path)) if path.count("/") <= _DEEPEST_PATH else None
        if folder is None:
            return None
        if folder not in self._folded:
            self._folded[folder] = {_fold(name): name for name in sorted(self.entries(folder))}
        wanted = paths.name_of(path)
        name = wanted if wanted in self.entries(folder) else self._folded[folder].get(_fold(wanted))
        return paths.join(folder, name) if name else None

    def link_out_of_checkout(self, path: str) -> str | None:
        """The symbolic link by which the checkout would lead a read of this path outside itself, if there is one.

        A link to a folder counts only if git tracks it. Build tools make untracked ones, such as Nix's `result`.
        """
        if self._kind(path) is None or not self.links:
            return None
        if path in self.links and self._is_way_out(path):
            return path
        folder = paths.parent(path)
        if folder not in self._ways_out:
            steps = (step for step in paths.ancestors(folder) if step in self.links)
            self._ways_out[folder] = next(filter(self._is_way_out, steps), None)
        return self._ways_out[folder]

    def _is_way_out(self, link: str) -> bool:
        if link not in self._leads_out:
            is_the_checkouts = self.is_file(link) or self.ignores.tracks(link)
            self._leads_out[link] = is_the_checkouts and leaves_its_checkout(link)
        return self._leads_out[link]

    def _refuse_link_out_of_checkout(self, path: str) -> None:
        if self.link_out_of_checkout(path):
            raise InputError("not read, since a symbolic link leads it out of the checkout")

    def read(self, path: str) -> bytes:
        """With a file object and a context manager around it, reading tldr's small pages took twice as long."""
        if path in self._kept:
            return self._kept[path]
        self._refuse_link_out_of_checkout(path)
        try:
            descriptor = os.open(path, _READ_FLAGS)
            try:
                size = os.fstat(descriptor).st_size
                refuse_if_too_large(size)
                data = os.read(descriptor, size + 1)
                # The size is out of date for a file that is growing, and a network's disk may give less than is asked.
                while len(data) != size and len(data) <= LARGEST_DOCUMENT and (more := os.read(descriptor, _CHUNK)):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise _unreadable(error) from None

    def chunks(self, path: str) -> Iterator[bytes]:
        self._refuse_link_out_of_checkout(path)
        try:
            with open(os.open(path, _READ_FLAGS), "rb", buffering=0) as file:
                while chunk := file.read(_CHUNK):
                    yield chunk
        except OSError as error:
            raise _unreadable(error) from None

    def text(self, path: str) -> str:
        self._consulted.add(path)
        try:
            data = self.read(path) if self.is_file(path) else b""
        except InputError:
            return ""
        if 0 < len(data) <= self._room and path not in self._kept and not path.endswith(".html"):
            self._kept[path] = data
            self._room -= len(data)
        return decode(data)

    def take_consulted(self) -> set[str]:
        """The files that `text` has been asked for since the last call, such as settings and templates."""
        consulted, self._consulted = self._consulted, set()
        return consulted

    @contextlib.contextmanager
    def keeping_texts(self) -> Iterator[None]:
        """Meanwhile, what `text` has read is not read again. A generator's tables look at each page up to three times.

        That took a twentieth of the time on opentelemetry.io. Built pages are large, and seldom wanted twice.
        """
        self._room = _MOST_BYTES_KEPT
        try:
            yield
        finally:
            self._kept = {}
            self._room = 0

    def real(self, path: str) -> str:
        if path not in self.links:
            return path
        try:
            return paths.join(
                paths.parent(path),
                os.path.relpath(os.path.realpath(path), os.path.realpath(paths.parent(path))).replace(os.sep, "/"),
            )
        except ValueError:  # on another drive
            return absolute(os.path.realpath(path))

    def repository_root(self, folder: str) -> str | None:
        if folder not in self._roots:
            tops = (one for one in paths.ancestors(folder) if ".git" in self.entries(one))
            self._roots[folder] = next(tops, None)
        return self._roots[folder]

    def is_ignored(self, path: str) -> bool:
        return self.ignores.covers(path)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read ({error.strerror})")


def refuse_if_too_large(size: int) -> None:
    if size > LARGEST_DOCUMENT:
        raise InputError(f"past the limit of {LARGEST_DOCUMENT >> 20} MB for a document")


def write_atomically(path: str, content: Iterable[str] | bytes, *, own: bool = False) -> None:
    """A reader sees the old file or the new one. With `own`, a symbolic link cannot redirect it."""
    pieces = [content] if isinstance(content, bytes) else (piece.encode(errors="backslashreplace") for piece in content)
    if not own and os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout, or a pipe
        with open(path, "wb") as stream:
            stream.writelines(pieces)
        return
    target = path if own else os.path.realpath(path)
    partial = os.path.join(os.path.dirname(target), f".unrot-{os.urandom(6).hex()}.tmp")
    try:
        with open(partial, "xb") as file:
            if os.path.isfile(target):
                facts = os.stat(target)
                with contextlib.suppress(OSError, AttributeError):  # it matters to root, and Windows has none
                    os.chown(partial, facts.st_uid, facts.st_gid)
                os.chmod(partial, stat.S_IMODE(facts.st_mode))
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(partial)
