# Included by the top Makefile.am.

TEST_EXTENSIONS = .test
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
TEST_LOG_DRIVER = $(LOG_DRIVER)
TEST_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = export srcdir='$(abs_srcdir)' builddir='$(abs_builddir)' \
    CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

AM_CPPFLAGS += -I$(srcdir)/tests

unit_tests = tests/unit/direct tests/unit/enumerate tests/unit/library tests/unit/limits \
    tests/unit/options tests/unit/plan tests/unit/properties tests/unit/queue \
    tests/unit/cursor tests/unit/parts tests/unit/shuffle tests/unit/stamp_cache \
    tests/unit/fse tests/unit/couples tests/unit/encoder tests/unit/frames tests/unit/costs \
    tests/unit/ruled tests/unit/jumps
gpu_tests = tests/gpu/emulated.test tests/gpu/card.test
program_tests = tests/program/decoders.test tests/program/resume.test tests/program/faults.test \
    tests/program/files.test tests/program/input.test tests/program/lines.test \
    tests/program/output.test tests/program/usage.test tests/program/manual.test \
    tests/program/linking.test tests/program/space.test tests/program/stopping.test \
    tests/program/pools.test tests/program/affixes.test tests/program/order.test tests/program/split.test \
    tests/program/decompress.test tests/program/mount.test tests/program/pieces.test \
    tests/program/remembered.test tests/program/sizes.test tests/python/python.test
TESTS = $(gpu_tests) $(program_tests) $(unit_tests)
EXTRA_DIST += $(gpu_tests) $(program_tests) tests/support/tap.sh tests/gpu/backends.sh \
    tests/program/compare.py tests/program/counts.py tests/program/draws.py \
    tests/program/ordered.py tests/program/klauspost.go \
    tests/python/test_card.py tests/python/test_jobs.py tests/python/test_orders.py \
    tests/python/test_safety.py \
    tests/data/symbols.txt tests/data/version1-shard1.base64 tests/data/version1-shard2.base64 \
    tests/data/version1-no-check.base64 tests/data/version2-shard1.base64 \
    tests/data/version2-shard2.base64 tests/data/unicode17-shard2.base64 \
    tests/data/version2-wide1.base64 tests/data/version2-wide2.base64 \
    tests/data/version2-wide-bytes1.base64 tests/data/version2-wide-bytes2.base64

# The tests that are about threads: the pipeline's, the decoders', the mount's and the callers' own.
threaded_tests = $(gpu_tests) tests/program/decompress.test tests/program/faults.test \
    tests/program/files.test tests/program/mount.test tests/program/output.test \
    tests/program/resume.test tests/program/split.test tests/program/stopping.test \
    tests/unit/cursor tests/unit/library tests/unit/parts tests/unit/properties tests/unit/queue \
    tests/unit/stamp_cache
.PHONY: check-threads
check-threads:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(threaded_tests)'

clean-local:
	rm -rf python tests/cgroups tests/unit/options-* tests/unit/parts-*

check_PROGRAMS = $(unit_tests) tests/plain tests/gpu_cursor
check_LTLIBRARIES = tests/libsupport.la
LDADD = tests/libsupport.la libinternal.la

tests_libsupport_la_SOURCES = \
    tests/support/card.c tests/support/card.h \
    tests/support/cases.c tests/support/cases.h \
    tests/support/chunks.c tests/support/chunks.h \
    tests/support/drawn.c tests/support/drawn.h tests/support/listing.c \
    tests/support/jobs.c tests/support/jobs.h \
    tests/support/lint_frames.c tests/support/lint_frames.h \
    tests/support/reference.c tests/support/reference.h \
    tests/support/tap.c tests/support/tap.h \
    tests/support/trial.c tests/support/trial.h
# Its variables have short names, so only the tests that use it are linked with it.
forced_sources = tests/support/forced.c tests/support/forced.h
tests_unit_direct_SOURCES = tests/unit/direct.c $(forced_sources)
tests_unit_costs_SOURCES = tests/unit/costs.c $(forced_sources)
tests_unit_ruled_SOURCES = tests/unit/ruled.c $(forced_sources)
tests_gpu_chunks_SOURCES = tests/gpu/chunks.c
tests_gpu_cursor_SOURCES = tests/gpu/cursor.c
tests_plain_SOURCES = tests/support/plain.c tests/support/reference.c
tests_plain_CFLAGS = $(AM_CFLAGS) -O2
tests_plain_LDADD =

# These two are loaded by name, which libtool has no use for.
check_DATA = tests/faults.so
EXTRA_DIST += tests/support/faults.c
CLEANFILES += tests/faults.so
tests/faults.so: tests/support/faults.c
	$(AM_V_CC)$(MKDIR_P) tests && \
	    $(COMPILE) -U_FORTIFY_SOURCE -shared -fPIC -o $@ $(srcdir)/tests/support/faults.c $(LIBS)

standin_c_sources = tests/gpu/driver.c tests/gpu/driver_memory.c tests/gpu/driver_streams.c \
    tests/gpu/blocks.c
standin_sources = $(standin_c_sources) tests/gpu/driver.h tests/gpu/blocks.h \
    tests/gpu/host_kernels.cpp tests/gpu/cuda_builtins.cuh
EXTRA_DIST += $(standin_sources)
CLEANFILES += tests/standin/libcuda.so.1 tests/standin/kernels.o
if WITH_CUDA
check_PROGRAMS += tests/gpu_chunks
check_DATA += tests/standin/libcuda.so.1
endif

# CFLAGS are left out, because sanitizers cannot follow its switches of stack. The kernels need no
# C++ library, and trap where the card would: on an address that is not aligned.
standin_flags = -O2 -g -Wall -Wextra -fPIC -fvisibility=hidden -fcf-protection=none -D_GNU_SOURCE \
    -I$(srcdir) -I$(srcdir)/src $(CUDA_CPPFLAGS)
tests/standin/libcuda.so.1: $(standin_sources) $(kernel_sources)
	$(AM_V_CC)$(MKDIR_P) tests/standin && \
	    $(CC) $(standin_flags) -std=c++17 -fno-exceptions -fno-strict-aliasing -Wno-unknown-pragmas \
	        -fsanitize=alignment -fsanitize-undefined-trap-on-error \
	        -c -o tests/standin/kernels.o $(srcdir)/tests/gpu/host_kernels.cpp && \
	    $(CC) $(standin_flags) -pthread -shared -o $@ tests/standin/kernels.o \
	        $$(printf '$(srcdir)/%s ' $(standin_c_sources))

EXTRA_DIST += tests/released/changes.py tests/released/commands.py tests/released/compare.py \
    tests/released/cursors.py tests/released/programs.py tests/released/upgrade.c
EXTRA_DIST += tests/fuzz/run tests/fuzz/fuzz.h tests/fuzz/journal.c tests/fuzz/lists.c \
    tests/fuzz/options.c tests/fuzz/trailer.c

# ---- The benchmark

EXTRA_PROGRAMS = tests/ceilings tests/cursor_reads tests/device_reads \
    tests/stopwatch
if WITH_FUSE
EXTRA_PROGRAMS += tests/filled_mount
endif
CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += tests/bench/bench.py tests/bench/chart.py tests/bench/checks.py \
    tests/bench/gpu.py tests/bench/harness.py tests/bench/python_rows.py \
    tests/bench/reading.py tests/bench/remembered.py \
    tests/bench/rows.py tests/bench/sweep.py tests/bench/workloads.py
tests_ceilings_SOURCES = tests/bench/ceilings.c
tests_ceilings_LDADD = libinternal.la
tests_cursor_reads_SOURCES = tests/bench/cursor_reads.c
tests_cursor_reads_LDADD = libinternal.la
tests_device_reads_SOURCES = tests/bench/device_reads.c
tests_filled_mount_SOURCES = tests/bench/filled_mount.c
tests_filled_mount_LDADD = $(FUSE_LIBS)
tests_stopwatch_SOURCES = tests/bench/stopwatch.c
tests_stopwatch_LDADD =

.PHONY: bench
bench: all tests/plain$(EXEEXT) $(EXTRA_PROGRAMS)
	$${NUMPY_PYTHON:-python3} -B $(srcdir)/tests/bench/bench.py $(BENCH)
