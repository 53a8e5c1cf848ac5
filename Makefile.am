ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -include config.h -I$(srcdir)/src -I$(srcdir) $(DEPS_CFLAGS) $(CUDA_CPPFLAGS) $(FUSE_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -Wall -Wextra
EXTRA_DIST = bootstrap
CLEANFILES =

# ---- The library. The program and the unit tests link its objects directly.

noinst_LTLIBRARIES = libinternal.la
libinternal_la_LIBADD = $(DEPS_LIBS)
libinternal_la_SOURCES = \
    cuda/gpu.h \
    cuda/kernels.h \
    cuda/launches.h \
    src/api/calls.c \
    src/api/cursors.c \
    src/api/handle.c src/api/handle.h \
    src/api/iterator.c src/api/iterator.h \
    src/api/rank.c \
    src/api/snapshot.c src/api/snapshot.h \
    src/core/big.c src/core/big.h \
    src/core/bounds.h \
    src/core/bytes.c src/core/bytes.h \
    src/core/chunk.h \
    src/core/error.c src/core/error.h \
    src/core/hash.h \
    src/core/io.c src/core/io.h \
    src/core/piece.c src/core/piece.h \
    src/core/portable_hash.h \
    src/core/shelf.h \
    src/core/stock.c src/core/stock.h \
    src/core/stop.h \
    src/core/system.c src/core/system.h \
    src/core/table.c src/core/table.h \
    src/core/unicode.c src/core/unicode.h \
    src/core/word.c src/core/word.h \
    src/encode/bands.c src/encode/bands.h \
    src/encode/cover.c src/encode/cover.h \
    src/encode/direct.c src/encode/direct.h \
    src/encode/encoder.c src/encode/encoder.h \
    src/encode/history.c src/encode/history.h \
    src/encode/row_parse.c src/encode/row_parse.h \
    src/encode/siblings.c src/encode/siblings.h \
    src/encode/stamp.c src/encode/stamp.h \
    src/encode/stamp_cache.c src/encode/stamp_cache.h \
    src/encode/twins.c src/encode/twins.h \
    src/encode/variant.c src/encode/variant.h \
    src/format/ending.c src/format/ending.h \
    src/format/frame_reader.c src/format/frame_reader.h \
    src/format/index.c src/format/index.h \
    src/format/trailer.c src/format/trailer.h \
    src/input/anagrams.c src/input/anagrams.h \
    src/input/decoder.c src/input/decoder.h \
    src/input/input_rules.h \
    src/input/lines.c src/input/lines.h \
    src/input/list.c src/input/list.h \
    src/input/oddities.c src/input/oddities.h \
    src/input/pool.c src/input/pool.h \
    src/input/reader.c src/input/reader.h \
    src/input/sort.c src/input/sort.h \
    src/input/units.c src/input/units.h \
    src/job/caller.c src/job/caller.h \
    src/job/demands.c src/job/demands.h \
    src/job/job.h \
    src/job/option_text.c src/job/option_text.h \
    src/job/options.c src/job/options.h \
    src/job/resolve.c src/job/resolve.h \
    src/job/values.c src/job/values.h \
    src/output/checkpoints.c src/output/checkpoints.h \
    src/output/description.c src/output/description.h \
    src/output/journal.c src/output/journal.h \
    src/output/output.c src/output/output.h \
    src/output/output_buffer.h \
    src/output/parts.c src/output/parts.h \
    src/output/pipes.c src/output/pipes.h \
    src/output/single_frame.c src/output/single_frame.h \
    src/output/sink.c src/output/sink.h \
    src/output/survey.c src/output/survey.h \
    src/output/unfinished.c src/output/unfinished.h \
    src/plan/affixes.c src/plan/affixes.h \
    src/plan/catalog.c src/plan/catalog.h \
    src/plan/cutter.c src/plan/cutter.h \
    src/plan/drawn.c src/plan/drawn.h \
    src/plan/numbered.c src/plan/numbered.h \
    src/plan/planner.c src/plan/planner.h \
    src/plan/printed.c src/plan/printed.h \
    src/plan/proportional.c src/plan/proportional.h \
    src/plan/ranks.c src/plan/ranks.h \
    src/plan/sample.c src/plan/sample.h \
    src/plan/sections.c src/plan/sections.h \
    src/plan/seek.c src/plan/seek.h \
    src/plan/selection.c src/plan/selection.h \
    src/plan/shares.c src/plan/shares.h \
    src/plan/shuffle.c src/plan/shuffle.h \
    src/plan/sizes.c src/plan/sizes.h \
    src/plan/split.c src/plan/split.h \
    src/plan/word_store.c src/plan/word_store.h \
    src/run/budget.c src/run/budget.h \
    src/run/estimate.c src/run/estimate.h \
    src/run/notes.c src/run/notes.h \
    src/run/pass.c src/run/pass.h \
    src/run/pipeline.c src/run/pipeline.h \
    src/run/preflight.c src/run/preflight.h \
    src/run/queue.c src/run/queue.h \
    src/run/space.c \
    src/run/worker.c src/run/worker.h \
    src/run/write.c src/run/write.h \
    src/text/cursor.c src/text/cursor.h \
    src/text/enumerator.c src/text/enumerator.h \
    src/text/relabel.c src/text/relabel.h \
    src/text/row_text.c src/text/row_text.h \
    src/text/tail_text.c src/text/tail_text.h \
    src/text/text_hash.c src/text/text_hash.h \
    src/text/text_output.h \
    src/tools/decoding.c src/tools/decoding.h \
    src/tools/decompress.c \
    src/tools/merge.c \
    src/tools/shards.c src/tools/shards.h \
    src/tools/tools.h \
    src/tools/verify.c \
    src/tree/chain_sums.c src/tree/chain_sums.h \
    src/tree/children.c src/tree/children.h \
    src/tree/count.c src/tree/count.h \
    src/tree/counter.c src/tree/counter.h \
    src/tree/couples.c src/tree/couples.h \
    src/tree/graph.c src/tree/graph.h \
    src/tree/groups.c src/tree/groups.h \
    src/tree/jump.c src/tree/jump.h \
    src/tree/last_places.c src/tree/last_places.h \
    src/tree/last_swap.c src/tree/last_swap.h \
    src/tree/line_rules.h \
    src/tree/node.c src/tree/node.h \
    src/tree/open_tree.c src/tree/open_tree.h \
    src/tree/order.c src/tree/order.h \
    src/tree/piece_reader.c src/tree/piece_reader.h \
    src/tree/pieces.c src/tree/pieces.h \
    src/tree/row.h \
    src/tree/series.c src/tree/series.h \
    src/tree/tails.c src/tree/tails.h \
    src/tree/tree.h \
    src/tree/walker.c src/tree/walker.h \
    src/zstd/bitstream.c \
    src/zstd/blocks.c src/zstd/blocks.h \
    src/zstd/frame.h \
    src/zstd/fse.c src/zstd/fse.h \
    src/zstd/libzstd.c src/zstd/libzstd.h \
    src/zstd/sequences.c src/zstd/sequences.h

include_HEADERS = src/permgen.h
pkgconfig_DATA = permgen.pc
lib_LTLIBRARIES = libpermgen.la
libpermgen_la_SOURCES =
libpermgen_la_LIBADD = libinternal.la
libpermgen_la_LDFLAGS = -version-info 3:0:2 -no-undefined

# An archive has no notion of hidden symbols, so its objects are linked into one, in which those
# symbols can be made local.
all-local: libpermgen.sealed
CLEANFILES += libpermgen.sealed
libpermgen.sealed: libpermgen.la
	$(AM_V_GEN)archive=$(objdir)/libpermgen.a sealed=$(objdir)/sealed.o; \
	if test -f $$archive; then \
	    $(CC) -r -nostdlib -o $$sealed -Wl,--whole-archive $$archive -Wl,--no-whole-archive && \
	    $(OBJCOPY) --localize-hidden $$sealed && rm $$archive && $(AR) crs $$archive $$sealed; \
	fi && touch $@
objdir = .libs

# ---- CUDA. The kernels become a fatbin, which the host code embeds and hands to the driver.

kernel_sources = cuda/kernels.h src/core/portable_hash.h cuda/kernels/kernels.cu \
    cuda/kernels/checksum.cuh cuda/kernels/common.cuh cuda/kernels/draw.cuh \
    cuda/kernels/enumerate.cuh cuda/kernels/numbers.cuh cuda/kernels/relabel.cuh \
    cuda/kernels/spell.cuh cuda/kernels/tiles.cuh cuda/kernels/unrank.cuh
EXTRA_DIST += $(kernel_sources)

if WITH_CUDA
AM_DISTCHECK_CONFIGURE_FLAGS = --with-cuda NVCC='$(NVCC)'
libinternal_la_SOURCES += \
    cuda/batch.c cuda/batch.h \
    cuda/device.c cuda/device.h \
    cuda/drawing.c cuda/drawing.h \
    cuda/graph_sender.c cuda/graph_sender.h \
    cuda/hasher.c cuda/hasher.h \
    cuda/reader.c \
    cuda/row_sender.c cuda/row_sender.h \
    cuda/run.c \
    cuda/stream.c cuda/stream.h \
    cuda/trips.c cuda/trips.h \
    cuda/unit_table.c cuda/unit_table.h
nodist_libinternal_la_SOURCES = kernels_fatbin.c
CLEANFILES += kernels.fatbin kernels_fatbin.c

# The kernels' assertions are checked where the tests run them on the host.
kernels.fatbin: $(kernel_sources)
	$(AM_V_GEN)$(NVCC) -fatbin --threads 0 -std=c++17 -DNDEBUG -I$(srcdir) -I$(srcdir)/src $(CUDA_ARCHITECTURES) \
	    -Wno-deprecated-gpu-targets -Xfatbin -compress-all $(NVCCFLAGS) -o $@ $(srcdir)/cuda/kernels/kernels.cu

# The toolkit's bin2c writes broken C when it is asked for alignment.
kernels_fatbin.c: kernels.fatbin
	$(AM_V_GEN){ echo '_Alignas(16) const unsigned char kernels_fatbin[] = {' && \
	    od -An -v -tu1 kernels.fatbin | sed 's/[0-9][0-9]*/&,/g' && echo '};'; } >$@.tmp && mv $@.tmp $@
else
AM_DISTCHECK_CONFIGURE_FLAGS = --without-cuda
libinternal_la_SOURCES += cuda/absent.c
endif

# ---- The program

bin_PROGRAMS = permgen
permgen_LDADD = libinternal.la $(FUSE_LIBS)
permgen_SOURCES = \
    src/cli/answers.c src/cli/answers.h \
    src/cli/arguments.c src/cli/arguments.h \
    src/cli/file_server.h \
    src/cli/main.c \
    src/cli/messages.c src/cli/messages.h \
    src/cli/mount.c src/cli/mount.h \
    src/cli/progress.c src/cli/progress.h \
    src/cli/signals.c src/cli/signals.h
if WITH_FUSE
permgen_SOURCES += src/cli/file_server.c
endif

# ---- The Python package, which pip installs. This copy is for the tests, and for work on it.

python_sources = src/python/permgen/__init__.py src/python/permgen/arrays.py \
    src/python/permgen/job.py src/python/permgen/library.py src/python/permgen/lines.py \
    src/python/permgen/orders.py src/python/permgen/py.typed src/python/permgen/source.py
EXTRA_DIST += $(python_sources) pyproject.toml src/python/build_library.py
all-local: python/permgen/py.typed
python/permgen/py.typed: $(python_sources)
	$(AM_V_GEN)rm -rf python && $(MKDIR_P) python/permgen && \
	    ln -s ../../$(objdir)/libpermgen.so python/permgen && \
	    for file in $(python_sources); do cp $(srcdir)/$$file python/permgen || exit; done

# ---- The manual

dist_man_MANS = doc/permgen.1
dist_doc_DATA = COPYING NEWS doc/benchmarks.md doc/code.md doc/direct-encoding.md \
    doc/file-format.md doc/gpu.md \
    doc/library.md doc/long-jobs.md doc/passphrases.md doc/permgen.1 doc/positions.md \
    doc/python.md doc/recipes.md doc/speed.svg doc/test-inputs.md
examplesdir = $(docdir)/examples
dist_examples_DATA = doc/examples/tours.py \
    doc/examples/kubernetes.yaml doc/examples/middle.c \
    doc/examples/pieces.txt doc/examples/words.txt
dist_examples_SCRIPTS = doc/examples/parallel.sh doc/examples/slurm.sh

# The README is installed beside the other pages, so its links lose their folder.
doc_DATA = installed/README.md
CLEANFILES += installed/README.md
EXTRA_DIST += README.md
installed/README.md: README.md
	$(AM_V_GEN)$(MKDIR_P) installed && sed 's|](doc/|](|g' $(srcdir)/README.md >$@

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = doc/completions/permgen.bash
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = doc/completions/_permgen

include tests/Makefile.inc
