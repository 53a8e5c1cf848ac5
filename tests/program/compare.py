"""Compares permgen with Python's libraries, and with the draw as doc/positions.md spells it out."""

import itertools
import json
import math
import os
import random
import subprocess
import unicodedata

from more_itertools import distinct_permutations, nth_permutation

QUICK = bool(os.environ.get("PERMGEN_QUICK_TESTS"))


def permgen(*arguments: str, stdin: str = "") -> list[str]:
    done = subprocess.run(["permgen", "-q", *arguments], input=stdin.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().split("\n")[:-1]


def draw(count: int, total: int, state: int) -> list[int]:
    def output() -> int:
        nonlocal state
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    chosen: set[int] = set()
    for bound in range(total - count + 1, total + 1):
        value, bits = bound, bound.bit_length()
        while value >= bound:
            value = sum(output() << shift for shift in range(0, bits, 64)) % 2**bits
        chosen.add(bound - 1 if value in chosen else value)
    return sorted(chosen)


def count_with_repeats(counts: list[int], take: int) -> int:
    ways = [1] + [0] * take
    for count in counts:
        ways = [
            sum(math.comb(j, i) * ways[j - i] for i in range(min(count, j) + 1))
            for j in range(take + 1)
        ]
    return ways[take]


chance = random.Random(1)
for _ in range(8 if QUICK else 40):
    word = "".join(chance.choices("abcñ語", k=chance.randint(1, 7)))
    take = chance.randint(1, len(word))
    distinct = sorted(map("".join, distinct_permutations(word, take)))
    assert permgen("-w", word, f"-k{take}") == distinct, (word, take)
    kept = list(map("".join, itertools.permutations(sorted(word), take)))
    assert permgen("-w", word, f"-k{take}", "--keep-duplicates") == kept, (word, take)

for length, count in {3: 5, 5: 100, 7: 5000, 8: 9000, 20: 9, 21: 9, 33: 40, 34: 40, 60: 9}.items():
    word = "".join(chr(0x30 + i) for i in range(length))
    seed = chance.getrandbits(64)
    positions = draw(count, math.factorial(length), seed)
    lines = ["".join(nth_permutation(word, length, p)) for p in positions]
    assert permgen("-w", word, f"--sample={count}", f"--seed={seed}") == lines, length

# A jump finds its line by other means than a sample does. All of these have over 2^128 lines.
pool = "".join(f"w{i}\n" for i in range(1500))
for stdin, *options in (
    ("a" * 30 + "b" * 25 + "ccccddeefghijklmnñ", "--place=3:b", "--join=-"),
    ("mississippi" * 8, "-k80", "--starts-with=sip"),
    ("abcdeñ", "--repeat", "-k60", "--place=-2:ñ", "--suffix=!", "--suffix=?"),
    (pool, "--pool", "-k15", "--place=14:w700", "--require=w3"),
):
    (total,) = permgen(*options, "--count", stdin=stdin)
    assert int(total) > 2**128, options
    count = 5 if QUICK else 40
    positions = draw(count, int(total), 5)
    lines = [permgen(*options, f"--skip={p}", "--limit=1", stdin=stdin)[0] for p in positions]
    assert permgen(*options, f"--sample={count}", "--seed=5", stdin=stdin) == lines, options


def bytes_before(counts: dict[str, int], take: int, rank: int) -> int:
    """Goes down to the line at `rank`, and adds up the subtrees that it passes."""

    def lines(stock: dict[str, int], length: int) -> int:
        return count_with_repeats(list(stock.values()), length)

    def children(stock: dict[str, int]) -> list[tuple[int, dict[str, int]]]:
        return [(len(u.encode()), {**stock, u: stock[u] - 1}) for u in sorted(stock) if stock[u]]

    size, path_bytes = rank, 0  # a newline each
    for left in reversed(range(take)):
        for width, rest in children(counts):
            if rank < lines(rest, left):
                counts, path_bytes = rest, path_bytes + width
                break
            rank -= lines(rest, left)
            size += lines(rest, left) * (path_bytes + width)
            size += left and left * sum(w * lines(r, left - 1) for w, r in children(rest))
        if not rank:
            break
    return size


# Counts and sizes past 64 bits, with repeats, a take, and units of unequal width.
counts = {"a": 30, "b": 1, "é": 12, "語": 12, "z": 5}
word = "".join(unit * count for unit, count in counts.items())
ends = [count_with_repeats(list(counts.values()), 45) * i // 3 for i in range(4)]
assert ends[1] > 2**64
for i in 1, 2, 3:
    shard = json.loads(permgen("-w", word, "-k45", f"--shard={i}/3", "-n", "--json", "--format=text")[0])
    first, end = ends[i - 1 : i + 1]
    assert int(shard["lines"]) == end - first
    assert int(shard["text_bytes"]) == bytes_before(counts, 45, end) - bytes_before(counts, 45, first)

# A token keeps its bytes and is found in any form, and a word's characters come out in NFC.
marks = "\u0301\u0323\u0308\u1100\u1161\u11a7\u11a8\uac00\u212b\u0344\u0958aeé"
words = ["x" + "".join(chance.choices(marks, k=5)) for _ in range(3000)]
assert permgen("--tokens", stdin="\n".join(words)) == words
for word in words[: 8 if QUICK else 40]:
    form = chance.choice(["NFC", "NFD"])
    assert permgen("--tokens", "-w", word, "--rank", unicodedata.normalize(form, word)) == ["0"], word
characters = permgen("-k1", "--keep-order", "--keep-duplicates", stdin="\n".join(words))
assert "".join(characters) == "".join(unicodedata.normalize("NFC", word) for word in words)
