"""The rows for arrays of numbers, through the Python package. They are timed within this process."""

import functools
import importlib
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from harness import Bench, Unavailable


def module(bench: Bench, name: str) -> Any:
    sys.path.insert(0, str(bench.build / "python"))
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Unavailable(str(error)) from error


def seconds(bench: Bench, work: Callable[[], object], runs: int = 0) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs or bench.runs))


def fill_all(orders: Any, out: Any) -> None:
    for start in range(0, orders.count, len(out)):
        orders.fill(out, start)


def beside_itertools(bench: Bench, name: str, n: int, k: int, target: float) -> None:
    numpy, make = module(bench, "numpy"), getattr(module(bench, "permgen"), name)
    start = time.perf_counter()
    numbers = itertools.chain.from_iterable(getattr(itertools, name)(range(n), k))
    wanted = numpy.fromiter(numbers, numpy.uint8, make(n, k).count * k)
    theirs = time.perf_counter() - start
    if not numpy.array_equal(make(n, k).array().ravel(), wanted):
        raise RuntimeError(f"wrong rows: {name}({n}, {k})")
    del wanted
    ours = seconds(bench, lambda: make(n, k).array())
    bench.at_least(f"{name}({n}, {k}).array()", theirs / ours, target, "x", f"{ours:.3f} s; fromiter {theirs:.1f} s")


def on_the_host(bench: Bench) -> None:
    numpy, permgen = module(bench, "numpy"), module(bench, "permgen")
    units = 8 if bench.quick else 11
    beside_itertools(bench, "permutations", units, units, 40)
    beside_itertools(bench, "combinations", 50 if bench.quick else 200, 4, 20)
    orders, out = permgen.permutations(14)[: 10 ** (7 if bench.quick else 9)], numpy.empty((2**18 // 14, 14), "u1")
    gigabytes = orders.count * 14 / 1e9 / seconds(bench, lambda: fill_all(orders, out))
    bench.at_least("permutations(14): fill of 256 KiB", gigabytes, 30, " GB/s")


def card_seconds(bench: Bench, work: Callable[[], object]) -> tuple[float, float]:
    """Of the first run, which makes a job's tables, and of the later ones."""
    torch = module(bench, "torch")

    def finished() -> None:
        work()
        torch.cuda.synchronize()

    return seconds(bench, finished, runs=1), seconds(bench, finished)


def card_rate(bench: Bench, orders: Any, out: Any) -> tuple[float, str]:
    """Billions of rows a second. The last rows are checked against the host's."""
    first, later = card_seconds(bench, lambda: fill_all(orders, out))
    last_rows = (orders.count - 1) % len(out) + 1
    got = out[max(last_rows - 1000, 0) : last_rows].cpu().numpy()
    if not (got == orders[-len(got) :].array()).all():
        raise RuntimeError("wrong rows on the card")
    return orders.count / later / 1e9, f"{1000 * later:.3g} ms; at first {1000 * first:.3g} ms"


def sorted_keys(torch: Any, rows: int, n: int) -> Any:
    return torch.rand(rows, n, device="cuda").argsort(1)


def on_a_card(bench: Bench) -> None:
    bench.need_gpu()
    torch, permgen = module(bench, "torch"), module(bench, "permgen")
    for name, n, k, target in ("permutations", 13, 13, 200), ("combinations", 200, 5, 30):
        out = torch.zeros((4 * 10**9 // k, k), dtype=torch.uint8, device="cuda")
        billions, detail = card_rate(bench, getattr(permgen, name)(n, k), out)
        bench.at_least(f"{name}({n}, {k}): fill on the card", billions, target, " billion rows a second", detail)
        on_host = module(bench, "numpy").ones((2**20 // k, k), "u1")
        host_seconds = seconds(bench, functools.partial(fill_all, getattr(permgen, name)(n, k), on_host), runs=1)
        bench.note(f"{name}({n}, {k}): fill of 1 MiB on one core", f"{host_seconds:.3g} s")
    rows = 1 << 22
    for n, target in (13, 5), (20, 3), (30, 2), (52, 2):
        out = torch.zeros((rows, n), dtype=torch.uint8, device="cuda")
        ours, _ = card_rate(bench, permgen.permutations(n).shuffled(seed=1)[: 8 * rows], out)
        theirs = rows / card_seconds(bench, functools.partial(sorted_keys, torch, rows, n))[1] / 1e9
        detail = f"{ours:.3g} billion rows a second; argsort {theirs:.3g}"
        bench.at_least(f"permutations({n}), shuffled on the card", ours / theirs, target, "x", detail)
