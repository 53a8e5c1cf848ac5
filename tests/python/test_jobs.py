"""Job."""

import pickle
import re
import subprocess
import unittest
import warnings
from pathlib import Path

import numpy
import permgen

PIECES = ["rex Rex", "2019 19", "!", "é"]
POOL = {"words": PIECES, "pool": True, "tokens": True}


def program(*arguments):
    return subprocess.check_output(["permgen", "-q", *arguments]).decode(errors="surrogateescape").split("\n")[:-1]


def pool(*arguments):
    return program("--pool", "--tokens", *(f"--word={piece}" for piece in PIECES), *arguments)


class BesideTheProgram(unittest.TestCase):
    def test_options(self):
        Path("colours").write_text("red\ngold\n")
        for job, wanted in [
            (permgen.Job("banana"), program("-w", "banana")),
            (permgen.Job(["ab", "cde"], Path("colours")), program("-w", "ab", "-w", "cde", "colours")),
            (permgen.Job("x", one_of="colours", in_order=True), ["xred", "xgold"]),
            (permgen.Job(**POOL, take="2-", require=["rex"]), pool("-k2-", "--require=rex")),
            (
                permgen.Job(**POOL, join=["", "-"], suffix=(1, "")),
                pool("--join=", "--join=-", "--suffix=1", "--suffix="),
            ),
            (permgen.Job(**POOL, max_length=9, cases=False, take=None), pool("--max-length=9")),
            (permgen.Job(**POOL, sample=9, seed=3, skip=numpy.int64(4)), pool("--sample=9", "--seed=3", "-s4")),
            (permgen.Job(**POOL).shuffled(seed=5), pool("--shuffle", "--seed=5")),
            (permgen.Job(b"a\xff", bytes=True), ["a\udcff", "\udcffa"]),
            (permgen.Job("a\u2028\x0c", verbatim=True), program("--verbatim", "-w", "a\u2028\x0c")),
            (permgen.Job("abcdefgh", prefix="p" * 250), program("-w", "abcdefgh", "--prefix=" + "p" * 250)),
        ]:
            self.assertEqual(
                (job.count, list(job), job[1], list(job[1:-1])), (len(wanted), wanted, wanted[1], wanted[1:-1])
            )

    def test_index(self):
        job = permgen.Job(**POOL, take="2-")
        self.assertEqual(job.index("Rex19!"), pool("-k2-").index("Rex19!"))
        for absent in "RexRex", "Rex 19", " Rex19", "x" * 5000, "\udcff", "\ud800", "a\0", "", 5:
            self.assertNotIn(absent, job)
        job = permgen.Job("ab", take="1-2", prefix=["a", ""])
        self.assertEqual([job.index(line) for line in job], [list(job).index(line) for line in job])

    def test_a_pickled_slice_of_a_list_that_has_shrunk(self):
        Path("list").write_text("abc")
        kept = pickle.dumps(permgen.Job(files="list")[1:6])
        Path("list").write_text("ab")
        self.assertEqual((list(pickle.loads(kept)), pickle.loads(kept).array().tolist()), (["ba"], [[1, 0]]))

    def test_rows_spell_the_lines(self):
        job = permgen.Job(**POOL, take=3, join="-", prefix="<", max_length=11, require="rex")
        self.assertEqual(job.units, ["!", "19", "2019", "Rex", "rex", "é"])
        self.assertEqual(["<" + "-".join(job.units[n] for n in row) for row in job.array()], list(job))
        self.assertEqual(permgen.Job("banana")[:2].array().tolist(), [[0, 0, 0, 1, 2, 2], [0, 0, 0, 2, 1, 2]])

    def test_rows_of_long_units_under_a_tight_limit(self):
        words = [letter * (20 + i % 9) for i, letter in enumerate("abcdefghijklmnopqrstuvwx")]
        job = permgen.Job(words, pool=True, take=4, min_length=97, max_length=97)
        self.assertEqual(["".join(words[n] for n in row) for row in job.array().tolist()], list(job))

    def test_write(self):
        job = permgen.Job(**POOL, force=True)
        for lines in job, job[5:17], job[3:3], job.shuffled()[5:]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore" if not lines else "error")
                lines.write(Path("out.zst"))
            self.assertEqual(program("-d", "out.zst"), list(lines))

    def test_a_drawn_seed_is_kept(self):
        job = permgen.Job("abcdef", sample=20)
        self.assertEqual(list(pickle.loads(pickle.dumps(job))), list(job))
        seed = re.search(r"seed=(\d+)", repr(job))[1]
        self.assertEqual(list(permgen.Job("abcdef", sample=20, seed=seed)), list(job))


class Failures(unittest.TestCase):
    def test_bad_usage(self):
        for options, cause in [
            ({"nonesuch": 1}, "unknown option 'nonesuch'"),
            ({"take": "x"}, "--take"),
            ({"take": (2, 3)}, "must be text"),
            ({"limit": 1.5}, "must be text"),
            ({"pool": "yes"}, "takes no value"),
            ({"prefix": "a\0b"}, "NUL"),
            ({"in_order": True, "place": "1:a"}, "cannot go with"),
            ({"shuffle": True, "shard": "1/2"}, "needs --seed"),
        ]:
            self.assertRaisesRegex(ValueError, cause, lambda options=options: permgen.Job("ab", **options).count)
        self.assertRaisesRegex(ValueError, "one line", permgen.Job, "a\nb")
        self.assertRaisesRegex(ValueError, "has skip", permgen.Job("abc", skip=1)[1:].write, "never.txt")

    def test_bad_input(self):
        Path("bad").write_bytes(b"ab\n\xff\n")
        self.assertRaisesRegex(ValueError, "bad:2: not valid UTF-8", list, permgen.Job(files="bad"))

    def test_rows_need_one_word_and_one_take(self):
        self.assertRaisesRegex(ValueError, "one word", permgen.Job(["ab", "cd"]).array)
        self.assertRaisesRegex(ValueError, "one word", lambda: permgen.Job(["ab", "cd"]).units)
        self.assertRaisesRegex(ValueError, "one K", permgen.Job("abc", take="1-2").array)

    def test_the_system(self):
        self.assertRaisesRegex(OSError, "absent: .*No such file", list, permgen.Job(files="absent"))
        self.assertRaisesRegex(OSError, "No such file", permgen.Job("ab").write, "absent/out.zst")

    def test_notes_name_the_callers_line(self):
        with self.assertWarnsRegex(permgen.Note, "no lines") as caught:
            self.assertEqual(permgen.Job("ab", take=3).array().shape, (0, 0))
        self.assertEqual(caught.filename, __file__)

    def test_a_search_gives_the_notes_on_its_lists(self):
        with self.assertWarnsRegex(permgen.Note, "left out 1 word shorter"):
            self.assertNotIn("ba", permgen.Job(["ab", "xyz"], take=3))
