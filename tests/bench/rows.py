"""The rows of the benchmark, each with its target. doc/benchmarks.md describes the method."""

import random
import shlex
import signal
import time
from collections.abc import Callable
from functools import partial

import gpu
import python_rows
import reading
import remembered
from checks import baseline, check_sampled_frames, check_whole, plain, speed, write_zeros
from harness import Bench, Timing, rate, shell
from sweep import draw_affixed, draw_any, sweep
from workloads import LETTERS, Workload, dictionary, from_lines, pieces, random_words, workload

MEMORY_LIMIT_MIB = 512 + 64


def judge_file(bench: Bench, load: Workload, timing: Timing) -> None:
    """What holds for every workload. The file is out.zst."""
    size = bench.size("out.zst")
    bench.at_most(f"{load.name}: memory", timing.peak_bytes / 2**20, MEMORY_LIMIT_MIB, " MiB")
    error = max(load.estimate / size, size / load.estimate)
    bench.at_most(f"{load.name}: error of the estimate", error, 1.5, "x")


def against_baseline(
    name: str, times: float, ratio: float, of_baseline: bool, bench: Bench
) -> None:
    load = workload(bench, name)
    ours, theirs = bench.time(f"permgen -q {load.arguments} --backend=cpu -o out.zst", baseline(load))
    check_whole(bench, load, "out.zst")
    detail = f"{speed(load, ours)}; baseline {theirs.seconds:.2f} s"
    bench.at_least(f"{name}: beside the baseline", theirs.seconds / ours.seconds, times, "x", detail)
    their_ratio = load.text_bytes / bench.size("baseline.zst")
    bench.at_least(
        f"{name}: ratio",
        load.text_bytes / bench.size("out.zst"),
        ratio * their_ratio if of_baseline else ratio,
        "",
        f"baseline {their_ratio:.3g}",
    )
    judge_file(bench, load, ours)


def beside_libzstd(name: str, times: float, ratio: float, of_theirs: bool, bench: Bench) -> Timing:
    load = workload(bench, name)
    command = f"permgen -q {load.arguments} --backend=cpu"
    ours, theirs = bench.time(f"{command} -o out.zst", f"{command} --level=3 -o level3.zst")
    bench.output("zstd -dc out.zst | cmp - <(zstd -dc level3.zst)")
    detail = f"{speed(load, ours)}; --level=3 {theirs.seconds:.2f} s"
    bench.at_least(f"{name}: beside --level=3", theirs.seconds / ours.seconds, times, "x", detail)
    their_ratio = load.text_bytes / bench.size("level3.zst")
    target = ratio * their_ratio if of_theirs else ratio
    measured = load.text_bytes / bench.size("out.zst")
    bench.at_least(f"{name}: ratio", measured, target, "", f"--level=3 {their_ratio:.3g}")
    judge_file(bench, load, ours)
    return ours


def in_little_memory(name: str, times: float, ratio: float, of_theirs: bool, bench: Bench) -> None:
    remembered.judge_memory(bench, name, beside_libzstd(name, times, ratio, of_theirs, bench))


def large(name: str, ratio: float, bench: Bench) -> None:
    load = workload(bench, name)
    (timing,) = bench.time(f"permgen -q {load.arguments} --backend=cpu -o out.zst")
    check_sampled_frames(bench, "out.zst")
    measured = load.text_bytes / bench.size("out.zst")
    bench.at_least(f"{name}: ratio", measured, ratio, "", speed(load, timing))
    judge_file(bench, load, timing)


def short_lines(bench: Bench) -> None:
    bench.output(f"permgen -q -w {LETTERS}{LETTERS.upper()} -k 4 -fo out.zst && zstd -qt out.zst")
    bench.at_most("4 of 52 letters", bench.size("out.zst") / 1e6, 1, " MB")


def text(bench: Bench) -> None:
    for name, times in ("long", 8), ("dict8", 6):
        load = workload(bench, name)
        command = f"permgen {load.arguments} --backend=cpu -T1"
        ours, theirs = bench.time(command, shell(plain(load)))
        bench.output(f"{command} | cmp - <({plain(load)})")
        gain = theirs.seconds / ours.seconds
        bench.at_least(f"{name}: text on one thread", gain, times, "x", speed(load, ours))
    load = workload(bench, "long")
    ours, zeros = bench.time(
        shell(f"permgen {load.arguments} | cat"), shell(f"head -c {load.text_bytes} /dev/zero | cat")
    )
    detail = f"{speed(load, ours)}; head {speed(load, zeros)}"
    bench.at_least("long: into a pipe", zeros.seconds / ours.seconds, 1, "x", detail)


def peers(bench: Bench) -> None:
    """Lines a second, as text on one thread. princeprocessor always runs "chains", whatever our job."""
    bench.need("mp64")
    bench.need("princeprocessor")
    masks, chains = ("?l" * 4, 2) if bench.quick else ("?l" * 6, 3)
    elements = f"--elem-cnt-min={chains} --elem-cnt-max={chains}"
    prince = f"princeprocessor --save-pos-disable {elements} --pw-max=24 chains.txt"

    def lines_of(name: str) -> int:
        return int(bench.output(f"permgen {workload(bench, name).arguments} --count"))

    for name, peer, peer_lines, times in (
        ("product", f"mp64 '{masks}'", lines_of("product"), 5),
        ("chains", prince, lines_of("chains"), 6),
        ("policy", prince, lines_of("chains"), 3),
        ("two", prince, lines_of("chains"), 5),
        ("mask", f"mp64 '?u{masks[4:]}?d'", lines_of("mask"), 15),
        ("combinations", f"mp64 '?u{masks[4:]}?d'", lines_of("mask"), 5),
    ):
        ours, theirs = bench.time(f"permgen {workload(bench, name).arguments} --backend=cpu -T1", peer)
        own_rate, peer_rate = lines_of(name) / ours.seconds, peer_lines / theirs.seconds
        detail = f"{own_rate / 1e6:.0f} million lines a second; the peer {peer_rate / 1e6:.0f}"
        bench.at_least(f"{name}: text beside {peer.split()[0]}", own_rate / peer_rate, times, "x", detail)


def latency(bench: Bench) -> None:
    from_lines(bench, "english", dictionary("american-english"))
    deck = "--tokens -w '" + " ".join(r + s for r in "23456789TJQKA" for s in "CDHS") + "'"
    repeats = "-w " + (LETTERS * 40)[:1024]
    middle = int(bench.output(f"permgen {repeats} --count")) // 3
    for name, arguments, milliseconds in (
        ("-w banana", "-w banana", 10),
        ("--count of a dictionary", "--count english.txt", 100),
        ("a jump in a deck of cards", f"{deck} -s 4e67 -l 1", 1000),
        ("a jump in 1,024 units", f"{repeats} -s {middle} -l 1", 1000),
        ("a jump in 500 of 1,024 units", f"{repeats} -k 500 -s 1e700 -l 1", 1000),
        ("a million sampled alphabets", f"-w {LETTERS} --sample={'1e4' if bench.quick else '1e6'} --seed=1", 1000),
        ("100,000 sampled decks", f"{deck} --sample=1e5 --seed=1", 2000),
    ):
        if not bench.output(f"permgen {arguments} | sed -n 1p"):
            raise RuntimeError(f"no output: {name}")
        (timing,) = bench.time(f"permgen {arguments}")
        bench.at_most(name, timing.seconds * 1000, milliseconds, " ms")
    (timing,) = bench.time(shell("! permgen english.txt -o out.zst 2>&1"))
    bench.at_most("refusing a whole dictionary", timing.seconds * 1000, 1000, " ms")


def mnemonic(bench: Bench) -> None:
    options = "--pool -k 24 --min-length=140 --max-length=150"
    job = f"permgen {from_lines(bench, 'mnemonic', pieces(2048), options).arguments}"
    far = int(bench.output(f"{job} --count")) * 5 // 7
    line = bench.output(f"{job} -s {far} -l 1")
    if int(bench.output(f"{job} --rank={line}")) != far:
        raise RuntimeError("--rank does not undo --skip")
    for name, more in ("--count", "--count"), ("a far --skip", f"-s {far} -l 1"), ("--rank", f"--rank={line}"):
        (timing,) = bench.time(f"{job} {more}")
        bench.at_most(f"24 of 2,048 words: {name}", timing.seconds * 1000, 1000, " ms")


def refusals(bench: Bench) -> None:
    chance = random.Random(4)
    count = 20_000 if bench.quick else 2_000_000
    words = ["".join(chance.choices(LETTERS, k=chance.randint(4, 9))) for _ in range(count)]
    (bench.scratch / "many.txt").write_text("\n".join([*words, LETTERS * 5, ""]))
    bench.output("! permgen many.txt -o refused.zst 2>refusal && grep many.txt: refusal")
    (timing,) = bench.time(shell("! permgen many.txt -o refused.zst 2>&1"))
    bench.at_most("refusing 2 million words for one long line", timing.seconds, 2, " s")


def anagrams(bench: Bench) -> None:
    count = 20_000 if bench.quick else 20_000_000
    letters = bytearray(random.Random(8).randbytes(10 * count).translate((LETTERS * 10).encode()[:256]))
    letters[9::10] = b"\n" * count
    (bench.scratch / "anagrams.txt").write_bytes(letters)
    (timing,) = bench.time("permgen anagrams.txt --skip-anagrams --count")
    bench.at_most("--skip-anagrams on 20 million words", timing.seconds, 10, " s")
    bench.at_most("--skip-anagrams on 20 million words: memory", timing.peak_bytes / 1e9, 1, " GB")


def stopping(bench: Bench) -> None:
    """The longest wait from SIGTERM to the end, over signals that come at several times."""
    prose = shlex.quote(("le cœur a ses raisons que l'été " * 32)[:1000])
    for name, arguments in (
        ("a sample of 30 million", f"-w {LETTERS[:16]} --sample=3e7 --seed=1"),
        # This one's file would fit no disk.
        ("a shard of a long line", f"-w {prose} -k 500 --shard=2/3 --no-space-check"),
        ("--level=19", f"-w {LETTERS[:12]} --level=19"),
        ("--level=19 --single-frame", f"-w {LETTERS[:12]} --level=19 --single-frame"),
    ):
        waits: list[float] = []
        for delay in [0.3] if bench.quick else [0.3, 1.5, 3, 6, 9]:
            process = bench.start(f"exec permgen {arguments} -fo 'stopped{{n}}.zst' 2>/dev/null")
            time.sleep(delay)
            start = time.monotonic()
            process.terminate()
            process.communicate()
            waits.append(time.monotonic() - start)
            if process.returncode == 0 and len(waits) > 1:
                break  # on a fast host the job ends before the later signals
            if process.returncode != -signal.SIGTERM:
                raise RuntimeError(f"it was not running: {name}")
        bench.at_most(f"stopping {name}", max(waits), 1, " s")


def quick_verify(bench: Bench) -> None:
    bench.output(f"permgen -q {workload(bench, 'huge').arguments} -fo huge.zst")
    (timing,) = bench.time("permgen -q --verify --quick huge.zst")
    bench.at_most("huge: --verify --quick", timing.seconds, 0.5, " s")


def scaling(bench: Bench) -> None:
    unit = 10_000 if bench.quick else 1_000_000
    few, many = (from_lines(bench, f"words{n}", [random_words(n * unit)]) for n in (1, 10))
    for name, one, ten in (
        ("words", few.arguments, many.arguments),
        ("output", *(f"-w {LETTERS[:14]} -l {n * 500 * unit}" for n in (1, 10))),
    ):
        small, big = bench.time(*(f"permgen -q {a} --backend=cpu -o out.zst" for a in (one, ten)))
        check_sampled_frames(bench, "out.zst")
        bench.at_most(f"ten times the {name}: time", big.seconds / small.seconds, 11, "x")
        detail = f"{small.peak_bytes / 2**20:.0f} MiB at one"
        peak = big.peak_bytes / 2**20
        bench.at_most(f"ten times the {name}: memory", peak, MEMORY_LIMIT_MIB, " MiB", detail)


def other_tools(bench: Bench) -> None:
    word = LETTERS[: 7 if bench.quick else 10]
    load = from_lines(bench, "sample", [word])
    (bench.scratch / "loop.py").write_text(
        "import itertools, sys\n"
        f"sys.stdout.writelines(''.join(p) + '\\n' for p in itertools.permutations('{word}'))\n"
    )
    bench.output("permgen -q sample.txt -fo sample.out && permgen -q sample.txt -fo out.zst")
    bench.note(f"{len(word)} letters: ratio", f"{load.text_bytes / bench.size('out.zst'):.3g}")
    for tool, command in ("zstd", "zstd -19"), ("xz", "xz -9"):
        if bench.works(f"command -v {tool}"):
            size = int(bench.output(f"{command} -c sample.out | wc -c"))
            bench.note(f"{len(word)} letters: ratio of {command}", f"{load.text_bytes / size:.3g}")
    for name, command in ("itertools", "python3 loop.py"), ("crunch", f"crunch 1 1 -p {word}"):
        bench.need(command.split()[0])
        bench.output(f"{command} 2>/dev/null | cmp - sample.out")
        (timing,) = bench.time(shell(f"{command} 2>&1"), runs=1)
        bench.note(f"{len(word)} letters: text from {name}", speed(load, timing))


def ceilings(bench: Bench) -> None:
    size = 10**7 if bench.quick else 10**9
    disk, pipe = bench.time(write_zeros(size), shell(f"head -c {size} /dev/zero | cat"))
    bench.note("ceiling: disk with fsync", rate(size / disk.seconds))
    bench.note("ceiling: pipe from head", rate(size / pipe.seconds))
    bench.note("xxHash's XXH64 on one core", rate(float(bench.output("ceilings xxh64"))))
    for name in "long", "dict8":
        arguments = f"{workload(bench, name).arguments} -l 1e8"
        text_bytes = int(bench.output(f"permgen {arguments} | wc -c"))
        bench.output(f"permgen -q {arguments} -fo out.zst")
        bench.output(f"permgen -q {arguments} --level=3 -fo level3.zst")
        timings = bench.time("zstd -qt out.zst", "zstd -qt level3.zst", "permgen --verify out.zst")
        ours, searched, verify = (rate(text_bytes / t.seconds) for t in timings)
        bench.note(f"{name}: decoding", f"{ours}; of --level=3 {searched}; --verify {verify}")
    bench.need_gpu()
    bench.note("ceiling: PCIe to pinned memory", rate(float(bench.output("ceilings pcie"))))


ROWS: dict[str, Callable[[Bench], object]] = {
    "long": partial(against_baseline, "long", 20, 57, False),
    "dict8": partial(against_baseline, "dict8", 15, 18, False),
    "cyrillic": partial(against_baseline, "cyrillic", 10, 2, True),
    "tokens": partial(against_baseline, "tokens", 10, 2, True),
    "take": partial(against_baseline, "take", 10, 1.8, True),
    "tiny": partial(against_baseline, "tiny", 1, 0.95, True),
    "phrase": partial(beside_libzstd, "phrase", 8, 113, False),
    "five": partial(beside_libzstd, "five", 5, 18, False),
    "three": partial(beside_libzstd, "three", 5, 13, False),
    "some": partial(beside_libzstd, "some", 4, 28, False),
    "accent": partial(beside_libzstd, "accent", 8, 12.5, False),
    "german": partial(beside_libzstd, "german", 8, 9, False),
    "six": partial(beside_libzstd, "six", 8, 6, False),
    "product": partial(beside_libzstd, "product", 10, 19, False),
    "policy": partial(beside_libzstd, "policy", 3, 1, True),
    "prose": partial(beside_libzstd, "prose", 0.67, 3, True),
    "shuffled": partial(beside_libzstd, "shuffled", 2, 1, True),
    "long-level3": partial(beside_libzstd, "long", 25, 57, False),
    "affixed": partial(beside_libzstd, "affixed", 15, 3, True),
    "spelled": partial(in_little_memory, "spelled", 6, 22, False),
    "cased": partial(in_little_memory, "cased", 5, 25, False),
    "digits": remembered.digits,
    "mask": partial(in_little_memory, "mask", 15, 200, False),
    "pairs": partial(in_little_memory, "pairs", 4, 1, True),
    "huge": partial(large, "huge", 260),
    "dict10": partial(large, "dict10", 46),
    "short-lines": short_lines,
    "sweep": partial(sweep, "sweep", draw_any, 150, 1.97, 2.5),
    "affix-sweep": partial(sweep, "affix-sweep", draw_affixed, 50, 2.5, 2.6),
    "text": text,
    "peers": peers,
    "ruled-text": remembered.text,
    "ordered-text": remembered.ordered_text,
    "jumps": remembered.jumps,
    "affixes": remembered.affixes,
    "latency": latency,
    "mnemonic": mnemonic,
    "refusals": refusals,
    "anagrams": anagrams,
    "stopping": stopping,
    "verify": quick_verify,
    "shuffles": reading.shuffles,
    "splits": reading.splits,
    "decompress": reading.decompression,
    "mount": reading.mount,
    "cursors": reading.cursors,
    "numbers": python_rows.on_the_host,
    "scaling": scaling,
    "others": other_tools,
    "ceilings": ceilings,
    "gpu-files": gpu.files,
    "gpu-auto": gpu.auto_and_cuda,
    "gpu-ruled": gpu.ruled,
    "gpu-speed": gpu.speeds,
    "gpu-libzstd": gpu.libzstd,
    "gpu-device": gpu.device_reads,
    "gpu-shuffles": gpu.shuffles,
    "gpu-numbers": python_rows.on_a_card,
}
