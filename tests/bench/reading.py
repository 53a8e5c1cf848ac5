"""The rows on shuffles, splits, -d, mounts and cursors."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

from harness import Bench, Unavailable, rate, shell
from workloads import LETTERS, from_lines, workload


def shuffles(bench: Bench) -> None:
    job = f"permgen -w {LETTERS[: 8 if bench.quick else 11]}"
    shuffled = f"{job} --shuffle --seed=1 --backend=cpu"
    ours, theirs = bench.time(f"{shuffled} -o /dev/null", shell(f"{job} | shuf >/dev/null"))
    bench.output(f"{shuffled} | sort -S 2G | cmp - <({job})")
    detail = f"{ours.seconds:.3g} s and {theirs.seconds:.3g} s"
    bench.at_least("--shuffle of 11 letters, beside shuf", theirs.seconds / ours.seconds, 8, "x", detail)
    bench.at_most("its memory", ours.peak_bytes / 2**20, 64, " MiB")
    lines = 10_000 if bench.quick else 5_000_000
    for name in "dict10", "five", "policy":
        command = f"permgen {workload(bench, name).arguments} --shuffle --seed=1 --backend=cpu -l {lines}"
        (timing,) = bench.time(f"{command} -o /dev/null")
        written = int(bench.output(f"{command} --count"))
        bench.note(f"{name}: --shuffle", f"{written / timing.seconds / 1e6:.3g} million lines a second")


def splits(bench: Bench) -> None:
    job = f"permgen -q {workload(bench, 'long').arguments} --backend=cpu"
    for size in "1G", "100M", "10M":
        parts, whole = bench.time(f"{job} --split-bytes={size} -o out{{n}}.zst", f"{job} -o whole.zst")
        bench.output("permgen --verify --quick out[0-9]*.zst && rm out[0-9]*.zst")
        name = f"long: --split-bytes={size}, beside one file"
        if size == "10M":  # each part takes a sync
            bench.note(name, f"{whole.seconds / parts.seconds:.3g}x")
        else:
            bench.at_least(name, whole.seconds / parts.seconds, 0.9, "x")


def decompression(bench: Bench) -> None:
    long, huge = workload(bench, "long"), workload(bench, "huge")
    bench.output(f"permgen -q {long.arguments} -fo long.zst && permgen -q {huge.arguments} -fo huge.zst")
    ours, theirs = bench.time("permgen -d long.zst -o /dev/null", "zstd -qt long.zst")
    bench.output(f"permgen -d long.zst | cmp - <(permgen {long.arguments})")
    target = 0.8 * int(bench.output("nproc"))
    detail = rate(long.text_bytes / ours.seconds)
    bench.at_least("long: -d, beside zstd -t", theirs.seconds / ours.seconds, target, "x", detail)

    middle = f"-s {int(bench.output(f'permgen {huge.arguments} --count')) // 2 + 12345} -l 1"
    (timing,) = bench.time(f"permgen -d huge.zst {middle} -o /dev/null")
    bench.output(f"permgen -d huge.zst {middle} | cmp - <(permgen {huge.arguments} {middle})")
    bench.at_most("huge: -d of one line from the middle", 1000 * timing.seconds, 50, " ms")


@contextmanager
def mounted(bench: Bench, command: str) -> Iterator[None]:
    bench.output(": >mounted.txt")
    server = bench.start(f"exec {command}")
    while not bench.size("mounted.txt"):
        if server.poll() is not None:
            raise Unavailable("nothing can be mounted here")
        time.sleep(0.01)
    try:
        yield
    finally:
        bench.output("fusermount3 -u mounted.txt")
        server.communicate()


def mount(bench: Bench) -> None:
    """Each read has a fresh mount, so that nothing is in the page cache."""
    bench.need("filled_mount")
    megabytes = 20 if bench.quick else 2000
    for name in "vast", "five":
        servers = f"permgen -q {workload(bench, name).arguments} --mount=mounted.txt", "filled_mount mounted.txt"
        count = min(megabytes, workload(bench, name).text_bytes >> 20)
        seconds: list[list[float]] = [[], []]
        for _ in range(bench.runs):
            for times, server in zip(seconds, servers, strict=True):
                with mounted(bench, server):
                    command = f"dd if=mounted.txt of=/dev/null bs=1M count={count} status=none"
                    times.append(bench.time_once(command).seconds)
        ours, theirs = (sorted(times)[len(times) // 2] for times in seconds)
        detail = rate((count << 20) / ours)
        bench.at_least(f"{name}: a mount, beside one that only fills", theirs / ours, 0.7, "x", detail)


def cursors(bench: Bench) -> None:
    chance, count = random.Random(8), 10_000 if bench.quick else 5_000_000
    from_lines(bench, "words", ["".join(chance.choices(LETTERS, k=chance.randint(3, 10))) for _ in range(count)])
    vast = workload(bench, "vast")
    for name, arguments in ("vast", f"vast.txt {vast.options.split()[1]}"), ("5 million words", "words.txt"):
        seconds = float(bench.output(f"cursor_reads {arguments}"))
        bench.at_most(f"{name}: a cursor's random read of 4 KiB", 1000 * seconds, 1, " ms")
