"""A hook for Hatchling, which builds libpermgen with the project's own Makefile, and puts it in the wheel."""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface  # type: ignore[import]


def run(directory: str | Path, *command: str | Path) -> None:
    """The command has said what went wrong, and a traceback would only hide that."""
    if subprocess.run(command, cwd=directory, env={"CFLAGS": "-O2", **os.environ}, check=False).returncode:
        raise SystemExit("permgen's library could not be built: the lines above say why")


class LibraryHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if version == "editable":
            raise SystemExit("permgen has no editable install: build it with make, and set PYTHONPATH=build/python")
        run(root, "sh", "bootstrap", "--prepare-library")
        self.build = tempfile.TemporaryDirectory()
        run(self.build.name, "sh", root / "configure", "--quiet", "--disable-static", "--without-fuse")
        run(self.build.name, "make", "-s", f"-j{len(os.sched_getaffinity(0))}", "libpermgen.la")
        library = Path(self.build.name, ".libs", "libpermgen.so").resolve()
        build_data["force_include"][str(library)] = "permgen/libpermgen.so"
        # It is loaded by ctypes, so it suits any Python on this platform.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False

    def finalize(self, _version: str, _build_data: dict[str, Any], _wheel: str) -> None:
        self.build.cleanup()
