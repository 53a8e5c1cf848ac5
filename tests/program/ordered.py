"""--in-order and --max-swaps against itertools, line for line, and past 64 bits against arithmetic."""

import itertools
import json
import math
import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

sys.set_int_max_str_digits(0)

QUICK = bool(os.environ.get("PERMGEN_QUICK_TESTS"))
Units = Sequence[Sequence[str]]


def permgen(units: Units, *arguments: str) -> list[str]:
    pool = "".join(" ".join(spellings) + "\n" for spellings in units)
    done = subprocess.run(
        ["permgen", "-q", "--pool", "--tokens", *arguments], input=pool.encode(), capture_output=True
    )
    assert done.returncode == 0, (arguments, done.stderr)
    return done.stdout.decode().split("\n")[:-1]


def sizes(units: Units, *arguments: str) -> tuple[int, int]:
    answer = json.loads(permgen(units, *arguments, "-n", "--json", "--format=text")[0])
    return int(answer["lines"]), int(answer["text_bytes"])


def joined(lines: Iterable[Iterable[str]], join: str = "") -> list[str]:
    return list(map(join.join, lines))


def alone(texts: Iterable[str]) -> Units:
    return [[text] for text in texts]


def by_swaps(count: int, most: int) -> list[tuple[int, ...]]:
    """By a search from the order given, which knows nothing of cycles."""
    found, latest = [tuple(range(count))], {tuple(range(count))}
    for _ in range(most):
        latest = {
            (*order[:a], order[b], *order[a + 1 : b], order[a], *order[b + 1 :])
            for order in latest
            for a, b in itertools.combinations(range(count), 2)
        } - set(found)
        found += sorted(latest)
    return found


chance = random.Random(1)
for _ in range(4 if QUICK else 25):
    word = chance.choices(["a", "b", "c", "ñ", "語", "to", "seventeen"], k=chance.randint(1, 14))
    take, swaps = chance.randint(1, min(len(word), 6)), chance.randrange(4)
    job = ["--in-order", f"-k{take}"]
    assert permgen(alone(word), *job) == joined(itertools.combinations(word, take)), word
    assert permgen(alone(word), *job, "--repeat") == joined(itertools.combinations_with_replacement(word, take)), word
    swapped = joined(([word[i] for i in order] for order in by_swaps(len(word), swaps)), "-")
    assert permgen(alone(word), f"--max-swaps={swaps}", "--join=-") == swapped, (word, swaps)
    places = [chance.sample("abcdefghijñ語", chance.randint(1, 9)) for _ in range(take)]
    assert permgen(places, "--in-order") == joined(itertools.product(*places)), places

# ---- Numbers of hundreds of digits, where a formula is known.

numbers = [f"{i:03x}" for i in range(2000)]
total = math.comb(2000, 300)
job = ["--in-order", "-k300", "--join= "]
assert sizes(alone(numbers), *job) == (total, 1200 * total)
assert permgen(alone(numbers), *job, "--repeat", "--count") == [str(math.comb(2299, 300))]
assert permgen(alone(numbers), *job, "--require=007", "--anywhere=007", "--count") == [str(300 * math.comb(1999, 299))]
chosen = sorted(chance.sample(range(2000), 300))
rank = total - 1 - sum(math.comb(1999 - unit, 300 - i) for i, unit in enumerate(chosen))
line = " ".join(numbers[unit] for unit in chosen)
assert permgen(alone(numbers), *job, f"-s{rank}", "-l1") == [line]
assert permgen(alone(numbers), *job, f"--rank={line}") == [str(rank)]

digits = str(chance.randrange(10**199, 10**200))
assert permgen(["0123456789"] * 200, "--in-order", f"-s{digits}", "-l1") == [digits]

stirling = [1]  # by swaps
for count in range(1, 300):
    stirling = [kept + count * swapped for kept, swapped in zip([*stirling, 0], [0, *stirling], strict=True)]
job = ["--max-swaps=40", "--join= "]
assert permgen(alone(numbers[:300]), *job, "--count") == [str(sum(stirling[:41]))]
assert permgen([(n, "x" + n) for n in numbers[:300]], *job, "--count") == [str(sum(stirling[:41]) << 300)]
line = " ".join([*numbers[:259], *numbers[260:300], numbers[259]])  # the first that takes 40
assert permgen(alone(numbers[:300]), *job, f"-s{sum(stirling[:40])}", "-l1") == [line]
assert permgen(alone(numbers[:300]), *job, f"--rank={line}") == [str(sum(stirling[:40]))]

# ---- A long chain with a limit on length, counted by the lengths of its units.

words = [f"{i:x}" + "z" * chance.randrange(9) for i in range(20_000 if QUICK else 100_000)]


def within(units: list[str], take: int, most: int) -> tuple[int, int]:
    """The lines, and their bytes without the line ends."""
    have = Counter(map(len, units))
    lines = size = 0
    for lengths in itertools.combinations_with_replacement(have, take):
        ways = math.prod(math.comb(have[length], uses) for length, uses in Counter(lengths).items())
        lines, size = (lines + ways, size + ways * sum(lengths)) if sum(lengths) <= most else (lines, size)
    return lines, size


job = ["--in-order", "-k4", "--max-length=30"]
lines, size = within(words, 4, 30)
assert sizes(alone(words), *job) == (lines, size + lines)
start = next(i for i in range(len(words) // 3, len(words)) if sum(map(len, words[i : i + 4])) <= 30)
rank = lines - within(words[start:], 4, 30)[0]
assert permgen(alone(words), *job, f"-s{rank}", "-l1") == ["".join(words[start : start + 4])]
assert permgen(alone(words), *job, f"--rank={' '.join(words[start : start + 4])}") == [str(rank)]
