"""What rows compare permgen with, and how they check its files."""

import random
import struct

from harness import Bench, Timing, rate, shell
from workloads import Workload


def plain(load: Workload) -> str:
    return f"plain {load.options} <{load.name}.txt"


def baseline(load: Workload) -> str:
    return shell(f"{plain(load)} | zstd -q -T0 -3 -o baseline.zst && sync baseline.zst")


def speed(load: Workload, timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {rate(load.text_bytes / timing.seconds)}"


def check_whole(bench: Bench, load: Workload, name: str) -> None:
    bench.output(f"zstd -dc {name} | cmp - <({plain(load)})")


def check_sampled_frames(bench: Bench, name: str) -> None:
    """Decoding checks each frame against the checksum of the enumerator's text."""
    with open(bench.scratch / name, "rb") as file:
        file.seek(-9, 2)
        (entries,) = struct.unpack("<I", file.read(4))
        file.seek(-9 - 8 * entries, 2)
        sizes = [size for size, _ in struct.iter_unpack("<II", file.read(8 * entries))]
        with open(bench.scratch / "sampled.zst", "wb") as sample:
            for index in random.Random(3).choices(range(entries), k=20):
                file.seek(sum(sizes[:index]))
                sample.write(file.read(sizes[index]))
    bench.output("zstd -qt sampled.zst")


def write_zeros(size: int) -> str:
    return f"dd if=/dev/zero of=disk.out bs=4M count={size} iflag=count_bytes conv=fsync status=none"
