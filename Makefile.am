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
    src/api/cursor_calls.c \
    src/api/handle.c src/api/handle.h \
    src/api/iterator.c src/api/iterator.h \
    src/api/questions.c src/api/questions.h \
    src/api/rank.c src/api/rank.h \
    src/api/snapshot.c src/api/snapshot.h \
    src/api/write.c src/api/write.h \
    src/core/big.c src/core/big.h \
    src/core/both_compilers.h \
    src/core/bounds.h \
    src/core/bytes.c src/core/bytes.h \
    src/core/chunk.h \
    src/core/error.c src/core/error.h \
    src/core/frame.h \
    src/core/hash.h \
    src/core/io.c src/core/io.h \
    src/core/pages.c src/core/pages.h \
    src/core/piece.c src/core/piece.h \
    src/core/size_text.c src/core/size_text.h \
    src/core/splitmix.h \
    src/core/stock.c src/core/stock.h \
    src/core/stop.h \
    src/core/table.c src/core/table.h \
    src/core/threads.c src/core/threads.h \
    src/core/unicode.c src/core/unicode.h \
    src/core/word.c src/core/word.h \
    src/core/xxh64.h \
    src/cpu/cursor.c src/cpu/cursor.h \
    src/cpu/enumerator.c src/cpu/enumerator.h \
    src/cpu/relabel.c src/cpu/relabel.h \
    src/cpu/row_text.c src/cpu/row_text.h \
    src/cpu/shelf.c src/cpu/shelf.h \
    src/cpu/subtree.c src/cpu/subtree.h \
    src/cpu/tails.c src/cpu/tails.h \
    src/cpu/text_hash.c src/cpu/text_hash.h \
    src/cpu/text_output.h \
    src/encode/bits.h \
    src/encode/blocks.c src/encode/blocks.h \
    src/encode/common_ends.c src/encode/common_ends.h \
    src/encode/cover.c src/encode/cover.h \
    src/encode/direct.c src/encode/direct.h \
    src/encode/encoder.c src/encode/encoder.h \
    src/encode/fse.c src/encode/fse.h \
    src/encode/fse_pairs.c src/encode/fse_pairs.h \
    src/encode/history.c src/encode/history.h \
    src/encode/libzstd.c src/encode/libzstd.h \
    src/encode/line_pairs.c src/encode/line_pairs.h \
    src/encode/open_block.h \
    src/encode/parse.c src/encode/parse.h \
    src/encode/ragged.c src/encode/ragged.h \
    src/encode/sequence_writer.c src/encode/sequence_writer.h \
    src/encode/sequences.c src/encode/sequences.h \
    src/encode/siblings.c src/encode/siblings.h \
    src/encode/stamp.c src/encode/stamp.h \
    src/encode/stamp_cache.c src/encode/stamp_cache.h \
    src/encode/stream.c src/encode/stream.h \
    src/encode/variant.c src/encode/variant.h \
    src/file/ending.c src/file/ending.h \
    src/file/flusher.c src/file/flusher.h \
    src/file/frame_reader.c src/file/frame_reader.h \
    src/file/identity.c src/file/identity.h \
    src/file/index.c src/file/index.h \
    src/file/journal.c src/file/journal.h \
    src/file/output.c src/file/output.h \
    src/file/part.c src/file/part.h \
    src/file/pipes.c src/file/pipes.h \
    src/file/trailer.c src/file/trailer.h \
    src/input/anagrams.c src/input/anagrams.h \
    src/input/decoder.c src/input/decoder.h \
    src/input/keys.c src/input/keys.h \
    src/input/lines.c src/input/lines.h \
    src/input/list.c src/input/list.h \
    src/input/oddities.c src/input/oddities.h \
    src/input/pool.c src/input/pool.h \
    src/input/reader.c src/input/reader.h \
    src/input/rules.h \
    src/input/sort.c src/input/sort.h \
    src/input/units.c src/input/units.h \
    src/job/arguments.c src/job/arguments.h \
    src/job/caller.c src/job/caller.h \
    src/job/job.h \
    src/job/kept_pool.h \
    src/job/line_options.c src/job/line_options.h \
    src/job/options.c src/job/options.h \
    src/job/resolve.c src/job/resolve.h \
    src/job/values.c src/job/values.h \
    src/os/clock.h \
    src/os/cores.c src/os/cores.h \
    src/os/write_signals.c src/os/write_signals.h \
    src/pipeline/budget.c src/pipeline/budget.h \
    src/pipeline/output_buffer.h \
    src/pipeline/pipeline.c src/pipeline/pipeline.h \
    src/pipeline/queue.c src/pipeline/queue.h \
    src/pipeline/worker.c src/pipeline/worker.h \
    src/plan/catalog.c src/plan/catalog.h \
    src/plan/cutter.c src/plan/cutter.h \
    src/plan/drawn.c src/plan/drawn.h \
    src/plan/group_shares.c src/plan/group_shares.h \
    src/plan/planner.c src/plan/planner.h \
    src/plan/printed.c src/plan/printed.h \
    src/plan/proportional.c src/plan/proportional.h \
    src/plan/ranks.c src/plan/ranks.h \
    src/plan/sample.c src/plan/sample.h \
    src/plan/sections.c src/plan/sections.h \
    src/plan/selection.c src/plan/selection.h \
    src/plan/shares.c src/plan/shares.h \
    src/plan/shuffle.c src/plan/shuffle.h \
    src/plan/sizes.c src/plan/sizes.h \
    src/plan/split.c src/plan/split.h \
    src/plan/takes.c src/plan/takes.h \
    src/plan/unrank.c src/plan/unrank.h \
    src/plan/widths.c src/plan/widths.h \
    src/plan/word_store.c src/plan/word_store.h \
    src/preflight/estimate.c src/preflight/estimate.h \
    src/preflight/notes.c src/preflight/notes.h \
    src/preflight/pass.c src/preflight/pass.h \
    src/preflight/preflight.c src/preflight/preflight.h \
    src/preflight/space.c \
    src/sink/checkpoints.c src/sink/checkpoints.h \
    src/sink/description.c src/sink/description.h \
    src/sink/parts.c src/sink/parts.h \
    src/sink/single_frame.c src/sink/single_frame.h \
    src/sink/sink.c src/sink/sink.h \
    src/sink/survey.c src/sink/survey.h \
    src/tools/decoding.c src/tools/decoding.h \
    src/tools/decompress.c src/tools/decompress.h \
    src/tools/merge.c src/tools/merge.h \
    src/tools/shards.c src/tools/shards.h \
    src/tools/verify.c src/tools/verify.h \
    src/tree/children.c src/tree/children.h \
    src/tree/count.c src/tree/count.h \
    src/tree/counter.c src/tree/counter.h \
    src/tree/couples.c src/tree/couples.h \
    src/tree/few_left.c src/tree/few_left.h \
    src/tree/groups.c src/tree/groups.h \
    src/tree/last_places.c src/tree/last_places.h \
    src/tree/length_bits.c src/tree/length_bits.h \
    src/tree/length_lists.c src/tree/length_lists.h \
    src/tree/node.c src/tree/node.h \
    src/tree/piece_reader.c src/tree/piece_reader.h \
    src/tree/pieces.c src/tree/pieces.h \
    src/tree/polynomial.c src/tree/polynomial.h \
    src/tree/rows.c src/tree/rows.h \
    src/tree/rules.h \
    src/tree/series.c src/tree/series.h \
    src/tree/sieve.c src/tree/sieve.h \
    src/tree/tree.c src/tree/tree.h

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

kernel_sources = cuda/kernels/kernels.cu cuda/kernels.h cuda/kernels/checksum.cuh cuda/kernels/common.cuh cuda/kernels/draw.cuh \
    cuda/kernels/enumerate.cuh cuda/kernels/labels.cuh cuda/kernels/relabel.cuh cuda/kernels/spell.cuh cuda/kernels/tiles.cuh \
    cuda/kernels/unrank.cuh src/core/both_compilers.h src/core/splitmix.h src/core/xxh64.h
EXTRA_DIST += $(kernel_sources)

if WITH_CUDA
AM_DISTCHECK_CONFIGURE_FLAGS = --with-cuda NVCC='$(NVCC)'
libinternal_la_SOURCES += \
    cuda/batch.c cuda/batch.h \
    cuda/device.c cuda/device.h \
    cuda/drawing.c cuda/drawing.h \
    cuda/hasher.c cuda/hasher.h \
    cuda/ranges.c cuda/ranges.h \
    cuda/reader.c \
    cuda/row_sender.c cuda/row_sender.h \
    cuda/run.c \
    cuda/share_graph.c cuda/share_graph.h \
    cuda/stream.c cuda/stream.h \
    cuda/trips.c cuda/trips.h \
    cuda/unit_table.c cuda/unit_table.h
nodist_libinternal_la_SOURCES = kernels_fatbin.c
CLEANFILES += kernels.fatbin kernels_fatbin.c

# The kernels' assertions are checked where the tests run them on the host.
kernels.fatbin: $(kernel_sources)
	$(AM_V_GEN)$(NVCC) -fatbin -std=c++17 -DNDEBUG -I$(srcdir) -I$(srcdir)/src $(CUDA_ARCHITECTURES) \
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

# ---- The manual

dist_man_MANS = doc/permgen.1
dist_doc_DATA = COPYING NEWS doc/benchmarks.md doc/code.md doc/direct-encoding.md \
    doc/file-format.md doc/gpu.md \
    doc/library.md doc/long-jobs.md doc/passphrases.md doc/permgen.1 doc/positions.md \
    doc/recipes.md doc/speed.svg doc/test-inputs.md
examplesdir = $(docdir)/examples
dist_examples_DATA = doc/examples/tours.py \
    doc/examples/kubernetes.yaml doc/examples/lines.py doc/examples/middle.c \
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
