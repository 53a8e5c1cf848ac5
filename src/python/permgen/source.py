"""The cursors of one job, which all its slices share."""

import os
from typing import Any

from .library import Call, Cursor, Recipe

TEXT = 0  # as the bytes of a number


class Source:
    """Opens the job when it is first needed. A cursor is taken for a read, and then given back, so threads need no
    lock, and a fork can leave none held. Two threads may both open the job, and one's work is then dropped."""

    def __init__(self, recipe: Recipe, values: bytes | None = None) -> None:
        self.recipe = recipe
        self.values = values  # each spelling's number, as uint32, in place of its rank
        self.originals: dict[int, Cursor] = {}  # by the bytes of a number; these are never read
        self.idle: dict[tuple[int, int], list[Cursor]] = {}
        self.known_positions: range | None = None
        # A smaller read is soon done, and so is not worth the thread that lets Ctrl-C stop it.
        self.quick_bytes = 1 << 16 if recipe.has_any(b"shuffle", b"sample") else 1 << 24

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.recipe, self.values)

    def original(self, number_bytes: int = TEXT) -> Cursor:
        if number_bytes in self.originals:
            return self.originals[number_bytes]
        if number_bytes == TEXT:
            return self.originals.setdefault(TEXT, Call(self.recipe).open_cursor())
        return self.originals.setdefault(number_bytes, self.original().as_numbers(number_bytes, self.values))

    def positions(self) -> range:
        if self.known_positions is None:
            self.known_positions = range(self.original().lines())
        return self.known_positions

    def take(self, number_bytes: int, line: int, for_device: bool = False) -> tuple[Cursor, list[Cursor]]:
        """A cursor at that line, and where to put it back. One that has used a GPU serves only its own process."""
        idle = self.idle.setdefault((number_bytes, os.getpid() if for_device else 0), [])
        try:
            cursor = idle.pop()
        except IndexError:
            original = self.original(number_bytes)
            cursor = original.another_for_device() if for_device else original.another()
        cursor.seek(line)
        return cursor, idle
