"""Compares a released permgen with a later one, by their build folders: compare.py OLD NEW.

Text, answers, exit statuses and modes must agree, but for what changes.py names, and the old one's
files must open."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import commands
from changes import CHANGES, Difference
from commands import Case
from cursors import Library
from programs import Outcome, Program, decoded, differences, folder_for, must_run, run

AGREED = "agreed"


@dataclass
class Pair:
    old: Program
    new: Program

    def verdict(self, case: Case, old: Outcome, new: Outcome, depth: int = 0) -> str | None:
        """AGREED, or the name of the change that explains a difference. A case may meet several."""
        if not differences(old, new):
            return AGREED

        def agree(on_old: Case, on_new: Case) -> bool:
            outcomes = self.old.outcome(on_old), self.new.outcome(on_new)
            return depth < len(CHANGES) and self.verdict(on_new, *outcomes, depth + 1) is not None

        seen = Difference(case, old, new, agree, self.old.outcome)
        return next((c.name for c in CHANGES if self.old.is_before(c.version) and c.explains(seen)), None)

    def agree(self, case: Case) -> str:
        old, new = self.old.outcome(case), self.new.outcome(case)
        verdict = self.verdict(case, old, new)
        assert verdict, f"{case!r:.1000}" + "".join(
            f"\n{key}:\n  old: {old.get(key)!r:.400}\n  new: {new.get(key)!r:.400}"
            for key in ["stderr", *differences(old, new)]
        )
        return f"exit {old['status'].decode()}" if verdict == AGREED else verdict

    def jobs_agree(self, chance: Random) -> str:
        return self.agree(commands.any_job(chance))

    def lists_agree(self, chance: Random) -> str:
        return self.agree(commands.saved_list(chance))

    def ruled_jobs_agree(self, chance: Random) -> str:
        return self.agree(commands.any_ruled_job(chance))

    def starts_agree(self, chance: Random) -> str:
        return self.agree(commands.joined_start(chance))

    def old_files(self, job: Case, *arguments: str) -> dict[str, bytes]:
        """None, if the old program refuses the job."""
        with folder_for(job) as folder:
            run(folder, self.old.path, "list", *job.arguments, *arguments)
            return {path.name: path.read_bytes() for path in sorted(folder.glob("*.zst"))}

    def slices_agree(self, chance: Random) -> str:
        """-d, of the old program's parts: all of them, or any."""
        job = commands.ruled_job(chance)
        parts = self.old_files(job, chance.choice(commands.SPLITS), "--chunk-size=2K", "-o", "{n}.zst")
        if not parts:
            return "no job"
        named = chance.choice([[*parts], chance.choices([*parts], k=3)])
        return self.agree(Case(b"", ["-d", "-q", *named, *commands.options(chance, commands.SLICE_OPTIONS)], parts))

    def verifications_agree(self, chance: Random) -> str:
        files = self.old_files(commands.plain_job(chance), "-o", "out.zst")
        return self.agree(Case(b"", ["--verify", "out.zst", *commands.options(chance, commands.VERIFY_OPTIONS)], files))

    @cached_property
    def libraries(self) -> tuple[Library, Library]:
        return Library(self.old), Library(self.new)

    def cursors_agree(self, chance: Random) -> str:
        job, seed = commands.ruled_job(chance), chance.getrandbits(32)
        old, new = (library.record(job, seed) for library in self.libraries)
        assert old == new, (job, old, new)
        return f"status {old[0]}"

    def shards_open(self, job: Case) -> str:
        """The old program's files verify, count as finished, and merge with the new one's."""
        whole = self.old_files(job, "-o", "whole.zst")
        if not whole:
            return "no job"
        job = replace(job, other_files=whole)
        command = ["list", *job.arguments]
        assert self.agree(replace(job, arguments=["--verify", "whole.zst"])) == "exit 0"
        if (verdict := self.agree(replace(job, arguments=[*command, "--resume", "-o", "whole.zst"]))) != "exit 0":
            return verdict
        with folder_for(job) as folder:
            for shard, program in enumerate((self.old, self.new, self.old), 1):
                must_run(folder, program.path, *command, f"--shard={shard}/3", "-o", "{n}.zst")
            must_run(folder, self.new.path, "--merge", "3.zst", "1.zst", "2.zst", "-o", "merged.zst")
            must_run(folder, self.new.path, "--verify", *(path.name for path in folder.glob("*.zst")))
            for output in (["whole.zst"], ["merged.zst"], ["{n}.zst", "--shard=3/3"]):
                said = must_run(folder, self.new.path, *command, "--resume", "-o", *output).stderr
                assert b"already complete" in said, (job, output, said)
            assert decoded(whole["whole.zst"]) == decoded((folder / "merged.zst").read_bytes()), job
        return "opened"

    def files_open(self, chance: Random) -> str:
        return self.shards_open(commands.plain_job(chance))

    def ruled_files_open(self, chance: Random) -> str:
        return self.shards_open(commands.ruled_job(chance))

    def splits_resume(self, chance: Random) -> str:
        """The new program makes a part that the old one's split lacks, and leaves the rest."""
        job, split = commands.ruled_job(chance), [chance.choice(commands.SPLITS), "-o", "{n}.zst"]
        parts = self.old_files(job, *split)
        if not parts:
            return "no job"
        del parts[chance.choice([*parts])]
        return self.agree(Case(job.data, ["list", *job.arguments, *split, "--resume"], parts))

    def unfinished_file_is_kept(self, chance: Random) -> str:
        """It resumes to the same bytes while the two have one version number, and is refused after."""
        job = ["-w", "abcdefghi", "--chunk-size=30K", f"--skip={chance.randrange(1000)}"]
        with folder_for(Case(b"", job)) as folder:
            whole = must_run(folder, self.old.path, *job, "--format=zstd").stdout
            run(folder, "prlimit", f"--fsize={len(whole) // 2}", self.old.path, *job, "-o", "out.zst")
            assert (folder / "out.zst.part").exists()
            done = run(folder, self.new.path, *job, "-o", "out.zst", "--resume")
            if self.old.version != self.new.version:
                assert b"another version" in done.stderr and (folder / "out.zst.part").exists()
                return "refused, and kept"
            assert (folder / "out.zst").read_bytes() == whole
        return "resumed"


def main() -> None:
    pair = Pair(Program(sys.argv[1]), Program(sys.argv[2]))
    rounds = 1000
    news = (Path(__file__).parents[2] / "NEWS").read_text(encoding="utf-8")
    assert not (unlisted := [change.name for change in CHANGES if change.name not in news]), unlisted

    # Each check, its number of rounds, and the first release that has its options.
    checks: list[tuple[Callable[[Random], str], int, str]] = [
        (pair.jobs_agree, rounds, "1.0.0"),
        (pair.lists_agree, rounds, "1.0.0"),
        (pair.verifications_agree, rounds // 20, "1.0.0"),
        (pair.files_open, rounds // 25, "1.0.0"),
        (pair.unfinished_file_is_kept, 3, "1.0.0"),
        (pair.ruled_jobs_agree, 2 * rounds, "1.1.0"),
        (pair.starts_agree, rounds // 20, "1.1.0"),
        (pair.slices_agree, rounds // 5, "1.1.0"),
        (pair.cursors_agree, rounds, "1.1.0"),
        (pair.ruled_files_open, rounds // 10, "1.1.0"),
        (pair.splits_resume, rounds // 10, "1.1.0"),
    ]
    unmet = {change.name for change in CHANGES if pair.old.is_before(change.version)}
    for check, count, version in checks:
        if pair.old.is_before(version):
            return
        outcomes = Counter(check(Random(seed)) for seed in range(count))
        print(f"{pair.old.version}: {check.__name__}: {dict(outcomes)}", flush=True)
        unmet -= outcomes.keys()
    assert not unmet, f"no case shows {unmet}"


if __name__ == "__main__":
    main()
