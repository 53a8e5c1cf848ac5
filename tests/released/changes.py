"""The differences from earlier releases that are intended. NEWS has a line for each, by its name.

Where it can, a change rewrites the case to one that shows the rest of the outcome to be the same."""

import gzip
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace

from commands import Case
from programs import Outcome, decoded, differences


@dataclass
class Difference:
    case: Case
    old: Outcome
    new: Outcome
    agree: Callable[[Case, Case], bool]  # whether the old program on one is as the new on the other
    old_outcome: Callable[[Case], Outcome]

    def is_only_in(self, start: str) -> bool:
        return all(key.startswith(start) for key in differences(self.old, self.new))


@dataclass
class Change:
    name: str
    version: str  # the first that has it
    explains: Callable[[Difference], bool]


def has_pieces(case: Case) -> bool:
    return case.has("--pool", "--tokens", "--separator")


def in_nfc(case: Case) -> Case:
    return replace(case, data=unicodedata.normalize("NFC", case.data.decode(errors="replace")).encode())


def pieces_keep_their_bytes(seen: Difference) -> bool:
    normal = in_nfc(seen.case)
    is_affected = has_pieces(seen.case) and not seen.case.has("--verbatim", "--bytes") and normal != seen.case
    return is_affected and seen.agree(seen.case, normal)


def equivalents_match(seen: Difference) -> bool:
    normal, names_unit = in_nfc(seen.case), seen.case.has("--require", "--place", "--starts-with", "--rank")
    return names_unit and seen.case.has("--verbatim") and normal != seen.case and seen.agree(normal, normal)


def hexadecimal_is_read(seen: Difference) -> bool:
    broken = replace(seen.case, data=re.sub(rb"(\$HEX\[([0-9a-f]{2})+)\]", rb"\1)", seen.case.data))
    return not seen.case.has("--verbatim") and broken != seen.case and seen.agree(broken, broken)


def gzip_is_read(seen: Difference) -> bool:
    data = seen.case.data
    return data.startswith(b"\x1f\x8b") and seen.agree(replace(seen.case, data=gzip.decompress(data)), seen.case)


def bad_sequence_costs_one_line(seen: Difference) -> bool:
    plainly_bad = replace(seen.case, data=decoded(seen.case.data).replace(b"\xa2\xe8", b"\xff"))
    return "--encoding=cp949" in seen.case.arguments and seen.agree(plainly_bad, seen.case)


def pieces_get_notes(seen: Difference) -> bool:
    return has_pieces(seen.case) and seen.is_only_in("is silent") and b"list:" in seen.new["stderr"]


def incomplete_parts_get_a_note(seen: Difference) -> bool:
    return seen.case.has("-d") and seen.is_only_in("is silent") and b"as they are named" in seen.new["stderr"]


def left_over_parts_are_refused(seen: Difference) -> bool:
    cleared = replace(seen.case, other_files={})
    return b"would be left over" in seen.new["stderr"] and cleared != seen.case and seen.agree(cleared, cleared)


def group_stays_out(seen: Difference) -> bool:
    as_usual = replace(seen.case, list_mode=0o644)
    return seen.case.list_mode == 0o604 and b"100604" in seen.new.values() and seen.agree(as_usual, as_usual)


def bytes_are_in_the_identity(seen: Difference) -> bool:
    bears = seen.case.has("--min-length", "--max-length") or (
        has_pieces(seen.case) and seen.case.has("--require", "--place", "--starts-with")
    )
    return bears and seen.case.has("--bytes") and b"another --bytes" in seen.new["stderr"]


def verify_refuses_options(seen: Difference) -> bool:
    bare = replace(seen.case, arguments=seen.case.arguments[:2])
    is_refused = b"--verify cannot go with" in seen.new["stderr"] and seen.new["status"] == b"2"
    return is_refused and seen.agree(bare, bare)


def each_word_reads_its_start(seen: Difference) -> bool:
    alone = [replace(seen.case, data=line) for line in seen.case.data.splitlines()]
    is_affected = seen.case.has("--starts-with") and seen.case.has("--join") and len(alone) > 1
    return is_affected and seen.new["stdout"] == b"".join(seen.old_outcome(case)["stdout"] for case in alone)


def second_join_adds(seen: Difference) -> bool:
    joins = [argument for argument in seen.case.arguments if argument.startswith("--join=")]
    last_only = replace(seen.case, arguments=[a for a in seen.case.arguments if a not in joins[:-1]])
    return len(joins) > 1 and seen.agree(seen.case, last_only)


def repeated_require_adds(seen: Difference) -> bool:
    arguments = seen.case.arguments
    once = [a for i, a in enumerate(arguments) if not (a.startswith("--require=") and a in arguments[:i])]
    return once != arguments and seen.agree(seen.case, replace(seen.case, arguments=once))


def spellings_may_be_shared(seen: Difference) -> bool:
    return b"is also on" in seen.old["stderr"] and b"is also on" not in seen.new["stderr"]


CHANGES = [
    Change("Pieces keep their bytes", "1.2.0", pieces_keep_their_bytes),
    Change("A unit is found in either Unicode form", "1.2.0", equivalents_match),
    Change("$HEX[...] is read", "1.2.0", hexadecimal_is_read),
    Change("gzip lists are read", "1.2.0", gzip_is_read),
    Change("A bad sequence costs one line", "1.2.0", bad_sequence_costs_one_line),
    Change("Pieces that may be misread get a note", "1.2.0", pieces_get_notes),
    Change("-d notes parts that are missing, doubled or out of order", "1.2.0", incomplete_parts_get_a_note),
    Change("A split that would leave old parts is refused", "1.2.0", left_over_parts_are_refused),
    Change("A list's group stays shut out", "1.2.0", group_stays_out),
    Change("--bytes is part of a job's identity", "1.2.0", bytes_are_in_the_identity),
    Change("An option that has no bearing on the action is a usage error", "1.2.0", verify_refuses_options),
    Change("Each word has its own reading of a --starts-with", "1.2.0", each_word_reads_its_start),
    Change("A second --join adds lines", "1.2.0", second_join_adds),
    Change("A repeated --require asks for another use", "1.2.0", repeated_require_adds),
    Change("A spelling may be on several lines", "1.2.0", spellings_may_be_shared),
]
