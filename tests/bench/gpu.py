"""The rows that need a GPU."""

import json
import shlex
import statistics

from checks import baseline, check_sampled_frames, check_whole, speed, write_zeros
from harness import Bench, Timing, rate
from workloads import Workload, workload

ORDINARY = "long dict8 cyrillic tokens take tiny phrase five three some accent german six product policy prose affixed"
RULED = "spelled cased mask"


def on_each_backend(bench: Bench, load: Workload, *more: str) -> list[Timing]:
    """To a file: auto, cuda and cpu, whose bytes must agree."""
    names = ("auto", "cuda", "cpu")
    timings = bench.time(
        *(f"permgen -q {load.arguments} --backend={b} -o {b}.zst" for b in names), *more
    )
    bench.output("cmp auto.zst cpu.zst && cmp cuda.zst cpu.zst")
    check_sampled_frames(bench, "cuda.zst")
    auto, cuda, cpu = (t.seconds for t in timings[:3])
    detail = f"auto {auto:.2f} s, cuda {cuda:.2f} s, cpu {cpu:.2f} s"
    bench.at_most(f"{load.name}: auto beside the best", auto / min(cuda, cpu), 1.1, "x", detail)
    bench.at_most(f"{load.name}: cuda less cpu", cuda - cpu, 0.5, " s")
    return timings


def files(bench: Bench) -> None:
    bench.need_gpu()
    for name in "huge", "phrases":
        for backend, timing in zip(("auto", "cuda"), on_each_backend(bench, workload(bench, name)), strict=False):
            bench.at_most(f"{name}: to a file, {backend}", timing.seconds, 1.2, " s")
    load = workload(bench, "dict10")
    size = int(bench.output(f"permgen {load.arguments} --format=zstd | wc -c"))
    auto, cuda, _, disk = on_each_backend(bench, load, write_zeros(size))
    for backend, timing in ("auto", auto), ("cuda", cuda):
        detail = f"{timing.seconds:.2f} s; dd {disk.seconds:.2f} s"
        bench.at_most(f"dict10: beside dd, {backend}", timing.seconds / disk.seconds, 1.3, "x", detail)


def auto_and_cuda(bench: Bench) -> None:
    bench.need_gpu()
    for name in ORDINARY.split():
        on_each_backend(bench, workload(bench, name))


def ruled(bench: Bench) -> None:
    bench.need_gpu()
    for name in RULED.split():
        on_each_backend(bench, workload(bench, name))


def speeds(bench: Bench) -> None:
    bench.need_gpu()
    for name, form, target in ("vast", "zstd", 1000), ("dict10", "zstd", 100), ("huge", "text", 35):
        load = workload(bench, name)
        command = f"permgen {load.arguments} --format={form}"
        cuda, auto = bench.time(f"{command} --backend=cuda", f"{command} --backend=auto")
        # The CPU would take minutes over all of vast, so the back ends are compared on its end.
        lines = int(bench.output(f"{command} --count"))
        count = min(lines, 10**9 if form == "zstd" else 10**7)
        part = f"{command} -s {lines - count} -l {count}"
        bench.output(f"{part} --backend=cuda | cmp - <({part} --backend=cpu)")
        gigabytes = load.text_bytes / 1e9 / cuda.seconds
        detail = f"{cuda.seconds:.2f} s; auto {auto.seconds:.2f} s"
        bench.at_least(f"{name}: {form} to /dev/null, cuda", gigabytes, target, " GB/s", detail)
        if name == "vast":
            bench.at_most("vast: auto beside cuda", auto.seconds / cuda.seconds, 1.1, "x")
            bench.speeds["permgen, GPU (15 letters, to /dev/null)"] = gigabytes


def libzstd(bench: Bench) -> None:
    bench.need_gpu()
    load = workload(bench, "long")
    searched, direct, theirs = bench.time(
        f"permgen -q {load.arguments} --backend=cuda --level=3 -o cuda.zst",
        f"permgen -q {load.arguments} --backend=cpu -o out.zst",
        baseline(load),
    )
    check_whole(bench, load, "cuda.zst")
    detail = f"{speed(load, searched)}; baseline {theirs.seconds:.2f} s"
    bench.at_least("long: cuda, --level=3", theirs.seconds / searched.seconds, 2, "x", detail)
    (in_memory,) = bench.time(f"permgen {workload(bench, 'huge').arguments} --format=zstd --backend=cpu")
    phrase = workload(bench, "phrase")
    (of_words,) = bench.time(f"permgen -q {phrase.arguments} --backend=cpu -o out.zst")
    bench.speeds |= {
        "plain loop | zstd -T0 -3 (12 letters, to a file)": load.text_bytes / 1e9 / theirs.seconds,
        "permgen --level=3, GPU (12 letters, to a file)": load.text_bytes / 1e9 / searched.seconds,
        "permgen, CPU (a phrase of 12 words, to a file)": phrase.text_bytes / 1e9 / of_words.seconds,
        "permgen, CPU (12 letters, to a file)": load.text_bytes / 1e9 / direct.seconds,
        "permgen, CPU (13 letters, to /dev/null)": workload(bench, "huge").text_bytes / 1e9 / in_memory.seconds,
    }


def device_reads(bench: Bench) -> None:
    bench.need_gpu()
    for name, target in ("huge", 2000), ("dict10", 500), ("phrase", 500), ("five", 200):
        load = workload(bench, name)
        spelled_out = load.options.replace("-k ", "--take=").replace("-l ", "--limit=")
        options = shlex.join(option.removeprefix("--") for option in shlex.split(spelled_out))
        command = f"device_reads {4 * 10 ** (6 if bench.quick else 9)} {name}.txt {options}"
        seconds = statistics.median(float(bench.output(command)) for _ in range(bench.runs))
        gigabytes = load.text_bytes / 1e9 / seconds
        bench.at_least(f"{name}: into device memory", gigabytes, target, " GB/s", f"{1000 * seconds:.3g} ms")


def text_size(bench: Bench, command: str) -> int:
    sizes = json.loads(bench.output(f"{command} --format=text --dry-run --json"))
    return int(sizes.get("text_bytes") or sizes["estimated_text_bytes"])


def shuffles(bench: Bench) -> None:
    bench.need_gpu()
    for name, limit, target in ("huge", "", 30), ("dict10", "-l 3e9", 15), ("policy", "", 0):
        job = f"permgen {workload(bench, name).arguments} --shuffle --seed=1"
        command = f"{job} {limit} -o /dev/null"
        bench.output(f"{job} -s 1e3 -l 3e6 --backend=cuda | cmp - <({job} -s 1e3 -l 3e6 --backend=cpu)")
        text_bytes = text_size(bench, f"{job} {limit}")
        for backend, timing in zip(("auto", "cuda"), bench.time(command, f"{command} --backend=cuda"), strict=True):
            row, detail = f"{name}: --shuffle, {backend}", f"{timing.seconds:.2f} s"
            if target:
                bench.at_least(row, text_bytes / 1e9 / timing.seconds, target, " GB/s", detail)
            else:
                bench.note(row, f"{rate(text_bytes / timing.seconds)} ({detail})")
        (timing,) = bench.time(f"{command} --backend=cpu", runs=1)
        bench.note(f"{name}: --shuffle, cpu", f"{rate(text_bytes / timing.seconds)} ({timing.seconds:.2f} s)")
