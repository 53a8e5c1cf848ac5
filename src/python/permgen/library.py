"""libpermgen's handles, through ctypes, which releases the GIL for each call. permgen.h is the reference.

Each handle is for one thread at a time, and is freed only once nothing refers to it."""

import inspect
import os
import threading
import warnings
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import CDLL, CFUNCTYPE, byref, c_char_p, c_int, c_size_t, c_void_p, create_string_buffer, string_at
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

PACKAGE = Path(__file__).parent
BAD_USAGE, BAD_INPUT, NOT_FOUND, CLOSED_PIPE = 1, 2, 4, 6

NoteFunction = CFUNCTYPE(None, c_void_p, c_char_p, c_int)

# Each function's result, and then its arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "new": (c_void_p,),
    "free": (None, c_void_p),
    "message": (c_char_p, c_void_p),
    "on_note": (None, c_void_p, NoteFunction, c_void_p),
    "cancel": (None, c_void_p),
    "set": (c_int, c_void_p, c_char_p, c_char_p),
    "add_join": (c_int, c_void_p, c_char_p),
    "set_range": (c_int, c_void_p, c_char_p, c_char_p),
    "add_word": (c_int, c_void_p, c_char_p),
    "add_file": (c_int, c_void_p, c_char_p),
    "add_list": (c_int, c_void_p, c_char_p, c_size_t, c_char_p),
    "make_one_of": (c_int, c_void_p),
    "rank_exact": (c_int, c_void_p, c_char_p, c_void_p),
    "write_file": (c_int, c_void_p, c_char_p),
    "cursor_open": (c_int, c_void_p, c_void_p),
    "cursor_open_another": (c_void_p, c_void_p),
    "cursor_open_numbers": (c_int, c_void_p, c_size_t, c_char_p, c_void_p),
    "cursor_free": (None, c_void_p),
    "cursor_message": (c_char_p, c_void_p),
    "cursor_cancel": (None, c_void_p),
    "cursor_lines": (c_char_p, c_void_p),
    "cursor_line_bytes": (c_size_t, c_void_p),
    "cursor_spellings": (c_size_t, c_void_p),
    "cursor_spelling": (c_void_p, c_void_p, c_size_t, c_void_p),
    "cursor_seek_line": (c_int, c_void_p, c_char_p),
    "cursor_read": (c_int, c_void_p, c_void_p, c_size_t, c_void_p),
    "cursor_read_to_device": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p),
}


def load() -> CDLL:
    loaded = CDLL(str(PACKAGE / "libpermgen.so"))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, f"permgen_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


c = load()


class Note(UserWarning):
    """A remark of the library's that is no failure, such as that a piece may be misread."""


class NotFoundError(ValueError):
    """The job has no such line."""


# ---- Values


def decode(text: bytes) -> str:
    """Bytes that are not UTF-8 become surrogates, as they do in file names."""
    return text.decode(errors="surrogateescape")


def encode(text: str | bytes | os.PathLike[str]) -> bytes:
    encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL")
    return encoded


# These two go by Decimal, since int() and str() refuse over 4,300 digits, which a count may have.
def from_digits(digits: bytes) -> int:
    return int(Decimal(digits.decode()))


def to_digits(number: int) -> bytes:
    return f"{Decimal(number):f}".encode()


def version() -> str:
    return decode(c.permgen_version())


# ---- Calls


def failure(status: int, message: bytes) -> Exception:
    kinds = {BAD_USAGE: ValueError, BAD_INPUT: ValueError, NOT_FOUND: NotFoundError, CLOSED_PIPE: BrokenPipeError}
    return kinds.get(status, OSError)(decode(message))


def warn(note: str) -> None:
    """Names the line of the caller's own code."""
    level, frame = 1, inspect.currentframe()
    while frame and Path(frame.f_code.co_filename).parent == PACKAGE:
        level, frame = level + 1, frame.f_back
    warnings.warn(note, Note, stacklevel=level)


def interruptibly(call: Callable[[], int], cancel: Callable[[], object]) -> int:
    """Python handles Ctrl-C only between calls, and on its main thread. That has a long call made on another."""
    if threading.current_thread() is not threading.main_thread() or not threading.main_thread().is_alive():
        return call()
    with ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(call)
            while not wait([future], timeout=0.1).done:  # a signal that another thread takes wakes no wait
                pass
            return future.result()
        except BaseException:
            cancel()
            raise


def own(owner: object, handle: int | None, free: Callable[[int], object]) -> None:
    if not handle:
        raise MemoryError
    weakref.finalize(owner, free, handle).atexit = False  # a daemon thread may still be using it then


class Cursor:
    def __init__(self, handle: int | None, free: Callable[[int], object] = c.permgen_cursor_free) -> None:
        own(self, handle, free)
        self.handle = handle
        self.line: int | None = 0  # the next, if that is known
        self.size = c_size_t()  # of the last read
        self.size_pointer = byref(self.size)

    def check(self, status: int) -> None:
        if status:
            raise failure(status, c.permgen_cursor_message(self.handle))

    def interruptibly(self, function: Callable[..., int], *arguments: object) -> None:
        self.check(
            interruptibly(lambda: function(self.handle, *arguments), lambda: c.permgen_cursor_cancel(self.handle))
        )

    def another(self) -> "Cursor":
        """Safe while another thread uses this one."""
        return Cursor(c.permgen_cursor_open_another(self.handle))

    def another_for_device(self) -> "Cursor":
        """CUDA does not survive a fork, so a child must not even free it."""
        process = os.getpid()
        handle = c.permgen_cursor_open_another(self.handle)
        return Cursor(handle, lambda cursor: c.permgen_cursor_free(cursor if os.getpid() == process else None))

    def as_numbers(self, number_bytes: int, values: bytes | None) -> "Cursor":
        handle = c_void_p()
        self.another().interruptibly(c.permgen_cursor_open_numbers, number_bytes, values, byref(handle))
        return Cursor(handle.value)

    def lines(self) -> int:
        return from_digits(c.permgen_cursor_lines(self.handle))

    def line_bytes(self) -> int:
        return int(c.permgen_cursor_line_bytes(self.handle))

    def spellings(self) -> int:
        return int(c.permgen_cursor_spellings(self.handle))

    def spelling(self, rank: int) -> str:
        size = c_size_t()
        text = c.permgen_cursor_spelling(self.handle, rank, byref(size))
        return decode(string_at(text, size.value))

    def seek(self, line: int) -> None:
        """A read that goes on from the last keeps its place in the tree."""
        if line != self.line:
            self.check(c.permgen_cursor_seek_line(self.handle, to_digits(line)))
        self.line = None

    def read_text(self, size: int) -> bytes:
        buffer = create_string_buffer(size)
        self.check(c.permgen_cursor_read(self.handle, buffer, size, self.size_pointer))
        return string_at(buffer, self.size.value)

    def read_to(self, address: object, size: int, stream: int | None, is_quick: bool) -> None:
        """The stream is None for the host's memory."""
        if stream is not None:
            self.check(c.permgen_cursor_read_to_device(self.handle, address, size, stream, self.size_pointer))
        elif is_quick:
            self.check(c.permgen_cursor_read(self.handle, address, size, self.size_pointer))
        else:
            self.interruptibly(c.permgen_cursor_read, address, size, self.size_pointer)


@dataclass(frozen=True)
class List:
    source: Literal["word", "file", "text"]
    data: bytes
    is_one_of: bool = False


@dataclass(frozen=True)
class Recipe:
    """A job as plain values, which can be pickled. Each call makes a handle of its own from it."""

    lists: tuple[List, ...]
    options: tuple[tuple[bytes, bytes | None], ...]
    is_quiet: bool = False

    def has_any(self, *names: bytes) -> bool:
        return any(name in names for name, _ in self.options)

    def plus(self, *options: tuple[bytes, bytes | None]) -> "Recipe":
        return Recipe(self.lists, self.options + options, self.is_quiet)


class Call:
    """A job's handle, for one call."""

    def __init__(self, recipe: Recipe) -> None:
        self.handle = c.permgen_new()
        own(self, self.handle, c.permgen_free)
        notes: list[str] = []
        self.notes, self.on_note = notes, NoteFunction(lambda _context, note, _vital: notes.append(decode(note)))
        if not recipe.is_quiet:
            c.permgen_on_note(self.handle, self.on_note, None)
        for name, value in recipe.options:
            is_join = name == b"join" and value is not None
            self.check(c.permgen_add_join(self.handle, value) if is_join else c.permgen_set(self.handle, name, value))
        for each in recipe.lists:
            self.add(each)

    def add(self, each: List) -> None:
        if each.source == "text":
            self.check(c.permgen_add_list(self.handle, each.data, len(each.data), b"a list"))
        else:
            self.check((c.permgen_add_word if each.source == "word" else c.permgen_add_file)(self.handle, each.data))
        if each.is_one_of:
            self.check(c.permgen_make_one_of(self.handle))

    def check(self, status: int) -> None:
        while self.notes:
            warn(self.notes.pop(0))
        if status:
            raise failure(status, c.permgen_message(self.handle))

    def interruptibly(self, function: Callable[..., int], *arguments: object) -> None:
        self.check(interruptibly(lambda: function(self.handle, *arguments), lambda: c.permgen_cancel(self.handle)))

    def open_cursor(self) -> Cursor:
        handle = c_void_p()
        try:
            self.interruptibly(c.permgen_cursor_open, byref(handle))
        except BaseException:  # such as a warning that is to be an error
            c.permgen_cursor_free(handle)
            raise
        return Cursor(handle.value)

    def rank(self, line: bytes) -> int:
        position = c_char_p()
        self.interruptibly(c.permgen_rank_exact, line, byref(position))
        return from_digits(position.value or b"")

    def write(self, path: bytes, positions: range | None) -> None:
        if positions is not None:
            self.check(c.permgen_set_range(self.handle, to_digits(positions.start), to_digits(positions.stop)))
        self.interruptibly(c.permgen_write_file, path)
