"""The inputs. The quick form uses smaller ones, so its figures say nothing about the targets."""

import json
import os
import random
import re
import string
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Unavailable

LETTERS = string.ascii_lowercase


@dataclass
class Workload:
    name: str
    options: str  # the plain generator takes those of the workloads that meet the baseline
    arguments: str
    text_bytes: int
    estimate: int


def dictionary(name: str) -> list[str]:
    path = Path(os.environ.get("DICT_DIR", "/usr/share/dict")) / name
    if not path.exists():
        raise Unavailable(f"no {path}")
    return path.read_text(encoding="utf-8").splitlines()


def english(least: int, most: int) -> list[str]:
    return [w for w in dictionary("american-english") if re.fullmatch(f"[a-z]{{{least},{most}}}", w)]


def pieces(count: int) -> list[str]:
    words = english(3, 8)
    return words[:: len(words) // count][:count]


def prose(chance: random.Random, lines: int) -> list[str]:
    words = english(1, 9)
    return [" ".join(chance.choices(words, k=20))[:80].strip() for _ in range(lines)]


def random_words(count: int) -> str:
    letters = bytearray(random.Random(1).choices(LETTERS.encode(), k=5 * count))
    letters[4::5] = b"\n" * count
    return letters[:-1].decode()


def define(name: str, quick: bool) -> tuple[list[str], str]:
    """The list's lines, and the options."""
    every, fewer = (200, 3) if quick else (1, 0)
    match name:
        case "long":
            return [LETTERS[: 12 - fewer]], ""
        case "dict8":
            return english(2, 8)[::every], ""
        case "cyrillic":
            return [w for w in dictionary("ukrainian") if len(w) == 8][9 :: 10 * every], ""
        case "tokens":
            words = "one two three four five six seven eight nine ten eleven".split()
            return [" ".join(words[fewer:])], "--tokens"
        case "take":
            return [LETTERS], f"-k {4 if quick else 6}"
        case "tiny":
            return [random_words(10_000_000 // every)], ""
        case "huge":
            return [LETTERS[: 13 - fewer]], ""
        case "dict10":
            return english(2, 10)[::every], ""
        case "vast":
            return [LETTERS[:15]], f"--limit {'3e7' if quick else '3e11'}"
        case "phrase":
            return pieces(12), f"--pool --join=' ' -l {'1e5' if quick else '5e7'}"
        case "phrases":
            return pieces(12 - fewer), "--pool --join=' '"
        case "five":
            return pieces(40), f"--pool -k {3 if quick else 5}"
        case "three":
            return pieces(500), f"--pool -k {2 if quick else 3} --join=' '"
        case "some":
            return pieces(12), f"--pool -k 1-{8 - fewer} --join=' '"
        case "accent":
            return [LETTERS + "é"], f"-k {4 if quick else 6}"
        case "german":
            return [w for w in dictionary("ngerman") if len(w) == 9 and not w.isascii()][::every], "-k 6"
        case "six":
            chance = random.Random(6)
            return ["".join(chance.choices(LETTERS, k=6)) for _ in range(300_000 // every)], ""
        case "product":
            return [LETTERS], f"--repeat -k {4 if quick else 6}"
        case "policy":
            return pieces(40), f"--pool -k 1-{3 if quick else 8} --min-length=16 --max-length=32"
        case "chains":
            return pieces(500), f"--pool --repeat -k {2 if quick else 3}"
        case "two":
            return dictionary("american-english"), f"--pool -k 2 -l {'1e6' if quick else '2e8'}"
        case "prose":
            return prose(random.Random(7), 1000 // every), "-k 3"
        case "shuffled":
            return [LETTERS[:12]], f"--shuffle --seed=1 -l {'1e5' if quick else '4e7'}"
        case "spelled":
            lines = "rex Rex,tulip Tulip,blue Blue BLUE,heron Heron,2019 19,!,oak Oak,maple Maple,7 seven"
            return lines.split(",")[fewer:], "--pool --tokens -k 1-"
        case "cased":
            return [f"{w} {w.capitalize()}" for w in pieces(12)], f"--pool --tokens -k {4 if quick else 6}"
        case "combinations":
            return [(LETTERS + LETTERS.upper())[:40]], f"--in-order -k {4 if quick else 8}"
        case "mask":
            places = [LETTERS.upper(), *[LETTERS] * (2 if quick else 4), "0123456789"]
            return [" ".join(place) for place in places], "--pool --tokens --in-order"
        case "affixed":
            return [LETTERS[: 11 - fewer]], "--prefix=Rex --suffix=2019"
    raise KeyError(name)


def from_lines(bench: Bench, name: str, lines: list[str], options: str = "") -> Workload:
    (bench.scratch / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return from_arguments(bench, name, f"{name}.txt {options}", options)


def from_arguments(bench: Bench, name: str, arguments: str, options: str) -> Workload:
    sizes = json.loads(bench.output(f"permgen {arguments} --dry-run --json"))
    return Workload(
        name, options, arguments, int(sizes["text_bytes"]), int(sizes["estimated_file_bytes"])
    )


def pairs(bench: Bench) -> Workload:
    for name, count in ("left", 10000), ("right", 20000):
        (bench.scratch / name).write_text("\n".join(pieces(count // 20 if bench.quick else count)) + "\n")
    return from_arguments(bench, "pairs", "--in-order --one-of=left --one-of=right", "--in-order")


_made: dict[str, Workload] = {}


def workload(bench: Bench, name: str) -> Workload:
    if name not in _made:
        _made[name] = pairs(bench) if name == "pairs" else from_lines(bench, name, *define(name, bench.quick))
    return _made[name]
