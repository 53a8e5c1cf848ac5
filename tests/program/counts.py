"""Counts, sizes and ranks past 64 bits, against arithmetic that shares nothing with permgen's.

It goes through the units one at a time, with no classes, and never takes one out again.
"""

import itertools
import json
import math
import os
import random
import subprocess
import sys
from collections import Counter

sys.set_int_max_str_digits(0)

QUICK = bool(os.environ.get("PERMGEN_QUICK_TESTS"))


def permgen(units: list[list[str]], *arguments: str) -> list[str]:
    pool = "".join(" ".join(spellings) + "\n" for spellings in units)
    done = subprocess.run(
        ["permgen", "-q", "--pool", "--tokens", *arguments], input=pool.encode(), capture_output=True
    )
    assert done.returncode == 0, (arguments, done.stderr)
    return done.stdout.decode().split("\n")[:-1]


# By places and length: lines, and their bytes.
Table = dict[tuple[int, int], tuple[int, int]]


def times(a: Table, b: Table, most_places: int, interleaved: bool) -> Table:
    out: Table = {}
    for ((i, m), (lines, size)), ((j, n), (more, more_size)) in itertools.product(a.items(), b.items()):
        if i + j <= most_places:
            ways = math.comb(i + j, i) if interleaved else 1
            old = out.get((i + j, m + n), (0, 0))
            out[i + j, m + n] = (old[0] + ways * lines * more, old[1] + ways * (lines * more_size + size * more))
    return out


def one_use(spellings: tuple[str, ...], places: int) -> Table:
    return {
        (places, length): (
            sum(len(s) == length for s in spellings),
            sum(len(s.encode()) for s in spellings if len(s) == length),
        )
        for length in set(map(len, spellings))
    }


def measure(
    stock: Counter[tuple[str, ...]],
    required: set[tuple[str, ...]],
    placed: list[tuple[str, ...]],
    free: int,
    lengths: range,
) -> tuple[int, int]:
    table: Table = {(0, 0): (1, 0)}
    for unit in placed:
        table = times(table, one_use(unit, 0), free, False)
    for unit, count in stock.items():
        power: Table = {(0, 0): (1, 0)}
        uses = {} if unit in required else dict(power)
        for _ in range(min(count, free)):
            power = times(power, one_use(unit, 1), free, False)
            uses |= power
        table = times(table, uses, free, True)
    rows = [row for (places, length), row in table.items() if places == free and length in lengths]
    return sum(lines for lines, _ in rows), sum(size for _, size in rows)


def check_random_job(chance: random.Random) -> bool:
    """False if the job that was drawn is too small to be of use."""
    names = (f"{chance.choice('aé語') * chance.randrange(2)}{i:x}" for i in itertools.count())
    kinds = [tuple(itertools.islice(names, chance.choice([1, 1, 1, 2, 3]))) for _ in range(chance.randint(20, 50))]
    units = [kind for kind in kinds for _ in range(chance.choice([1, 1, 1, 2, 4]))]
    take, repeat = chance.randint(15, 18), chance.random() < 0.25
    stock = Counter({kind: take for kind in kinds} if repeat else units)
    required, last = set(chance.sample(kinds, chance.randrange(3))), chance.choice(kinds)
    least = chance.randint(2 * take, 3 * take)
    lengths = range(least, least + chance.randint(1, 8)) if chance.random() < 0.7 else range(999)
    job = [f"-k{take}", f"--min-length={lengths[0]}", f"--max-length={lengths[-1]}", f"--place=-1:{last[0]}"]
    job += [f"--require={kind[-1]}" for kind in required] + ["--repeat"] * repeat
    stock[last] -= 1
    required.discard(last)
    lines, size = measure(stock, required, [last], take - 1, lengths)
    if lines < 2**64:
        return False

    def ask(*more: str) -> list[str]:
        return permgen([list(unit) for unit in units], *job, *more)

    def sizes(*more: str) -> tuple[int, int]:
        answer = json.loads(ask("-n", "--json", "--format=text", *more)[0])
        return int(answer["lines"]), int(answer["text_bytes"])

    assert ask("--count") == [str(lines)] and sizes() == (lines, size + lines), job

    # The lines that start with each of the first few spellings lead to the next one's first line.
    position = text_bytes = 0
    for spelling, kind in sorted((s.encode(), k) for k in kinds for s in k if stock[k])[:4]:
        shift = len(spelling.decode())
        rest = range(lengths.start - shift, lengths.stop - shift)
        more, more_size = measure(stock - Counter([kind]), required - {kind}, [last], take - 2, rest)
        for edge in {position, position + more - 1} if more else ():
            limits = f"--min-length={lengths[0] + take - 1}", f"--max-length={lengths[-1] + take - 1}"
            (line,) = ask(f"-s{edge}", "-l1", "--join= ", *limits)
            assert line.split()[0].encode() == spelling and ask(f"--rank={line}") == [str(edge)], job
        position += more
        text_bytes += more_size + more * (len(spelling) + 1)
    assert sizes(f"-l{position}") == (position, text_bytes), job

    # Anywhere else, a few lines are what their sizes say, and the shards add up.
    start = f"-s{chance.randrange(lines - 50)}"
    few = ask(start, "-l50")
    assert sizes(start, "-l50") == (50, sum(len(line.encode()) + 1 for line in few)), job
    assert all(len(line) in lengths for line in few), job
    assert sum(sizes(f"--shard={i}/3")[1] for i in (1, 2, 3)) == size + lines, job
    return True


chance = random.Random(1)
checked = 0
while checked < (2 if QUICK else 6):
    checked += check_random_job(chance)

# Numbers of thousands of digits, where a formula is known.
numbers = [[f"{i:04x}"] for i in range(2**16)]
total = math.perm(2**16, 1024)
assert permgen(numbers, "-k1024", "--count") == [str(total)]
assert permgen(numbers, "-k1024", f"-s{total - 1}") == ["".join(n for (n,) in numbers[:-1025:-1])]
letters = [[letter] for letter in "abcdefghijklmnopqrstuvwxyz"]
both = 26**1024 - 2 * 25**1024 + 24**1024
assert permgen(letters, "--repeat", "-k1024", "--require=a", "--require=b", "--count") == [str(both)]

for _ in range(5 if QUICK else 30):
    word = chance.choices("abcñ語", k=chance.randint(1, 6))
    take = chance.randint(1, len(word))
    done = subprocess.run(
        ["permgen", "-w", "".join(word), f"-k{take}", "--keep-order", "--keep-duplicates"],
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode().split() == list(map("".join, itertools.permutations(word, take))), word
