"""Arrays on a GPU, which must have just what NumPy's do."""

import ast
import gc
import itertools
import os
import subprocess
import sys
import unittest
from pathlib import Path

import numpy
import permgen


def cases():
    for orders in (
        permgen.permutations(11),
        permgen.permutations(300, 3),
        permgen.permutations(70000, 2),
        permgen.combinations(200, 5),
        permgen.combinations(3000, 3),
        permgen.product(10, 300, 7, 256, 3),
        permgen.Job(["rex Rex", "2019 19", "!", "oak Oak", "a", "b", "c d e"], pool=True, tokens=True, max_length=15),
    ):
        yield orders[orders.count // 3 :][:3000000]
        yield orders.shuffled(seed=1)[:5000]
    for orders in *map(permgen.permutations, (13, 20, 21, 30, 52, 98, 120)), permgen.product(*[10] * 100):
        yield orders.shuffled(seed=2)[orders.count // 2 :][:5000]


class OnCard:
    def test_batches(self):
        for orders in cases():
            batches = list(orders.batches(1 + orders.count // 3, like=self.like))
            self.assertTrue(
                all(type(batch) is type(self.like) and batch.device == self.like.device for batch in batches)
            )
            got, wanted = numpy.concatenate([self.to_numpy(batch) for batch in batches]), orders.array()
            self.assertEqual(got.dtype, wanted.dtype)
            numpy.testing.assert_array_equal(got, wanted)

    def test_the_current_stream(self):
        """A fill on any other stream would be done before the slow work that clears the array."""
        orders = permgen.permutations(10)
        out = orders.array(like=self.like)
        with self.own_stream():
            self.clear_slowly(out)
            orders.fill(out)
            numpy.testing.assert_array_equal(self.to_numpy(out), orders.array())

    def test_wrong_arrays(self):
        orders = permgen.permutations(4)
        out = orders.array(like=self.like)
        for wrong in out[::2], out[:, :3], out.T, out.reshape(-1), out * 1.0, out[:4].T:
            self.assertRaises(ValueError, orders.shuffled(seed=1).fill, wrong)
        self.assertEqual(orders.fill(out[:0]), 0)
        numpy.testing.assert_array_equal(self.to_numpy(out), orders.array())

    def test_a_forked_child_goes_on_without_the_card(self):
        orders = permgen.permutations(6)
        wanted = self.to_numpy(orders.array(like=self.like))
        child = os.fork()
        if not child:
            is_right = (orders.array() == wanted).all()
            del orders
            gc.collect()
            os._exit(0 if is_right else 1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        numpy.testing.assert_array_equal(self.to_numpy(orders.array(like=self.like)), wanted)


class WithPyTorch(OnCard, unittest.TestCase):
    def setUp(self):
        import torch

        self.torch, self.like = torch, torch.empty(0, device="cuda")

    def to_numpy(self, array):
        return array.cpu().numpy()

    def own_stream(self):
        self.torch.cuda.synchronize()
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def clear_slowly(self, array):
        self.torch.cuda._sleep(10**9)
        array.zero_()

    def test_other_devices(self):
        orders = permgen.permutations(300, 2)
        numpy.testing.assert_array_equal(orders.array(like=self.torch.empty(0)).numpy(), orders.array())
        self.assertRaises(ValueError, orders.fill, self.torch.empty(5, 2, dtype=self.torch.uint16, device="meta"))

    def test_the_example(self):
        town = numpy.arange(11)
        x, y = town * 37 % 101, town * town % 103
        distance = abs(x[:, None] - x) + abs(y[:, None] - y)
        # A tour is as long from any start, so those from town 0 will do.
        tours = numpy.array([(0, *rest) for rest in itertools.permutations(range(1, 11))])
        lengths = distance[tours, numpy.roll(tours, 1, axis=1)].sum(axis=1)
        example = Path(__file__).parents[2] / "doc/examples/tours.py"
        length, tour = subprocess.check_output([sys.executable, example], text=True).split(" ", 1)
        self.assertEqual((int(length), ast.literal_eval(tour)), (lengths.min(), tours[lengths.argmin()].tolist()))


class WithCuPy(OnCard, unittest.TestCase):
    def setUp(self):
        import cupy

        self.cupy, self.like = cupy, cupy.empty(0)

    def to_numpy(self, array):
        return array.get()

    def own_stream(self):
        self.cupy.cuda.Device().synchronize()
        return self.cupy.cuda.Stream(non_blocking=True)

    def clear_slowly(self, array):
        other = self.cupy.empty(1 << 30, self.cupy.uint8)
        for _ in range(300):
            other.data.memset_async(0, other.nbytes)
        array.data.memset_async(0, array.nbytes)
