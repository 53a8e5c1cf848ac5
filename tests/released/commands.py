"""Draws seeded lists and command lines, sound and faulty, from the options that a release has."""

import gzip
import subprocess
from dataclasses import dataclass, field
from random import Random

Table = list[tuple[float, str]]

ALPHABETS = ["abcdefgh", "aab", "абвгдя", "abñé語🙂", "ab ,;"]
PIECES = "a b ab é 19 rex Rex ! б 語".split()
ODD_PIECES = ["e\u0301", "$HEX[20]", "$HEX[6162]", "$HEX[6", "a\u00a0", '"a', "^1^a", " "]

# Each is drawn with the chance before it, and then with one of its values.
UNIT_OPTIONS = [
    (0.08, "--bytes"),
    (0.15, "--tokens"),
]
INPUT_OPTIONS = [
    *UNIT_OPTIONS,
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

# From 1.1.0 on, under the long names that the library takes too.
PIECE_OPTIONS = [
    (0.60, "--pool"),
    (0.60, "--tokens --tokens --separator=,"),
    (0.10, "--bytes"),
    (0.20, "--verbatim"),
    (0.08, "--comment=a --comment=#"),
    (0.05, "--max-word-length=2"),
]
RULE_OPTIONS = [
    (0.70, "--take=1 --take=2 --take=1-3 --take=2-4 --take=2-"),
    (0.25, "--join= --join=- --join=→"),
    (0.20, "--repeat"),
    (0.20, "--keep-order"),
    (0.04, "--keep-duplicates"),
    (0.20, "--prefix= --prefix=x --prefix=é"),
    (0.10, "--prefix=19"),
    (0.20, "--suffix= --suffix=! --suffix=語"),
    (0.10, "--suffix=1"),
    (0.20, "--require=a --require=é --require=rex"),
    (0.15, "--place=1:a --place=-1:é --place=2:b"),
    (0.20, "--min-length=3 --min-length=6"),
    (0.25, "--max-length=6 --max-length=9"),
]
ORDER_OPTIONS = [
    (0.25, "--shuffle"),
    (0.20, "--skip=1 --skip=7 --skip=300"),
    (0.10, "--limit-bytes=0 --limit-bytes=50 --limit-bytes=2K"),
]
SPLITS = ["--split-lines=900", "--split-bytes=9K"]
SLICE_OPTIONS = [
    (0.50, "-s1 -s7 -s1e3 -s1e30"),
    (0.50, "-l0 -l5 -l2e3"),
    (0.30, "--limit-bytes=9 --limit-bytes=3K"),
    (0.20, "-T1 -T3"),
    (0.20, "-oout.txt -oout.zst"),
    (0.05, "--level=3 --pool"),
]
VERIFY_OPTIONS = [(0.30, "-T1 -T3"), (0.30, "-k2 --level=3 --backend=cpu")]


@dataclass(frozen=True)
class Case:
    """A command, with a list that is both its standard input and the file "list"."""

    data: bytes
    arguments: list[str]
    other_files: dict[str, bytes] = field(default_factory=dict)
    list_mode: int = 0o644

    def has(self, *options: str) -> bool:
        return any(argument.split("=")[0] in options for argument in self.arguments)


def options(chance: Random, *tables: Table) -> list[str]:
    rows = [row for table in tables for row in table]
    drawn = [chance.choice(values.split()) for odds, values in rows if chance.random() < odds]
    if any(option.startswith(("--sample", "--shuffle")) for option in drawn):
        drawn.append(f"--seed={chance.getrandbits(64)}")
    if "--bytes" in drawn:  # eight characters can be 32 bytes, which have too many orders
        drawn.append("--max-word-length=8")
    return drawn


def words(chance: Random, longest: int = 8) -> str:
    alphabet = chance.choice(ALPHABETS)
    lengths = [chance.randint(0, longest) for _ in range(chance.randint(0, 6))]
    return "".join("".join(chance.choices(alphabet, k=length)) + "\n" for length in lengths)


def any_job(chance: Random) -> Case:
    """A clean list, and any of 1.0.0's options with it."""
    tables = INPUT_OPTIONS, LINE_OPTIONS, SELECTION_OPTIONS, ENCODING_OPTIONS, OTHER_OPTIONS
    sources = chance.choice(9 * [["list"], ["-"], ["list", "-w", "cab"]] + [["-w", " "], ["missing"]])
    return Case(words(chance).encode(), sources + options(chance, *tables) + chance.choice(ACTIONS).split())


def joined_start(chance: Random) -> Case:
    """A --starts-with that is one token of some words, and two of others."""
    lines = (" ".join(chance.sample(["a", "b", "a-b", "c"], 2)) + "\n" for _ in range(3))
    return Case("".join(lines).encode(), ["list", "--tokens", "--join=-", "--starts-with=a-b"])


def plain_job(chance: Random) -> Case:
    """A job of 1.0.0's that can be written in shards."""
    tables = LINE_OPTIONS[:3], ENCODING_OPTIONS, UNIT_OPTIONS, SELECTION_OPTIONS[:2]
    return Case(words(chance).encode(), options(chance, *tables))


def ruled_job(chance: Random, odd_pieces: float = 0) -> Case:
    """Pieces, and the rules of 1.1.0. Few lines share a spelling, which its pools refused."""
    drawn = options(chance, PIECE_OPTIONS, RULE_OPTIONS, ORDER_OPTIONS)
    pieces = [*PIECES, *(piece for piece in ODD_PIECES if chance.random() < odd_pieces)]
    if chance.random() < 2 * odd_pieces:
        pieces = [piece.replace("é", "e\u0301") for piece in pieces]
    chance.shuffle(pieces)
    between = "," if "--separator=," in drawn else " " if "--tokens" in drawn else ""
    lines = []
    while pieces:
        count = chance.choice([1, 1, 2, 3] if "--pool" in drawn else [2, 3, 4])
        lines += [between.join(pieces[:count]) + "\n"] * chance.choice([1, 1, 1, 2])
        del pieces[:count]
    return Case("".join(lines).encode(), [*drawn, "--limit=4000"])


def any_ruled_job(chance: Random) -> Case:
    job = ruled_job(chance, odd_pieces=chance.choice([0, 0, 0.2]))
    shared = b"a rex\n" if chance.random() < 0.03 else b""
    job = Case(job.data + shared, [*job.arguments, *options(chance, [(0.1, "--require=a"), (0.05, "--join=+")])])
    action = chance.choice([*ACTIONS[:-2], *(f"{split} -o out{{n}}.zst" for split in SPLITS), "-q", "-q"])
    if chance.random() < 0.1:
        rules = [option for option in job.arguments if not option.startswith(("--limit", "--skip"))]
        return Case(job.data, ["list", *rules, "--rank", chance.choice(["a b", "ab", "é", "aé", "19-a", "xa!"])])
    others = options(chance, [(0.1, "--shard=2/3 --sample=9"), (0.3, "-f"), (0.1, "-T3")])
    in_the_way = chance.choice(["", "", "out1.zst", "out9.zst"]).split()
    return Case(
        job.data,
        ["list", *job.arguments, *others, *action.split()],
        dict.fromkeys(in_the_way, b"old"),
        chance.choice([0o644, 0o644, 0o600, 0o640, 0o604]),
    )


def saved_list(chance: Random) -> Case:
    """A list in some encoding, perhaps marked, damaged or compressed, and options to read it."""
    encoding = chance.choice(
        "utf-8 utf-16le utf-16be utf-32le utf-32be shift_jis cp1251 cp1258 cp949 iso-2022-jp utf-7".split()
    )
    text = "".join(words(chance, 4) for _ in range(4)).replace("\n", chance.choice(["\n", "\r\n", "\r"]))
    is_marked = chance.random() < 0.6
    data = bytearray(("\ufeff" * is_marked + text).encode(encoding, "ignore"))
    for _ in range(chance.choice([0, 0, 1, 2])):
        at = chance.randint(0, len(data))
        damage = [b"\xa2\xe8\n"] if encoding == "cp949" else [b"\xd8\xd8", b"\xff", b"\x81", b"\0", b""]
        data[at : at + chance.randint(0, 2)] = chance.choice(damage)
    saved = bytes(data)
    if chance.random() < 0.25:
        cut = chance.randint(0, min(len(saved), 6))
        saved = b"".join(
            subprocess.run(["zstd", "-c"], input=part, capture_output=True, check=True).stdout
            for part in (saved[:cut], saved[cut:])
        )[: chance.choice([None, None, None, -3])]
    elif chance.random() < 0.05:
        saved = gzip.compress(saved, mtime=0)
    reading = [(0.5, f"--encoding={encoding}"), (0.6, "--skip-bad-lines"), (0.1, "--bytes --verbatim")]
    return Case(saved, [chance.choice(["list", "-"]), "-k1-2", *options(chance, reading)])
