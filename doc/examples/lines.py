"""Fills a NumPy array with a word's permutations, a row for each: python3 lines.py WORD [FIRST]"""

import ctypes
import sys
from collections.abc import Iterator

import numpy
import numpy.typing

library = ctypes.CDLL("libpermgen.so.1")
library.permgen_new.restype = ctypes.c_void_p
library.permgen_message.restype = library.permgen_cursor_message.restype = ctypes.c_char_p
library.permgen_cursor_lines.restype = library.permgen_cursor_text_bytes.restype = ctypes.c_char_p


def open_cursor(word: str) -> ctypes.c_void_p:
    job, cursor = ctypes.c_void_p(library.permgen_new()), ctypes.c_void_p()
    if not job:
        raise MemoryError
    try:
        if library.permgen_add_word(job, word.encode()) or library.permgen_cursor_open(job, ctypes.byref(cursor)):
            raise ValueError(library.permgen_message(job).decode(errors="replace"))
        return cursor
    finally:
        library.permgen_free(job)  # the cursor does not need it


def line_width(cursor: ctypes.c_void_p) -> int:
    """With the newline. All the permutations of one word have the same."""
    return int(library.permgen_cursor_text_bytes(cursor)) // int(library.permgen_cursor_lines(cursor))


def batches(word: str, first: int = 0, rows: int = 4096) -> Iterator[numpy.typing.NDArray[numpy.uint8]]:
    """Each batch is a view of one array, which the next overwrites."""
    cursor = open_cursor(word)

    def check(status: int) -> None:
        if status:
            raise ValueError(library.permgen_cursor_message(cursor).decode(errors="replace"))

    try:
        width = line_width(cursor)
        array, size = numpy.empty((rows, width), numpy.uint8), ctypes.c_size_t()
        buffer, capacity = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
        check(library.permgen_cursor_seek_line(cursor, str(first).encode()))
        while True:
            check(library.permgen_cursor_read(cursor, buffer, capacity, ctypes.byref(size)))
            if not size.value:
                return
            yield array[: size.value // width, :-1]  # without the newlines
    finally:
        library.permgen_cursor_free(cursor)


if __name__ == "__main__":
    for batch in batches(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 0):
        for row in batch:
            print(row.tobytes().decode())
