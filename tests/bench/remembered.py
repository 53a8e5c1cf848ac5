"""The rows for what people remember of a passphrase: spellings, filters, orders, shuffled pools, many affixes."""

import time

from harness import Bench, Timing, shell
from workloads import LETTERS, dictionary, from_lines, pieces, workload

MEMORY_LIMIT_MIB = 128


def judge_memory(bench: Bench, name: str, timing: Timing) -> None:
    bench.at_most(f"{name}: memory", timing.peak_bytes / 2**20, MEMORY_LIMIT_MIB, " MiB")


def on_one_thread(bench: Bench, name: str, arguments: str, millions: float) -> None:
    lines = int(bench.output(f"permgen {arguments} --count"))
    (timing,) = bench.time(f"permgen -q {arguments} --backend=cpu -T1")
    bench.at_least(name, lines / timing.seconds / 1e6, millions, " million lines a second")
    judge_memory(bench, name, timing)


def digits(bench: Bench) -> None:
    options = f"--repeat -k {5 if bench.quick else 8} --backend=cpu"
    spelled, letters = bench.time(
        f"permgen -q --pool --tokens -w '0 1 2 3 4 5 6 7 8 9' {options} -o spelled.zst",
        f"permgen -q -w 0123456789 {options} -o letters.zst",
    )
    bench.output("zstd -dc spelled.zst | cmp - <(zstd -dc letters.zst)")
    bench.at_most("digits: time beside -w", spelled.seconds / letters.seconds, 1.15, "x")
    bench.at_most("digits: size beside -w", bench.size("spelled.zst") / bench.size("letters.zst"), 1.01, "x")
    judge_memory(bench, "digits", spelled)


def whole_dictionary(bench: Bench) -> str:
    return from_lines(bench, "english", dictionary("american-english")).arguments


def text(bench: Bench) -> None:
    on_one_thread(bench, "spelled: text", workload(bench, "spelled").arguments, 400)
    required = "--require=apple --require=moon --require=zebra"
    job = f"--pool {whole_dictionary(bench)} -k 5 --max-length=40 {required} -l {'1e5' if bench.quick else '1e8'}"
    lines = int(bench.output(f"permgen {job} --count"))
    # The planner has a thread of its own, so this row goes by the time of both.
    seconds = float(bench.output(f"TIMEFORMAT=%U; {{ time permgen {job} -T1 >/dev/null; }} 2>&1"))
    bench.at_least("three required words: text", lines / max(seconds, 1e-3) / 1e6, 30, " million lines a second")


def ordered_text(bench: Bench) -> None:
    names = "pairs", "two"
    timings = bench.time(*(f"permgen -q {workload(bench, name).arguments} --backend=cpu -T1" for name in names))
    pairs, two = (
        int(bench.output(f"permgen {workload(bench, name).arguments} --count")) / timing.seconds
        for name, timing in zip(names, timings, strict=True)
    )
    bench.at_least("pairs: text beside two", pairs / two, 1, "x", f"{pairs / 1e6:.0f} million lines a second")
    swaps = from_lines(bench, "swaps", pieces(24), f"--pool --join=' ' --max-swaps={2 if bench.quick else 4}")
    on_one_thread(bench, "24 words within four swaps: text", swaps.arguments, 30)


def seconds_to_first_line(bench: Bench, arguments: str) -> float:
    start = time.monotonic()
    process = bench.start(f"exec permgen -q {arguments}")
    assert process.stdout
    if not process.stdout.readline():
        raise RuntimeError(f"no output: {arguments}")
    seconds = time.monotonic() - start
    process.stdout.close()
    process.wait()
    return seconds


def drawn_jobs(bench: Bench) -> list[tuple[str, str, float]]:
    """Each has a name, its arguments, and millions of lines a second."""
    words = dictionary("american-english")
    pool = f"--pool -k 3 {whole_dictionary(bench)}"
    spellings = from_lines(bench, "spellings", [f"{w} {w}1 {w}!!" for w in words], "--pool --tokens -k 3")
    return [
        ("3 of a dictionary", pool, 16),
        ("with a repeated line", f"{pool} -w zebra", 2),
        ("with a limit on length", f"{pool} --max-length=20", 2),
        ("with a required word", f"{pool} --require=zebra", 2),
        ("with three spellings a line", spellings.arguments, 2),
        ("in order", f"{pool} --in-order", 1),
        ("spelled", workload(bench, "spelled").arguments, 3),
        ("policy", workload(bench, "policy").arguments, 3),
        ("8 of mississippiriver", "-w mississippiriver -k 8", 3),
        ("mask", workload(bench, "mask").arguments, 5),
        ("6 of 49", f"-w {(LETTERS + LETTERS.upper())[:49]} -k 6 --in-order", 5),
    ]


def jumps(bench: Bench) -> None:
    for name, arguments, millions in drawn_jobs(bench):
        lines = 10**4 if bench.quick else int(2e6 * millions)  # two seconds, beside which reading the lists is little
        sampled = min(lines, int(bench.output(f"permgen {arguments} --count")) // 2, 4 * 10**6)
        shuffle, sample = f"{arguments} --seed=1 --shuffle", f"{arguments} --seed=1 --sample={sampled}"
        on_one_thread(bench, f"{name}: shuffled", f"{shuffle} -l {lines}", millions)
        on_one_thread(bench, f"{name}: sampled", sample, millions / 2)
        bench.at_most(f"{name}: first line", seconds_to_first_line(bench, shuffle), 1, " s")
        (timing,) = bench.time(f"permgen -q {shuffle} -n")
        bench.at_most(f"{name}: --dry-run", timing.seconds, 1, " s")


def affixes(bench: Bench) -> None:
    words = [w for w in dictionary("american-english") if w.isalpha()]
    step = len(words) // 100
    options = [f"--prefix={w}" for w in words[::step][:100]] + [f"--suffix={w}" for w in words[1::step][:100]]
    job = f"{whole_dictionary(bench)} {' '.join(options)}"
    for name, more, seconds in ("", "", 0.1), (", and a limit on length", "--max-length=24", 1):
        (timing,) = bench.time(shell(f"permgen {job} {more} --count"))
        bench.at_most(f"--count with 100 prefixes and 100 suffixes{name}", timing.seconds, seconds, " s")
        judge_memory(bench, f"that count{name}", timing)
    bench.at_most("their shuffle's first line", seconds_to_first_line(bench, f"{job} --shuffle --seed=1"), 1, " s")
