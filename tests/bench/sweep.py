"""Seeded jobs over all the options, beside --level=3. The targets are for the means, and bind no one job."""

import random
import shlex
import string
from collections.abc import Callable
from statistics import geometric_mean

from harness import Bench
from workloads import LETTERS, dictionary, english, prose

TEXT_BYTES = 48_000_000  # about, for each job

Draw = Callable[[random.Random], tuple[list[str], list[str]]]  # gives a list's lines, and options


def draw_list(chance: random.Random) -> tuple[list[str], list[str], list[str]]:
    """The lines, some units that they have, and the options that say what a unit is."""
    size = chance.choice([8, 10, 12, 16, 26, 40, 100, 500, 3000])
    match chance.randrange(10):
        case 0:
            least = chance.randint(5, 10)
            return chance.choices(english(least, least + chance.randrange(3)), k=20000), list("aeist"), []
        case 1:
            longest = chance.randint(7, 14)
            words = [w for w in dictionary("ngerman") if longest - 3 < len(w) <= longest]
            start = chance.randrange(len(words) // 2)
            return chance.choice([words[start : start + 20000], chance.choices(words, k=20000)]), list("enä"), []
        case 2:
            wide = chance.choice(["éñ語🙂", "áčďéěíňóřšťúůýž", "абвгдежзиклмнопрстуфхцчшщэюя€語🙂"])
            letters = chance.sample(LETTERS + string.digits + wide, min(size, 40))
            return ["".join(letters)], letters, []
        case 3:
            return prose(chance, 1000), list("aeist"), []
        case 4:
            return prose(chance, 1000), [], ["--tokens"]
        case 5:
            numbers = [str(n) for n in range(chance.choice([0, 1900]), 5000)][:size]
            return numbers, numbers, ["--pool"]
        case 6:
            words = chance.sample(english(2, 9), size)
            lines = [chance.choice([w, f"{w} {w.title()}", f"{w} {w.upper()} {w}1"]) for w in words]
            return lines, words, ["--pool", "--tokens"]
        case 7:
            paths = [f"/usr/share/{word}" for word in chance.sample(english(2, 9), min(size, 100))]
            keys = [chance.randbytes(16).hex() for _ in paths]
            units = chance.choice([paths, keys])
            return units, units, ["--pool"]
        case _:
            words = chance.sample(english(1, chance.choice([4, 8, 16])), size // 2)
            return words + chance.choices(words, k=chance.choice([0, 0, 3])), words, ["--pool"]


def draw_options(chance: random.Random, units: list[str]) -> list[str]:
    take, length = chance.randint(2, 9), chance.randint(5, 40)
    choices = [
        (0.8, [chance.choice([f"-k{take}", f"-k{take}", f"-k1-{take}"])]),
        (0.3, ["--join=" + chance.choice([" ", "-", ", and then "])]),
        (0.2, ["--repeat"]),
        (0.15, ["--keep-order"]),
        (0.1, ["--keep-duplicates"]),
        (0.15, ["--prefix=" + chance.choice(["x", "https://example.org/"])]),
        (0.2, [f"--suffix={n}" for n in range(chance.choice([1, 3, 100]))]),
        (0.2, [f"--min-length={length}", f"--max-length={length + chance.randrange(12)}"]),
        (0.05, ["--chunk-size=" + chance.choice(["64K", "1M"])]),
    ]
    if units:
        choices += [
            (0.15, [f"--require={chance.choice(units)}"]),
            (0.15, [f"--place={chance.choice([1, 2, 3, -1, -2])}:{chance.choice(units)}"]),
        ]
    return [option for odds, options in choices if chance.random() < odds for option in options]


def draw_any(chance: random.Random) -> tuple[list[str], list[str]]:
    lines, units, options = draw_list(chance)
    return lines, options + draw_options(chance, units)


def draw_affixed(chance: random.Random) -> tuple[list[str], list[str]]:
    """A few units between many prefixes and suffixes, so that a chunk has each piece many times."""
    units = chance.choice([LETTERS + "äéñ", english(3, 8)])
    lines = [" ".join(chance.sample(units, chance.randint(7, 10))) for _ in range(100)]
    options = ["--tokens", "--join=" + chance.choice(["", "", "-"])]
    options.append(chance.choice(["-k", "-k1-"]) + str(chance.randint(3, 7)))
    for option in ("--prefix", "--suffix"):
        count = chance.choice([0, 2, 10, 40])
        affixes = chance.choice([range(count), range(1990, 1990 + count), chance.sample(english(2, 6), count)])
        options += [f"{option}={affix}" for affix in affixes]
    return lines, options


def draw_job(bench: Bench, chance: random.Random, text_bytes: int, draw: Draw) -> str:
    """Draws until a job is allowed and large enough, and cuts a part out of it."""
    while True:
        lines, options = draw(chance)
        (bench.scratch / "sweep.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
        job = f"sweep.txt {shlex.join(options)}"
        total = int(bench.output(f"permgen -q {job} --count 2>/dev/null || echo 0"))
        if total < 1000:
            continue
        middle = f"-s {total * chance.randrange(50) // 100}"
        wanted = text_bytes * 100 // int(bench.output(f"permgen -q {job} {middle} -l 100 | wc -c"))
        if total >= 2 * wanted:
            return f"{job} {middle} -l {wanted}"


def sweep(name: str, draw: Draw, jobs: int, times: float, smaller: float, bench: Bench) -> None:
    chance = random.Random(5)
    speeds, sizes = [], []
    for number in range(jobs // 50 if bench.quick else jobs):
        job = draw_job(bench, chance, TEXT_BYTES // (30 if bench.quick else 1), draw)
        command = f"permgen -q {job} --backend=cpu"
        label = f"job {number}: {job[len('sweep.txt ') :][:90]}"
        speeds.append((bench.time_ratio(f"{command} --level=3 -o level3.zst", f"{command} -o out.zst"), label))
        sizes.append((bench.size("level3.zst") / bench.size("out.zst"), label))
        bench.output(f"zstd -dc out.zst | cmp - <({command})")
    for what, gains, target in ("fast", speeds, times), ("small", sizes, smaller):
        bench.at_least(f"{name}: times as {what} as --level=3", geometric_mean(g for g, _ in gains), target, "x")
        for gain, label in sorted(gains)[:5]:
            bench.note(f"{name}: among the least {what}", f"{gain:.3g}x ({label})")
