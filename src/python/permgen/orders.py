"""itertools' sequences of numbers. Each is a job on a pool whose units are those numbers, as text."""

import operator
import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy

from . import arrays
from .library import List, NotFoundError, Recipe, to_digits
from .lines import Lines
from .source import Source

MOST_NUMBERS = 1 << 20  # that a pool can hold


class Orders(Lines[tuple[int, ...]]):
    """What permutations(), combinations() and product() return. A line is a tuple, just as itertools gives it."""

    def __init__(self, source: Source, columns: int, choices: int) -> None:
        super().__init__(source)
        self._width, self._type = columns, arrays.smallest_type(choices - 1)
        source.positions()  # so that a size past the library's limits is refused at once

    def write(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Each line has its numbers, with a space between them."""
        if not self._width:
            raise ValueError("a line of no numbers cannot be written")
        super().write(path, force)

    def _lines(self, positions: range) -> Iterator[tuple[int, ...]]:
        start, most = positions.start, 16
        while start < positions.stop:
            rows = min(most, positions.stop - start)
            yield from map(tuple, self._new_rows(start - self._positions.start, rows, None).tolist())
            start, most = start + rows, min(2 * most, 1 << 12)

    def _text_of(self, line: tuple[int, ...]) -> bytes:
        if len(line) != self._width:
            raise NotFoundError(f"each line has {self._width} numbers, and this has {len(line)}")
        return b" ".join(to_digits(operator.index(number)) for number in line) if self._width else b"0"

    def _columns(self) -> int:
        return self._width

    def _dtype(self) -> numpy.dtype[Any]:
        return self._type


def check_sizes(sizes: Sequence[int]) -> list[int]:
    checked = [operator.index(size) for size in sizes]
    if any(size < 0 for size in checked):
        raise ValueError("a size must not be negative")
    return checked


def pool_of(sizes: Sequence[int], is_one_of: bool, take: int, order: bytes) -> Recipe:
    if sum(sizes) > MOST_NUMBERS:
        raise ValueError(f"there can be at most {MOST_NUMBERS:,} numbers to choose from, in all")
    lists = tuple(List("text", "\n".join(map(str, range(size))).encode(), is_one_of) for size in sizes)
    options = (b"pool", None), (b"tokens", None), (b"join", b" "), (b"take", to_digits(take)), (order, None)
    return Recipe(lists, options, is_quiet=True)


def degenerate(columns: int, choices: int) -> Orders:
    """No line, or one empty one. A job can have neither no units nor no places, so one unit stands in."""
    return Orders(Source(pool_of([1], False, 2 if columns else 1, b"keep-order")), columns, choices)


def arrangements(n: int, k: int, order: bytes) -> Orders:
    n, k = check_sizes([n, k])
    return Orders(Source(pool_of([n], False, k, order)), k, n) if 0 < k <= n else degenerate(k, n)


def permutations(n: int, k: int | None = None) -> Orders:
    """As itertools.permutations(range(n), k)."""
    return arrangements(n, n if k is None else k, b"keep-order")


def combinations(n: int, k: int) -> Orders:
    """As itertools.combinations(range(n), k)."""
    return arrangements(n, k, b"in-order")


def product(*sizes: int) -> Orders:
    """As itertools.product(*map(range, sizes))."""
    checked = check_sizes(sizes)
    if not checked or 0 in checked:
        return degenerate(len(checked), max(checked, default=0))
    recipe = pool_of(checked, True, len(checked), b"in-order")
    values = numpy.concatenate([numpy.arange(size, dtype=numpy.uint32) for size in checked])
    return Orders(Source(recipe, values.tobytes()), len(checked), max(checked))
