"""Has a build's library take random steps with a cursor, and records what each gives."""

import ctypes
from random import Random

from commands import Case
from programs import Program


class Library:
    def __init__(self, program: Program) -> None:
        self.calls = calls = ctypes.CDLL(str(program.build / ".libs/libpermgen.so"))
        calls.permgen_new.restype = ctypes.c_void_p
        for name in "version", "cursor_lines", "cursor_text_bytes", "cursor_tell_line":
            getattr(calls, f"permgen_{name}").restype = ctypes.c_char_p
        assert calls.permgen_version().decode() == program.version

    def open_cursor(self, case: Case) -> tuple[int, ctypes.c_void_p]:
        job, cursor = ctypes.c_void_p(self.calls.permgen_new()), ctypes.c_void_p()
        assert not self.calls.permgen_add_list(job, case.data, ctypes.c_size_t(len(case.data)), b"list")
        for argument in case.arguments:
            name, has_value, value = argument.removeprefix("--").partition("=")
            assert not self.calls.permgen_set(job, name.encode(), value.encode() if has_value else None), argument
        status = self.calls.permgen_cursor_open(job, ctypes.byref(cursor))
        self.calls.permgen_free(job)
        return status, cursor

    def step(self, cursor: ctypes.c_void_p, chance: Random) -> object:
        calls, amount = self.calls, chance.randrange(chance.choice([9, 300, 9000]))
        if chance.random() < 0.4:
            seek = chance.choice([calls.permgen_cursor_seek_line, calls.permgen_cursor_seek_byte])
            return seek(cursor, b"%d" % amount), calls.permgen_cursor_tell_line(cursor)
        read = chance.choice([calls.permgen_cursor_read, calls.permgen_cursor_read_lines])
        buffer, size = ctypes.create_string_buffer(amount), ctypes.c_size_t()
        return read(cursor, buffer, ctypes.c_size_t(amount), ctypes.byref(size)), buffer.raw[: size.value]

    def record(self, case: Case, seed: int) -> list[object]:
        status, cursor = self.open_cursor(case)
        if status:
            return [status]
        chance = Random(seed)
        sizes = self.calls.permgen_cursor_lines(cursor), self.calls.permgen_cursor_text_bytes(cursor)
        steps = [self.step(cursor, chance) for _ in range(12)]
        self.calls.permgen_cursor_free(cursor)
        return [status, sizes, *steps]
