"""What jobs and orders share: a sequence of any size, whose lines can be had as rows of numbers."""

import copy
import operator
import os
import secrets
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Generic, TypeVar, overload

import numpy

from . import arrays
from .arrays import Rows
from .library import Call, NotFoundError, decode, encode, to_digits
from .source import Source

Line = TypeVar("Line")
Self = TypeVar("Self", bound="Lines[Any]")

SELECTIONS = b"skip", b"limit", b"limit-bytes", b"shard", b"sample"


def draw_seed() -> int:
    """The library would draw another for each call."""
    return secrets.randbits(64)


class Lines(ABC, Generic[Line]):
    """It never changes, so threads may share it. A slice is made at once, and is one of these too."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._slice: range | None = None  # of the job's lines

    @abstractmethod
    def _lines(self, positions: range) -> Iterator[Line]: ...

    @abstractmethod
    def _text_of(self, line: Line) -> bytes: ...

    @abstractmethod
    def _columns(self) -> int: ...

    @abstractmethod
    def _dtype(self) -> numpy.dtype[Any]: ...

    def __repr__(self) -> str:
        """It shows a seed that was drawn, and reads no list."""
        options = (name if value is None else name + b"=" + value for name, value in self._source.recipe.options)
        part = "" if self._slice is None else f" [{Decimal(self._slice.start)}:{Decimal(self._slice.stop)}]"
        return f"<permgen.{type(self).__name__} {[decode(option) for option in options]}{part}>"

    # ---- As a sequence

    @property
    def _positions(self) -> range:
        """A pickled slice reads its lists afresh, and they may have shrunk."""
        positions = self._source.positions()
        if self._slice is None:
            return positions
        return self._slice if self._slice.stop <= positions.stop else positions[self._slice.start :]

    @property
    def count(self) -> int:
        """The number of lines. len() gives it too, but only below 2**63."""
        positions = self._positions
        return positions.stop - positions.start

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return self.count > 0

    def __iter__(self) -> Iterator[Line]:
        return self._lines(self._positions)

    @overload
    def __getitem__(self, key: int) -> Line: ...

    @overload
    def __getitem__(self: Self, key: slice) -> Self: ...

    def __getitem__(self, key: int | slice) -> Any:
        if not isinstance(key, slice):
            if not -self.count <= operator.index(key) < self.count:
                raise IndexError("there is no line at that position")
            position = self._positions[key]
            (line,) = self._lines(range(position, position + 1))
            return line
        positions = self._positions[key]
        if positions.step != 1:
            raise ValueError("a slice of lines cannot have a step")
        part = copy.copy(self)
        part._slice = range(positions.start, max(positions.start, positions.stop))
        return part

    def index(self, line: Line) -> int:
        """The line's first position in the job, counted from the start of this slice. Not for a shuffle."""
        self._check_whole("index() is not for")
        if self._source.recipe.has_any(b"shuffle"):
            raise ValueError("index() is not for a shuffle")
        position = Call(self._source.recipe).rank(self._text_of(line))
        if self._slice is None:
            return position
        if position not in self._slice:
            raise NotFoundError("the line's first position is outside this slice")
        return position - self._slice.start

    def __contains__(self, line: Line) -> bool:
        try:
            self.index(line)
        except (NotFoundError, TypeError, UnicodeEncodeError):
            return False
        return True

    def _check_whole(self, refusal: str) -> None:
        if self._source.recipe.has_any(*SELECTIONS):
            raise ValueError(f"{refusal} a job that has skip, limit, limit_bytes, shard or sample")

    def shuffled(self: Self, seed: int | None = None) -> Self:
        """All the lines, in the order that the seed gives with --shuffle. Slice it for some of them."""
        self._check_whole("shuffled() is not for")
        if self._slice is not None:
            raise ValueError("a shuffle is of all the lines: shuffle first, and then slice")
        digits = to_digits(draw_seed() if seed is None else operator.index(seed))
        recipe = self._source.recipe.plus((b"shuffle", None), (b"seed", digits))
        Call(recipe)  # checks the seed
        other = copy.copy(self)
        other._source = Source(recipe, self._source.values)
        return other

    def write(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Writes the lines to a file: as zstd, if its name ends in .zst. Only `force` replaces one."""
        if self._slice is not None:
            self._check_whole("write() is not for a slice of")
        recipe = self._source.recipe
        Call(recipe.plus((b"force", None)) if force else recipe).write(encode(path), self._slice)

    # ---- As rows of numbers

    def fill(self, out: Rows, start: int = 0) -> int:
        """Writes the rows from `start` on into an array of NumPy, PyTorch or CuPy, and returns how many there were.

        The array is contiguous, of an unsigned type, and has a column for each unit. On a GPU, the work is queued on
        its library's current stream."""
        target, positions, start = arrays.Target(out), self._positions, operator.index(start)
        if start < 0:
            raise ValueError("start must not be negative")
        if positions and target.columns != self._columns():
            raise ValueError(f"out must have {self._columns()} columns, and its shape is {tuple(out.shape)}")
        first = positions.start + start
        rows = max(min(target.rows, positions.stop - first), 0)
        if rows and target.columns:
            cursor, idle = self._source.take(target.number_bytes, first, target.stream is not None)
            size = rows * target.columns * target.number_bytes
            cursor.read_to(target.address, size, target.stream, size < self._source.quick_bytes)
            cursor.line = first + rows
            idle.append(cursor)
        return rows

    def _new_rows(self, start: int, rows: int, like: Rows) -> Rows:
        out = arrays.empty((rows, self._columns()), self._dtype(), like)
        self.fill(out, start)
        return out

    def array(self, like: Rows = None) -> Rows:
        """All the rows, in the smallest unsigned type: in NumPy or, with `like`, in that array's library and place."""
        if self.count > sys.maxsize:
            raise ValueError("there are too many rows for one array: take a slice, or use batches()")
        return self._new_rows(0, self.count, like)

    def batches(self, rows: int, like: Rows = None) -> Iterator[Rows]:
        """The same, as new arrays of so many rows each. The last may have fewer."""
        count = self.count
        if operator.index(rows) < 1:
            raise ValueError("a batch must have at least one row")
        return (self._new_rows(start, min(int(rows), count - start), like) for start in range(0, count, rows))
