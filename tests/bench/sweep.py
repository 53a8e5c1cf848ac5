"""Seeded jobs over all the options, to find any that loses to --level=3, or decodes more slowly than 1.0.0's file."""

import random
import shlex
import string
from collections.abc import Callable

from harness import Bench, Unavailable
from workloads import LETTERS, dictionary, english, prose

TEXT_BYTES = 60_000_000  # about, for each job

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


def draw_released(chance: random.Random) -> tuple[list[str], list[str]]:
    """With only the options of version 1.0.0, for which a pool is a line of tokens."""
    lines, options = draw_any(chance)
    old = [option for option in options if option.startswith(("-k", "--join", "--tokens", "--keep-dup", "--chunk"))]
    if "--pool" not in options:
        return lines, old
    return [" ".join(lines[:100])], ["--tokens", "--join=", *old]


def draw_word_list(chance: random.Random) -> tuple[list[str], list[str]]:
    """A few letters of each word, where the two encoders differ most in their matches a line."""
    longest = chance.randint(7, 14)
    shortest = longest - chance.choice([0, 1, 2, 4])
    words = [w for w in dictionary(chance.choice(["ngerman", "ngerman", "ukrainian"])) if shortest <= len(w) <= longest]
    start = chance.randrange(len(words) // 2)
    lines = chance.choice([words[start : start + 20000], chance.choices(words, k=20000)])
    take = chance.choice(["-k", "-k", "-k1-"]) + str(chance.randint(4, 7))
    return lines, [take, "--join=" + chance.choice(["", "", "-", ", "])]


def draw_codes(chance: random.Random) -> tuple[list[str], list[str]]:
    """Lines of a few words of one width, whose bands are short and may stall a decoder."""
    width, count = chance.randint(3, 10), chance.randint(6, 12)
    words, take = english(width, width), min(count, chance.choice([3, 4, 4, 5, 6, 7]))
    lines = [chance.sample(words, count) for _ in range(40000)]
    if chance.random() < 0.3:
        lines = [[line[1], *line[1:]] for line in lines]
    join = chance.choice(["", " ", ", ", ", and "])
    return [" ".join(line) for line in lines], ["--tokens", f"-k{take}", f"--join={join}"]


def draws_of(bench: Bench, counts: dict[Draw, int]) -> list[Draw]:
    return [draw for draw, count in counts.items() for _ in range(count // 50 if bench.quick else count)]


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


def sweep(bench: Bench, seed: int = 5) -> None:
    chance = random.Random(seed)
    speeds, sizes, decoding = [], [], []
    for number, draw in enumerate(draws_of(bench, {draw_any: 150, draw_affixed: 50})):
        job = draw_job(bench, chance, TEXT_BYTES // (30 if bench.quick else 1), draw)
        command = f"permgen -q {job} --backend=cpu"
        both = f"{command} --level=3 -o level3.zst", f"{command} -o out.zst"
        gain = bench.time_ratio(*both)
        if gain < 1 and not bench.quick:  # among so many short runs, the worst are mostly noise
            gain = bench.time_ratio(*both, runs=31)
        bench.output(f"zstd -dc out.zst | cmp - <({command})")
        decoding.append(bench.time_ratio("zstd -qt out.zst", "zstd -qt level3.zst"))
        name = f"job {number}: {job[len('sweep.txt ') :][:90]}"
        speeds.append((gain, name))
        sizes.append((bench.size("out.zst") / bench.size("level3.zst"), name))
    for gain, name in sorted(speeds)[:5]:
        bench.at_least("sweep: speed beside --level=3", gain, 0.9, "x", name)
    for growth, name in sorted(sizes, reverse=True)[:5]:
        bench.at_most("sweep: size beside --level=3", growth, 1.1, "x", name)
    bench.note("sweep: the median speed beside --level=3", f"{sorted(speeds)[len(speeds) // 2][0]:.3g}x")
    median, slowest = sorted(decoding)[len(decoding) // 2], max(decoding)
    bench.note("sweep: zstd -t beside --level=3's file", f"median {median:.3g}x, slowest {slowest:.3g}x")


def decoding_sweep(bench: Bench, seed: int = 6) -> None:
    if not bench.released:
        raise Unavailable("it needs --released")
    chance = random.Random(seed)
    ratios = []
    for number, draw in enumerate(draws_of(bench, {draw_released: 100, draw_word_list: 50, draw_codes: 50})):
        job = draw_job(bench, chance, TEXT_BYTES // (30 if bench.quick else 1), draw)
        bench.output(f"permgen -q {job} -fo new.zst && {shlex.quote(str(bench.released))} -q {job} -fo old.zst")
        ratio = bench.decoding_ratio("new.zst", "old.zst")
        if ratio > 1.05 and not bench.quick:
            ratio = bench.decoding_ratio("new.zst", "old.zst", runs=31)
        ratios.append((ratio, f"job {number}: {job[len('sweep.txt ') :][:90]}"))
    for ratio, name in sorted(ratios, reverse=True)[:5]:
        bench.at_most("decoding, beside 1.0.0's file", ratio, 1.1, "x", name)
    bench.note("its median", f"{sorted(ratios)[len(ratios) // 2][0]:.3g}x")
