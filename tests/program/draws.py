"""--shuffle and --sample against the draws as doc/positions.md spells them out, at any magnitude."""

import itertools
import math
import os
import subprocess

MASK = 2**64 - 1
GAMMA = 0x9E3779B97F4A7C15

QUICK = bool(os.environ.get("PERMGEN_QUICK_TESTS"))


def mix(z):
    z &= MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
    return z ^ z >> 31


def hashed(key, half, bits, wanted_bits):
    for shift in range(0, bits, 64):
        key = mix(key + (half >> shift & MASK))
    return key + sum(mix(key + j * GAMMA) << 64 * j for j in range(1, -(-wanted_bits // 64)))


def position(offset, total, seed):
    bits = max((total - 1).bit_length(), 12)
    low_bits, high_bits = bits // 2, bits - bits // 2
    keys = [mix(seed + r * GAMMA) for r in range(1, 9)]
    while True:
        high, low = divmod(offset, 2**low_bits)
        for first, second in zip(keys[::2], keys[1::2], strict=True):
            high = (high + hashed(first, low, low_bits, high_bits)) % 2**high_bits
            low = (low + hashed(second, high, high_bits, low_bits)) % 2**low_bits
        offset = high * 2**low_bits + low
        if offset < total:
            return offset


def sample(count, total, seed):
    outputs = (mix(seed + step * GAMMA) for step in itertools.count(1))
    chosen = set()
    for bound in range(total - count + 1, total + 1):
        drawn, bits = bound, bound.bit_length()
        while drawn >= bound:
            drawn = sum(next(outputs) << shift for shift in range(0, bits, 64)) % 2**bits
        chosen.add(bound - 1 if drawn in chosen else drawn)
    return sorted(chosen)


def permgen(*arguments):
    command = ["permgen", "-q", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def check(*job):
    total = int(permgen(*job, "--count")[0])
    for seed, first in (0, 0), (MASK, max(total - 4, 0)), (12345, total // 3):
        offsets = range(first, min(first + 4, total))
        wanted = [permgen(*job, "-s", position(i, total, seed), "-l", 1)[0] for i in offsets]
        assert permgen(*job, "--shuffle", "--seed", seed, "-s", first, "-l", 4) == wanted, (job, seed)


def check_sample(count, total, first, bits):
    """Each line is its own position, in binary."""
    lines = permgen("-w", "01", "--repeat", "-k", bits, "-s", first, "-l", total, "--sample", count, "--seed", count)
    assert [int(line, 2) - first for line in lines] == sample(count, total, count), (count, total, first, bits)


def tokens(count):
    return " ".join(f"t{i}" for i in range(count))


assert math.factorial(33) < 2**126 < math.factorial(34) < 2**128
for count in [3, 21, 35] if QUICK else [3, 7, 15, 16, 20, 21, 33, 34, 35, 57, 58, 200]:
    check("--tokens", "-w", tokens(count))
for take in [64, 129] if QUICK else [63, 64, 65, 126, 127, 128, 129, 256, 257]:
    check("-w", "01", "--repeat", "-k", take)
for word in "mississippi", "aabbccddeeffggh", "abcdefghijklmno" + "o", "a" * 30 + "bbbcccdé":
    check("-w", word)
    check("-w", word, "-k", "5-9", "--place=2:" + word[-1], "--join=-")
check("-w", "ab", "-w", "abcdefghijklmnopqrstuvwxyz", "-w", "zyxwvutsrqponmlkjihgfedcbé", "-k", "24-")
check("--pool", *(f"-w{'x' * (i % 5)}{i}" for i in range(60)), "-k", "9-12", "--min-length=40", "--max-length=44")

# The bound grows as a sample is drawn, and these take it past a power of two, or into another limb.
for total in 101, 2**40 + 50, 2**64 - 1, 2**64, 2**64 + 50, 3 * 2**100, 2**128 + 50:
    for bits, first in (total.bit_length(), 0), (127, 2**64 - 5), (200, 2**128 - 5):
        if first + total <= 2**bits:
            check_sample(100, total, first, bits)
