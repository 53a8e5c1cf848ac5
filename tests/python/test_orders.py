"""permutations(), combinations() and product()."""

import itertools
import math
import pickle
import random
import subprocess
import sys
import unittest
from pathlib import Path

import numpy
import permgen


def small_cases():
    for n, k in itertools.product(range(7), range(8)):
        yield permgen.permutations(n, k), itertools.permutations(range(n), k), k
        yield permgen.combinations(n, k), itertools.combinations(range(n), k), k
    for n in 0, 1, 7:
        yield permgen.permutations(n), itertools.permutations(range(n)), n
    for sizes in (), (0,), (1,), (3, 0, 2), (1, 1, 1), (2, 3), (3, 2), (11, 12, 2), (2,) * 12:
        yield permgen.product(*sizes), itertools.product(*map(range, sizes)), len(sizes)


class BesideItertools(unittest.TestCase):
    def test_small(self):
        for orders, theirs, columns in small_cases():
            wanted = list(theirs)
            self.assertEqual((orders.count, len(orders), bool(orders)), (len(wanted), len(wanted), bool(wanted)))
            self.assertEqual(list(orders), wanted)
            self.assertEqual(orders.array().shape, (len(wanted), columns))
            self.assertEqual(sorted(orders.shuffled(seed=1)), wanted)
            for position in range(0, len(wanted), 1 + len(wanted) // 3):
                self.assertEqual((orders[position], orders.index(wanted[position])), (wanted[position], position))

    def test_large_and_wide(self):
        for orders, theirs, dtype in [
            (permgen.permutations(9), itertools.permutations(range(9)), numpy.uint8),
            (permgen.permutations(256, 3), itertools.permutations(range(256), 3), numpy.uint8),
            (permgen.permutations(257, 2), itertools.permutations(range(257), 2), numpy.uint16),
            (permgen.permutations(70000, 2), itertools.permutations(range(70000), 2), numpy.uint32),
            (permgen.combinations(200, 4), itertools.combinations(range(200), 4), numpy.uint8),
            (permgen.combinations(40, 36), itertools.combinations(range(40), 36), numpy.uint8),
            (permgen.combinations(3000, 3), itertools.combinations(range(3000), 3), numpy.uint16),
            (permgen.product(256, 256, 3), itertools.product(range(256), range(256), range(3)), numpy.uint8),
            (permgen.product(3, 65537), itertools.product(range(3), range(65537)), numpy.uint32),
        ]:
            rows = orders[:150000].array()
            self.assertEqual(rows.dtype, dtype)
            numpy.testing.assert_array_equal(rows, list(itertools.islice(theirs, 150000)))

    def test_counts(self):
        self.assertEqual(permgen.permutations(1024).count, math.factorial(1024))
        self.assertEqual(permgen.combinations(100000, 50).count, math.comb(100000, 50))
        self.assertEqual(permgen.product(*[1000] * 1000).count, 1000**1000)

    def test_more_digits_than_int_takes(self):
        orders = permgen.permutations(10000, 1024)
        self.assertTrue(orders.count == math.perm(10000, 1024))
        self.assertEqual(orders[-1], tuple(range(9999, 9999 - 1024, -1)))

    def test_bad_sizes(self):
        for call in (
            lambda: permgen.permutations(-1),
            lambda: permgen.combinations(3, -1),
            lambda: permgen.product(2, -2),
            lambda: permgen.permutations(1025),
            lambda: permgen.permutations(10**12, 2),
        ):
            self.assertRaises(ValueError, call)
        self.assertRaises(TypeError, permgen.permutations, 2.5)


class BesideMoreItertools(unittest.TestCase):
    def test_far_positions(self):
        import more_itertools as more

        draw = random.Random(1)
        sizes = [draw.randint(1, 300) for _ in range(40)]
        for orders, nth in [
            (permgen.permutations(52), lambda i: more.nth_permutation(range(52), 52, i)),
            (permgen.permutations(5000, 30), lambda i: more.nth_permutation(range(5000), 30, i)),
            (permgen.combinations(300, 40), lambda i: more.nth_combination(range(300), 40, i)),
            (permgen.product(*sizes), lambda i: more.nth_product(i, *map(range, sizes))),
        ]:
            for position in [draw.randrange(orders.count - 9) for _ in range(10)]:
                self.assertEqual(list(orders[position : position + 9]), [nth(position + i) for i in range(9)])
                self.assertEqual(orders.index(nth(position)), position)


class AsSequences(unittest.TestCase):
    orders = permgen.permutations(5)
    wanted = list(itertools.permutations(range(5)))

    def test_slices(self):
        ends = None, -200, -7, 0, 3, 119, 10**30
        for first, end in itertools.product(ends, ends):
            part, wanted = self.orders[first:end], self.wanted[first:end]
            self.assertEqual((part.count, list(part), list(part[2:-1])), (len(wanted), wanted, wanted[2:-1]))
        self.assertEqual((self.orders[-1], self.orders[7:][numpy.int64(2)]), (self.wanted[-1], self.wanted[9]))
        self.assertRaises(IndexError, lambda: self.orders[120])
        self.assertRaises(IndexError, lambda: self.orders[3:5][-3])
        self.assertRaises(ValueError, lambda: self.orders[::2])

    def test_index(self):
        self.assertEqual(self.orders[10:20].index(self.wanted[12]), 2)
        self.assertIn((4, 3, 2, 1, 0), self.orders)
        for absent in (0, 0, 1, 2, 3), (0, 1), (0, 1, 2, 3, 5), (0, 1, 2, 3, -4):
            self.assertNotIn(absent, self.orders)
            self.assertRaises(ValueError, self.orders.index, absent)
        self.assertNotIn(self.wanted[3], self.orders[10:20])
        self.assertNotIn(5, self.orders)
        self.assertNotIn((1, 0), permgen.combinations(3, 2))

    def test_batches_are_new_arrays(self):
        batches = list(self.orders[3:].batches(50))
        self.assertEqual([len(batch) for batch in batches], [50, 50, 17])
        numpy.testing.assert_array_equal(numpy.concatenate(batches), self.wanted[3:])
        self.assertTrue(all(batch.flags.owndata for batch in batches))
        self.assertRaises(ValueError, self.orders.batches, 0)
        self.assertRaises(ValueError, self.orders.array, like=[])

    def test_a_shuffle_is_the_programs(self):
        for n in 5, 13, 30, 52:
            words = " ".join(map(str, range(n)))
            command = ["permgen", "--tokens", "--keep-order", "-w", words, "--shuffle", "--seed=7", "-s5", "-l99"]
            theirs = numpy.loadtxt(subprocess.check_output(command).splitlines())
            numpy.testing.assert_array_equal(permgen.permutations(n).shuffled(seed=7)[5:104].array(), theirs)

    def test_a_shuffle_with_no_seed_keeps_its_order(self):
        shuffled = self.orders.shuffled()
        self.assertEqual(list(pickle.loads(pickle.dumps(shuffled[5:]))), list(shuffled)[5:])
        self.assertNotEqual(list(shuffled), list(self.orders.shuffled()))

    def test_what_a_shuffle_refuses(self):
        self.assertRaisesRegex(ValueError, "shuffle first", self.orders[1:].shuffled)
        self.assertRaisesRegex(ValueError, "seed", self.orders.shuffled, seed=-1)
        self.assertRaisesRegex(ValueError, "not for a shuffle", self.orders.shuffled(1).index, self.wanted[0])

    def test_shuffles_of_long_rows(self):
        """A job of bits with as many lines has the same draw, and its rows are the positions."""
        for orders, bits in (permgen.product(*[2, 4, 1] * 300), 900), (permgen.product(4, 1, 8), 5):
            positions = permgen.Job("01", repeat=True, take=bits).shuffled(seed=1)[:30]
            self.assertEqual(list(orders.shuffled(seed=1)[:30]), [orders[int(bits, 2)] for bits in positions])

    def test_write(self):
        permgen.product(2, 11)[10:12].write("rows.txt")
        self.assertRaisesRegex(OSError, "replace", self.orders.write, "rows.txt")
        self.assertEqual(Path("rows.txt").read_text(), "0 10\n1 0\n")
        self.orders[:1].write("rows.txt", force=True)
        self.assertEqual(Path("rows.txt").read_text(), "0 1 2 3 4\n")
        self.assertRaises(ValueError, permgen.product().write, "none.txt")

    def test_only_numpy_is_imported(self):
        code = "import permgen, sys; permgen.product(2).array(); assert not {'torch', 'cupy'} & {*sys.modules}"
        subprocess.run([sys.executable, "-c", code], check=True)


class OnACard:
    def __init__(self, **changes):
        self.shape = changes.get("shape", (4, 3))
        self.__cuda_array_interface__ = {"shape": self.shape, "typestr": "|u1", "data": (8, False), **changes}


class Filling(unittest.TestCase):
    orders = permgen.permutations(300, 3)

    def test_any_start_and_type(self):
        wanted = numpy.array(list(itertools.permutations(range(8))))
        orders, draw = permgen.permutations(8), random.Random(2)
        for _ in range(100):
            start, rows = draw.randrange(len(wanted) + 9), draw.choice([0, 1, 77, 9000])
            memory = numpy.full((rows + 2, 8), 99, draw.choice([numpy.uint8, numpy.uint16, numpy.uint32]))
            written = orders.fill(memory[1:-1], start=start)
            self.assertEqual(written, len(wanted[start : start + rows]))
            numpy.testing.assert_array_equal(memory[1 : 1 + written], wanted[start : start + rows])
            self.assertTrue((memory[0] == 99).all() and (memory[1 + written :] == 99).all())

    def test_wrong_arrays_are_left_as_they_were(self):
        def full(shape, dtype=numpy.uint16):
            return numpy.full(shape, 77, dtype)

        read_only = full((4, 3))
        read_only.flags.writeable = False
        for out, cause in [
            (full(12), "two dimensions"),
            (full((4, 2)), "3 columns"),
            (full((4, 3), numpy.uint8), "299, which does not fit"),
            (full((4, 3), numpy.int32), "uint32"),
            (full((4, 3), numpy.uint64), "uint32"),
            (full((4, 3), numpy.float16), "uint32"),
            (full((4, 3), ">u2"), "uint32"),
            (full((3, 4)).T, "contiguous"),
            (full((8, 3))[::2], "contiguous"),
            (read_only, "read-only"),
            ([[77] * 3], "must be an array"),
        ]:
            self.assertRaisesRegex(ValueError, cause, self.orders.fill, out)
            self.assertTrue((numpy.asarray(out) == 77).all())
        self.assertRaisesRegex(ValueError, "negative", self.orders.fill, full((4, 3)), start=-1)

    def test_wrong_arrays_on_a_card(self):
        for out, cause in [
            (OnACard(shape=(4, 2)), "3 columns"),
            (OnACard(typestr="<i8"), "uint32"),
            (OnACard(strides=(1, 4)), "contiguous"),
            (OnACard(data=(8, True)), "read-only"),
        ]:
            self.assertRaisesRegex(ValueError, cause, self.orders.fill, out)
