"""Draws seeded lists and command lines, sound and faulty, from the options of release 1.0.0."""

import subprocess
from random import Random

ALPHABETS = ["abcdefgh", "aab", "абвгдя", "abñé語🙂", "ab ,;"]

# Each is drawn with the chance before it, and then with one of its values.
INPUT_OPTIONS = [
    (0.08, "--bytes"),
    (0.15, "--tokens"),
    (0.08, "--separator=, --separator=a"),
    (0.10, "--verbatim"),
    (0.10, "--min-word-length=2 --min-word-length=5"),
    (0.10, "--max-word-length=4 --max-word-length=7"),
    (0.15, "--skip-anagrams"),
]
LINE_OPTIONS = [
    (0.40, "-k1 -k3 -k2-4 -k5- -k7"),
    (0.20, "--join= --join=- --join=→"),
    (0.15, "--keep-duplicates"),
    (0.12, "--starts-with=a --starts-with=ab --starts-with=б"),
]
SELECTION_OPTIONS = [
    (0.25, "-s0 -s7 -s1e3 -s1e30"),
    (0.25, "-l0 -l5 -l2e4"),
    (0.12, "--sample=0 --sample=9 --sample=2e3"),
]
ENCODING_OPTIONS = [
    (0.20, "--level=1 --level=5"),
    (0.15, "--no-check"),
    (0.40, "--chunk-size=300 --chunk-size=20K --chunk-size=1M"),
]
OTHER_OPTIONS = [
    (0.10, "--shard=1/1 --shard=2/3"),
    (0.08, "--single-frame"),
    (0.08, "--resume"),
    (0.08, "-f"),
    (0.05, "--no-space-check"),
    (0.12, "--format=text --format=zstd"),
    (0.20, "-T1 -T3"),
    (0.20, "--backend=cpu"),
    (0.12, "--memory=1M --memory=11M --memory=24M --memory=50M --memory=70M"),
    (0.10, "-q -v"),
    (0.06, "--seed=x --take=0 --level=23 --memory=1X --shard=3/2 --encoding=no --bytes=1 --limt=1"),
]
ACTIONS = [
    "", "", "--format=zstd", "-o out{n}.zst", "-o out{n}.zst", "-o out.txt", "-o out.gz", "--count",
    "--dry-run", "--dry-run --json", "-n -o out.txt", "--rank=ba", "--rank=cab",
]  # fmt: skip


def options(chance: Random, *tables: list[tuple[float, str]]) -> list[str]:
    rows = [row for table in tables for row in table]
    drawn = [chance.choice(values.split()) for odds, values in rows if chance.random() < odds]
    if any(option.startswith("--sample") for option in drawn):
        drawn.append(f"--seed={chance.getrandbits(64)}")
    if "--bytes" in drawn:  # eight characters can be 32 bytes, which have too many orders
        drawn.append("--max-word-length=8")
    return drawn


def words(chance: Random, longest: int = 8) -> str:
    alphabet = chance.choice(ALPHABETS)
    lengths = [chance.randint(0, longest) for _ in range(chance.randint(0, 6))]
    return "".join("".join(chance.choices(alphabet, k=length)) + "\n" for length in lengths)


def any_job(chance: Random) -> tuple[bytes, list[str]]:
    """A clean list, and any options with it."""
    tables = INPUT_OPTIONS, LINE_OPTIONS, SELECTION_OPTIONS, ENCODING_OPTIONS, OTHER_OPTIONS
    sources = chance.choice(9 * [["list"], ["-"], ["list", "-w", "cab"]] + [["-w", " "], ["missing"]])
    return words(chance).encode(), sources + options(chance, *tables) + chance.choice(ACTIONS).split()


def saved_list(chance: Random) -> tuple[bytes, list[str]]:
    """A list in some encoding, perhaps marked, damaged or compressed, and options to read it."""
    encoding = chance.choice(
        "utf-8 utf-16le utf-16be utf-32le utf-32be shift_jis cp1251 cp1258 iso-2022-jp utf-7".split()
    )
    text = "".join(words(chance, 4) for _ in range(4)).replace("\n", chance.choice(["\n", "\r\n", "\r"]))
    is_marked = chance.random() < 0.6
    data = bytearray(("\ufeff" * is_marked + text).encode(encoding, "ignore"))
    for _ in range(chance.choice([0, 0, 1, 2])):
        at = chance.randint(0, len(data))
        data[at : at + chance.randint(0, 2)] = chance.choice([b"\xd8\xd8", b"\xff", b"\x81", b"\0", b""])
    saved = bytes(data)
    if chance.random() < 0.25:
        cut = chance.randint(0, min(len(saved), 6))
        saved = b"".join(
            subprocess.run(["zstd", "-c"], input=part, capture_output=True, check=True).stdout
            for part in (saved[:cut], saved[cut:])
        )[: chance.choice([None, None, None, -3])]
    reading = [(0.5, f"--encoding={encoding}"), (0.6, "--skip-bad-lines"), (0.1, "--bytes --verbatim")]
    return saved, [chance.choice(["list", "-"]), "-k1-2", *options(chance, reading)]
