"""Arrays of NumPy, PyTorch and CuPy, met through their protocols. Only NumPy is ever imported."""

import sys
from ctypes import byref, c_char
from typing import Any

import numpy

Rows = Any  # a two-dimensional array of one of those libraries
NUMBER_TYPES = [numpy.dtype(name) for name in ("<u1", "<u2", "<u4")]


def smallest_type(largest: int) -> numpy.dtype[Any]:
    return next(dtype for dtype in NUMBER_TYPES if largest <= numpy.iinfo(dtype).max)


def is_from(library: str, array: object, class_name: str) -> bool:
    """A library that nobody has imported can have made no array."""
    return isinstance(array, getattr(sys.modules.get(library), class_name, ()))


def empty(shape: tuple[int, int], dtype: numpy.dtype[Any], like: Rows) -> Rows:
    if like is None or isinstance(like, numpy.ndarray):
        return numpy.empty(shape, dtype)
    if is_from("torch", like, "Tensor"):
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype.name))
    if is_from("cupy", like, "ndarray"):
        with like.device:
            return sys.modules["cupy"].empty(shape, dtype)
    raise ValueError(f"like must be an array of NumPy, PyTorch or CuPy, and not a {type(like).__name__}")


class Target:
    """Where rows may be written. It is made only if the array is sound, and keeps the array alive."""

    __slots__ = ("address", "array", "columns", "number_bytes", "rows", "stream")
    address: object
    stream: int | None  # None for the host's memory

    def __init__(self, out: Rows) -> None:
        self.array = out
        if isinstance(out, numpy.ndarray):
            self.on_host(out)
            return
        try:
            interface = getattr(out, "__cuda_array_interface__", None)
            view = out.numpy() if not interface and is_from("torch", out, "Tensor") else None
        except (KeyError, RuntimeError, TypeError) as error:
            raise ValueError(f"out cannot be written to: {error}") from error
        if interface:
            self.on_device(interface)
        elif view is not None:
            self.on_host(view)
        else:
            raise ValueError(f"out must be an array of NumPy, PyTorch or CuPy, and not a {type(out).__name__}")

    def check(self, shape: tuple[int, ...], dtype: numpy.dtype[Any], is_contiguous: bool, is_writable: bool) -> None:
        if len(shape) != 2:
            raise ValueError(f"out must have two dimensions, and its shape is {shape}")
        if dtype not in NUMBER_TYPES:
            raise ValueError(f"out must be of uint8, uint16 or uint32, and not of {dtype}")
        if not is_contiguous:
            raise ValueError("out must be contiguous, with one row after another")
        if not is_writable:
            raise ValueError("out is read-only")
        self.rows, self.columns = shape
        self.number_bytes = dtype.itemsize

    def on_host(self, array: Rows) -> None:
        flags = array.flags
        self.check(array.shape, array.dtype, flags.c_contiguous, flags.writeable)
        self.address = byref(c_char.from_buffer(array)) if array.size else None
        self.stream = None

    def on_device(self, interface: dict[str, Any]) -> None:
        shape, dtype = tuple(interface["shape"]), numpy.dtype(interface["typestr"])
        self.address, is_read_only = interface["data"]
        self.check(shape, dtype, interface.get("strides") is None, not is_read_only)
        if is_from("torch", self.array, "Tensor"):  # its interface names no stream
            self.stream = sys.modules["torch"].cuda.current_stream(self.array.device).cuda_stream
        else:
            self.stream = interface.get("stream") or 0
