"""Goes through a word's permutations from Python: python3 lines.py WORD"""

import ctypes
import sys
from collections.abc import Iterator

library = ctypes.CDLL("libpermgen.so.1")
library.permgen_new.restype = ctypes.c_void_p
library.permgen_message.restype = ctypes.c_char_p


def permutations(word: str) -> Iterator[str]:
    job = ctypes.c_void_p(library.permgen_new())
    if not job:
        raise MemoryError

    def check(status: int) -> None:
        if status:
            raise ValueError(library.permgen_message(job).decode(errors="replace"))

    text, size = ctypes.c_void_p(), ctypes.c_size_t(1)
    try:
        check(library.permgen_add_word(job, word.encode()))
        while size.value:
            check(library.permgen_next_lines(job, ctypes.byref(text), ctypes.byref(size)))
            yield from ctypes.string_at(text, size.value).decode().split("\n")[:-1]
    finally:
        library.permgen_free(job)


if __name__ == "__main__":
    for line in permutations(sys.argv[1]):
        print(line)
