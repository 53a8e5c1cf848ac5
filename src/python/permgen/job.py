"""Any job of the program's, whose lines are text."""

import numbers
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy

from . import arrays
from .library import Call, List, NotFoundError, Recipe, decode, encode, to_digits
from .lines import Lines, draw_seed
from .source import TEXT, Source

Text = str | bytes | os.PathLike[str]

REPEATABLE = {"anywhere", "comment", "join", "place", "prefix", "require", "suffix"}


def each_of(given: Text | Iterable[Text]) -> list[bytes]:
    """A text by itself stands for a list of one, and not for its characters."""
    return [encode(each) for each in ([given] if isinstance(given, str | bytes | os.PathLike) else given)]


def value_of(given: object) -> bytes | None:
    if given is True:
        return None
    if isinstance(given, numbers.Integral) and given is not False:
        return to_digits(int(given))
    if isinstance(given, str | bytes | os.PathLike):
        return encode(given)
    raise ValueError(f"an option's value must be text, a whole number or True, and not {given!r}")


def settings(options: dict[str, object]) -> Iterator[tuple[bytes, bytes | None]]:
    for name, given in options.items():
        values = given if name in REPEATABLE and isinstance(given, list | tuple) else [given]
        for value in values:
            yield encode(name.replace("_", "-")), value_of(value)


class Job(Lines[str]):
    """The lines of `permgen -w WORD... FILE... --one-of=FILE... OPTION...`, each as a str.

    An option has its long name, with _ for -. Give True for a switch, and a list for an option that is repeated. None
    and False leave an option out."""

    def __init__(
        self,
        words: Text | Iterable[Text] = (),
        files: Text | Iterable[Text] = (),
        *,
        one_of: Text | Iterable[Text] = (),
        **options: object,
    ) -> None:
        options = {name: value for name, value in options.items() if value is not None and value is not False}
        # Shards and resumed runs must agree on their seed, so the library is left to ask for one.
        if options.keys() & {"shuffle", "sample"} and not options.keys() & {"seed", "shard", "resume"}:
            options["seed"] = draw_seed()
        lists = [List("word", word) for word in each_of(words)] + [List("file", path) for path in each_of(files)]
        lists += [List("file", path, is_one_of=True) for path in each_of(one_of)]
        recipe = Recipe(tuple(lists), tuple(settings(options)))
        Call(recipe)  # checks each word and option
        super().__init__(Source(recipe))

    @property
    def units(self) -> list[str]:
        """The text of each number in a row. The job must have one word, or be a pool."""
        cursor = self._source.original()
        if self.count and not cursor.spellings():
            raise ValueError("units need one word or a pool, and the job has several words")
        return [cursor.spelling(rank) for rank in range(cursor.spellings())]

    def _lines(self, positions: range) -> Iterator[str]:
        cursor, idle = self._source.take(TEXT, positions.start)
        left, size, rest = positions.stop - positions.start, 1 << 8, b""
        while left:
            text, newline, rest = (rest + cursor.read_text(size)).rpartition(b"\n")
            lines = decode(text).split("\n")[:left] if newline else []
            left, size = left - len(lines), min(2 * size, 1 << 16)
            yield from lines
        idle.append(cursor)

    def _text_of(self, line: str) -> bytes:
        if not isinstance(line, str) or "\0" in line:
            raise NotFoundError("a line is a str, with no NUL")
        return encode(line)

    def _columns(self) -> int:
        number_bytes = self._dtype().itemsize
        return self._source.original(number_bytes).line_bytes() // number_bytes

    def _dtype(self) -> numpy.dtype[Any]:
        return arrays.smallest_type(self._source.original().spellings() - 1)
