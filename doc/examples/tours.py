"""Finds the shortest round trip on a GPU, by scoring every order: python3 tours.py abcdefghijkl

Each letter is a town. permgen writes the orders into a PyTorch tensor, and they never leave the card."""

import ctypes
import sys
from collections.abc import Iterator

import torch  # type: ignore[import]

from lines import library, line_width, open_cursor


def batches(word: str, rows: int = 1 << 22) -> Iterator[torch.Tensor]:
    """For a word in ASCII. Each batch is a view of one tensor, which the next overwrites."""
    cursor = open_cursor(word)
    width = line_width(cursor)
    tensor, size = torch.empty((rows, width), dtype=torch.uint8, device="cuda"), ctypes.c_size_t()
    buffer, capacity = ctypes.c_void_p(tensor.data_ptr()), ctypes.c_size_t(tensor.numel())
    try:
        while True:
            # PyTorch's own stream runs the read before its kernels, so no synchronise is needed.
            stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
            if library.permgen_cursor_read_to_device(cursor, buffer, capacity, stream, ctypes.byref(size)):
                raise RuntimeError(library.permgen_cursor_message(cursor).decode(errors="replace"))
            if not size.value:
                return
            yield tensor[: size.value // width, :-1]  # without the newlines
    finally:
        library.permgen_cursor_free(cursor)


def shortest_tour(word: str) -> tuple[int, str]:
    code = torch.arange(128, device="cuda")
    x, y = code * 37 % 101, code * code % 103
    distance = (x[:, None] - x).abs() + (y[:, None] - y).abs()
    best = []
    for batch in batches(word):
        towns = batch.long()
        length, row = distance[towns, towns.roll(1, dims=1)].sum(dim=1).min(dim=0)
        best.append((int(length), bytes(batch[row].tolist()).decode()))
    return min(best)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isascii():
        sys.exit("usage: tours.py LETTERS")
    print(*shortest_tour(sys.argv[1]))
