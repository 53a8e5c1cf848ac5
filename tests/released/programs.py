"""Runs a permgen in a folder of its own, and gathers all that its caller could rely on."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from commands import Case

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

Outcome = dict[str, bytes]


@contextmanager
def folder_for(case: Case) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, data in {"list": case.data, **case.other_files}.items():
            (folder / file).write_bytes(data)
        (folder / "list").chmod(case.list_mode)
        yield folder


def run(folder: Path, *command: str, stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, timeout=120, umask=0o022)


def must_run(folder: Path, *command: str) -> "subprocess.CompletedProcess[bytes]":
    done = run(folder, *command)
    assert done.returncode == 0, (command, done.stderr)
    return done


def decoded(data: bytes) -> bytes:
    if not data.startswith(ZSTD_MAGIC):
        return data
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True).stdout


class Program:
    def __init__(self, build: str) -> None:
        self.build = Path(build).resolve()
        self.path = str(self.build / "permgen")
        self.version = must_run(Path(), self.path, "--version").stdout.split()[1].decode()

    def is_before(self, version: str) -> bool:
        return [*map(int, self.version.split("."))] < [*map(int, version.split("."))]

    def outcome(self, case: Case) -> Outcome:
        """A zstd file's bytes, and so estimates of its size, are free to change. So is the wording
        of messages, but not whether a quiet run that succeeds has any."""
        with folder_for(case) as folder:
            done = run(folder, self.path, *case.arguments, stdin=case.data)
            outputs = {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "list"}
            modes = {f"mode of {name}": b"%o" % (folder / name).stat().st_mode for name in outputs}
        outputs["stdout"] = done.stdout
        estimate = rb"\n?estimated file size.*|\n?file size: .*|estimated_file_bytes.*"
        return {
            "status": b"%d" % done.returncode,
            "stderr": done.stderr,
            "is silent": b"%d" % (case.has("-q") and not done.returncode and not done.stderr),
            **modes,
            **{name: re.sub(estimate, b"", decoded(data)) for name, data in outputs.items()},
        }


def differences(old: Outcome, new: Outcome) -> set[str]:
    # How much of a cut list is read before that shows is not a promise.
    is_cut = b"cut short" in old["stderr"] and new["stdout"].startswith(old["stdout"])
    free = {"stderr", "stdout"} if is_cut else {"stderr"}
    return {key for key in (old.keys() | new.keys()) - free if old.get(key) != new.get(key)}
