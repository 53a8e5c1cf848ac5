"""Compares a released permgen with a later one: compare.py OLD NEW [ROUNDS].

Text, answers and exit statuses must agree, and the old one's files must open. While the two have
one version number, zstd files must be identical too, and an unfinished file must resume."""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

import commands

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def run(folder: Path, *command: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, timeout=120)


def must_run(folder: Path, *command: str) -> "subprocess.CompletedProcess[bytes]":
    done = run(folder, *command)
    assert done.returncode == 0, (command, done.stderr)
    return done


def decoded(data: bytes) -> bytes:
    if not data.startswith(ZSTD_MAGIC):
        return data
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True).stdout


def without_timing_or_advice(messages: bytes) -> bytes:
    """The advice for a list that cannot be read is free to improve. Its place is not."""
    return re.sub(rb"[0-9.]+ s, .*B/s|(?<=not valid ).*|(?<=NUL byte).*", b"", messages)


@dataclass
class Pair:
    old: str
    new: str
    is_one_version: bool

    def outcome(self, program: str, data: bytes, arguments: list[str]) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "list").write_bytes(data)
            done = run(folder, program, *arguments, stdin=data)
            outputs = {path.name: path.read_bytes() for path in folder.iterdir()}
        outputs["stdout"] = done.stdout
        outputs["stderr"] = without_timing_or_advice(done.stderr)
        if not self.is_one_version:
            estimate = rb"\n?estimated file size.*|\n?file size: .*|estimated_file_bytes.*"
            outputs = {name: re.sub(estimate, b"", decoded(data)) for name, data in outputs.items()}
        return {"status": b"%d" % done.returncode, **outputs}

    def agree(self, data: bytes, arguments: list[str]) -> str:
        old, new = (self.outcome(program, data, arguments) for program in (self.old, self.new))
        if b"cut short" in old["stderr"] and new["stdout"].startswith(old["stdout"]):
            # How much of a cut list is read before that shows is not a promise.
            new |= {"stdout": old["stdout"], "stderr": old["stderr"]}
        for key in (old.keys() | new.keys()) - (set() if self.is_one_version else {"stderr"}):
            assert old.get(key) == new.get(key), (
                f"{key} differs for {arguments} on {data!r}:\n"
                f"old: {old.get(key)!r:.400}\nnew: {new.get(key)!r:.400}"
            )
        return f"exit {old['status'].decode()}"

    def jobs_agree(self, chance: Random) -> str:
        return self.agree(*commands.any_job(chance))

    def lists_agree(self, chance: Random) -> str:
        return self.agree(*commands.saved_list(chance))

    def files_open(self, chance: Random) -> str:
        """Shards of the old program verify, count as finished, and merge with one of the new's."""
        job = ["list", *commands.options(chance, commands.LINE_OPTIONS[:3], commands.ENCODING_OPTIONS)]
        job += commands.options(chance, commands.INPUT_OPTIONS[:2], commands.SELECTION_OPTIONS[:2])
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "list").write_text(commands.words(chance), encoding="utf-8")
            must_run(folder, self.old, *job, "-o", "whole.zst")
            for shard, program in enumerate((self.old, self.new, self.old), 1):
                must_run(folder, program, *job, f"--shard={shard}/3", "-o", "{n}.zst")
            must_run(folder, self.new, "--merge", "3.zst", "1.zst", "2.zst", "-o", "merged.zst")
            must_run(folder, self.new, "--verify", *(path.name for path in folder.glob("*.zst")))
            for output in (["whole.zst"], ["merged.zst"], ["{n}.zst", "--shard=3/3"]):
                said = must_run(folder, self.new, *job, "--resume", "-o", *output).stderr
                assert b"already complete" in said, (job, output, said)
            whole, merged = ((folder / f"{name}.zst").read_bytes() for name in ("whole", "merged"))
            assert decoded(whole) == decoded(merged), job
        return "opened"

    def unfinished_file_resumes(self, chance: Random) -> str:
        job = ["-w", "abcdefghi", "--chunk-size=30K", f"--skip={chance.randrange(1000)}"]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            whole = must_run(folder, self.old, *job, "--format=zstd").stdout
            run(folder, "prlimit", f"--fsize={len(whole) // 2}", self.old, *job, "-o", "out.zst")
            assert (folder / "out.zst.part").exists()
            done = run(folder, self.new, *job, "-o", "out.zst", "--resume")
            if not self.is_one_version:
                assert b"another version" in done.stderr and (folder / "out.zst.part").exists()
                return "refused, and kept"
            assert (folder / "out.zst").read_bytes() == whole
        return "resumed"


def main() -> None:
    old, new = (str(Path(program).resolve()) for program in sys.argv[1:3])
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 1000
    versions = {must_run(Path(), program, "--version").stdout.split()[1] for program in (old, new)}
    pair = Pair(old, new, len(versions) == 1)
    checks: list[tuple[Callable[[Random], str], int]] = [
        (pair.jobs_agree, rounds),
        (pair.lists_agree, rounds),
        (pair.files_open, rounds // 25),
        (pair.unfinished_file_resumes, 3),
    ]
    for check, count in checks:
        outcomes = Counter(check(Random(seed)) for seed in range(count))
        print(f"{check.__name__}: {dict(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
