"""Nothing that Python does to a job may crash it, or give a wrong line."""

import gc
import itertools
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import permgen

WANTED = numpy.array(list(itertools.permutations(range(8))))
ENDLESS = "abcdefghijklmnopqrstuvwxyz"


def reads_right(orders, start):
    return (orders[start : start + 3000].array() == WANTED[start : start + 3000]).all()


class Sharing(unittest.TestCase):
    def test_threads(self):
        orders, job = permgen.permutations(8), permgen.Job("01234567")

        def read(start):
            return reads_right(orders, start) and reads_right(job, start) and job.index(job[start]) == start

        with ThreadPoolExecutor(8) as threads:
            self.assertTrue(all(threads.map(read, range(0, 40000, 97))))

    def test_iterators_outlive_their_job_and_take_turns(self):
        job = permgen.Job("01234567")
        first, second, batches = iter(job), iter(job[100:]), job.batches(10)
        del job
        gc.collect()
        for position in range(2000):
            self.assertEqual(list(map(int, next(first))), WANTED[position].tolist())
            self.assertEqual(list(map(int, next(second))), WANTED[position + 100].tolist())
        numpy.testing.assert_array_equal(next(batches), WANTED[:10])

    def test_processes_share_out_slices(self):
        shuffled = permgen.product(7, 8, 9).shuffled()
        for method in "fork", "spawn":
            with multiprocessing.get_context(method).Pool(2) as pool:
                parts = pool.map(list, [shuffled[start : start + 100] for start in range(0, 504, 100)])
            self.assertEqual(sum(parts, []), list(shuffled))

    def test_fork_while_a_thread_reads(self):
        orders, is_done = permgen.permutations(8), threading.Event()

        def read_on():
            while not is_done.is_set():
                orders.array()

        reader = threading.Thread(target=read_on)
        reader.start()
        self.addCleanup(reader.join)
        self.addCleanup(is_done.set)
        for start in range(20):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # of just this, from Python 3.12 on
                child = os.fork()
            if not child:
                signal.alarm(60)
                os._exit(0 if reads_right(orders, start) else 1)
            self.assertEqual(os.waitpid(child, 0)[1], 0)


class Stopping(unittest.TestCase):
    def test_the_gil_is_released_and_ctrl_c_stops_a_write(self):
        """The signal comes from a thread, which can run only if the write lets it. It goes to that thread too, as a
        signal may, and so does not wake the main one."""
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        job = permgen.Job(ENDLESS, no_space_check=True, backend="cpu", level=19)

        def interrupt():
            while not Path("endless.zst.part").exists():
                time.sleep(0.01)
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)

        threading.Thread(target=interrupt, daemon=True).start()
        self.assertRaises(KeyboardInterrupt, job.write, "endless.zst")
        self.assertEqual((job[0], Path("endless.zst").exists()), (ENDLESS, False))

    def test_ctrl_c_stops_a_slow_shuffle(self):
        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, signal.default_int_handler))
        out = numpy.zeros((50000, 60), numpy.uint32)
        slow = permgen.combinations(100000, 60).shuffled(seed=1)
        self.assertEqual(slow.fill(out[:1]), 1)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        self.assertRaises(KeyboardInterrupt, slow.fill, out)
        self.assertFalse(out[-1].any())

    def test_work_after_the_main_thread_has_ended(self):
        code = """
import atexit, permgen, threading
threading.Thread(target=lambda: (threading.main_thread().join(), print(permgen.product(2).count))).start()
atexit.register(lambda: print(permgen.product(3).count))
"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code], timeout=60), b"2\n3\n")

    def test_exit_while_daemon_threads_read(self):
        code = """
import permgen, threading, time
def read(orders):
    for batch in orders.batches(100000):
        pass
for _ in range(4):
    threading.Thread(target=read, args=[permgen.permutations(30)], daemon=True).start()
threading.Thread(target=permgen.Job("abcdefghijklmnop", backend="cpu").write, args=["/dev/null"], daemon=True).start()
time.sleep(0.1)
"""
        subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
