/* libpermgen: every permutation of every word in a list, in lexicographic order.
 *
 * Describe a job (options and words), then ask about it, pull its lines, or write them.
 *
 * Numbers.  Counts and positions have no size limit, so they travel as decimal strings.
 *           Positions count from 0, and ranges are half-open.
 * Threads.  One thread at a time may use a job, except for permgen_cancel(). Different jobs share
 *           nothing and may run at once. A call may need 2 MiB of stack.
 * Effects.  The library never prints, exits or installs a signal handler.
 * CUDA.     It is started by a write whose "backend" is "cuda", by a large write with "auto", and
 *           by a cursor's read to a device; by nothing else. It cannot be used in a child that is
 *           forked after that: there "auto" goes on with the CPU, the others fail, and a cursor
 *           that has read to a device must be left alone. So fork first, or exec.
 * Strings.  Arguments are copied. A returned string belongs to the job, and lasts until the next
 *           call on it that returns a permgen_status has ended, so it may be that call's argument.
 *           Messages quote names as they were given, so escape control characters before showing
 *           one on a terminal.
 *
 * SPDX-License-Identifier: MIT */
#ifndef PERMGEN_H
#define PERMGEN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define PERMGEN_API __attribute__((visibility("default")))
#else
#define PERMGEN_API
#endif

/* Later releases may add statuses: treat any but PERMGEN_OK as a failure. */
typedef enum permgen_status {
    PERMGEN_OK = 0,
    PERMGEN_BAD_USAGE = 1,  /* a wrong value, or options that cannot go together */
    PERMGEN_BAD_INPUT = 2,  /* a list or a file that is refused for what it holds */
    PERMGEN_FAILED = 3,     /* the system, the disk or the GPU let the job down */
    PERMGEN_NOT_FOUND = 4,  /* for a rank: the job has no such line */
    PERMGEN_CANCELLED = 5,  /* permgen_cancel() was called */
    PERMGEN_CLOSED_PIPE = 6 /* the reader went away; no SIGPIPE is delivered */
} permgen_status;

/* The version of this header. */
#define PERMGEN_VERSION_MAJOR 1
#define PERMGEN_VERSION_MINOR 2
#define PERMGEN_VERSION_PATCH 0
#define PERMGEN_VERSION "1.2.0"

/* The version of the library in use, which may be later than the header's. */
PERMGEN_API const char *permgen_version(void);

/* The version of Unicode whose rules split words into characters, such as "15.0.0". It is that of
 * the system's utf8proc, and a few scripts split differently from one to the next. Since 1.1. */
PERMGEN_API const char *permgen_unicode_version(void);

/* 1 if CUDA was built in, else 0. Does not look for a GPU. */
PERMGEN_API int permgen_has_cuda(void);

/* ---- Describing a job ---- */

typedef struct permgen_job permgen_job;

/* A job with no words and default options, or NULL if memory ran out. */
PERMGEN_API permgen_job *permgen_new(void);

/* Frees a job, which must not be running. Accepts NULL. */
PERMGEN_API void permgen_free(permgen_job *job);

/* Why the last call that returned a status failed: one line, or "" if it did not. */
PERMGEN_API const char *permgen_message(const permgen_job *job);

/* Sets an option of permgen(1) by its long name, without dashes: ("take", "2-4"). A switch takes
 * NULL: ("tokens", NULL). A later value replaces an earlier one, but for "comment", "prefix",
 * "suffix", "require", "place" and "anywhere", where they add up. These are the program's own, and
 * are not set: "word", "one-of", "output", the actions such as "count", "json", and those about
 * messages. A call passes over the options that have no bearing on it.
 *
 * A wrong name or value gives PERMGEN_BAD_USAGE and changes nothing. Options that cannot go
 * together are reported by the call that uses them. */
PERMGEN_API permgen_status permgen_set(permgen_job *job, const char *option, const char *value);

/* Adds one more "join", as a second --join does: the lines come with each in turn. Setting "join"
 * replaces them all. Since 1.2. */
PERMGEN_API permgen_status permgen_add_join(permgen_job *job, const char *text);

/* Puts an option back to its default, as if it had never been set. Since 1.1. */
PERMGEN_API permgen_status permgen_unset(permgen_job *job, const char *option);

/* Jumps: selects the positions from `first` up to but not including `end`, or to the last line if
 * `end` is NULL. Replaces "skip" and "limit". What is passed over is never generated. */
PERMGEN_API permgen_status permgen_set_range(permgen_job *job, const char *first, const char *end);

/* Words and lists are taken in the order added, and are read afresh by each call that uses them.
 * A pipe is the exception: count on it for one such call only. */

/* Adds one word, which must not be empty or hold a line end. */
PERMGEN_API permgen_status permgen_add_word(permgen_job *job, const char *word);

/* Adds a list, one word a line, from `size` bytes of memory. Messages call it `name`. */
PERMGEN_API permgen_status permgen_add_list(permgen_job *job, const void *data, size_t size,
                                            const char *name);

/* Adds the list at `path`. It is not opened until it is needed. */
PERMGEN_API permgen_status permgen_add_file(permgen_job *job, const char *path);

/* Adds the list that starts at the current offset of `fd`. The descriptor stays the caller's, and
 * must stay open while the job is used. Adding it again adds nothing. */
PERMGEN_API permgen_status permgen_add_fd(permgen_job *job, int fd, const char *name);

/* Makes the list that was added last one unit, whose spellings are its lines, as --one-of does. The
 * job is then a pool, and the list's path or name may name that unit. Since 1.2. */
PERMGEN_API permgen_status permgen_make_one_of(permgen_job *job);

/* ---- Asking ---- */

/* Checks every list, and sets `*lines` to the number of lines selected. */
PERMGEN_API permgen_status permgen_count(permgen_job *job, const char **lines);

/* Sets `*position` to the first position of `line`, which is split into units as a word is or,
 * failing that, is a line just as it is written. If no line has its bytes, one that is canonically
 * equivalent is taken. Not with the options of selection. */
PERMGEN_API permgen_status permgen_rank(permgen_job *job, const char *line, const char **position);

/* The same, but only a line with just those bytes is taken, affixes and joins too. Since 1.2. */
PERMGEN_API permgen_status permgen_rank_exact(permgen_job *job, const char *line,
                                              const char **position);

/* What the words of one length add to the selection. A pool has a row for each number of units
 * taken instead, which is then its `word_length`. Later releases may append fields. */
typedef struct permgen_row {
    unsigned word_length;
    uint64_t words;
    const char *lines, *text_bytes;
    const char *total_lines, *total_text_bytes; /* with all shorter words */
} permgen_row;

typedef void permgen_row_fn(void *context, const permgen_row *row);

/* Sizes the job without running it: calls `on_row`, unless NULL, for each word length in rising
 * order, and sets the figures LINES and TEXT_BYTES (exact) and FILE_BYTES (an estimate for zstd).
 * `path`, which may be NULL, only helps to choose the format, as in permgen_write_file(); with
 * neither a path nor "format", the estimate is for zstd. A row lasts until `on_row` returns.
 * Part of a "shuffle" has no rows and, if its lines differ in width, has ESTIMATED_TEXT_BYTES in
 * place of TEXT_BYTES. */
PERMGEN_API permgen_status permgen_measure(permgen_job *job, const char *path,
                                           permgen_row_fn *on_row, void *context);

/* ---- Running ---- */

/* Hands out the next batch of selected lines, made on the calling thread: `*size` bytes of whole
 * LF-ended lines, with no NUL after them. `*size` is 0 at the end. The text lasts until the next
 * call on the job that returns a status. After the end, a failure or any other such call, the next
 * batch is the first again. */
PERMGEN_API permgen_status permgen_next_lines(permgen_job *job, const char **text, size_t *size);

/* Writes the selected lines to `path`: as zstd if it ends in .zst or .zstd, unless "format" says
 * otherwise. A regular file appears under its name only when complete and synced. For a shard
 * or a split, each {n} in the path becomes the file's number. */
PERMGEN_API permgen_status permgen_write_file(permgen_job *job, const char *path);

/* Writes the selected lines to `fd`, as text unless "format" says otherwise, and leaves it open.
 * Messages call it `name`. */
PERMGEN_API permgen_status permgen_write_fd(permgen_job *job, int fd, const char *name);

/* Checks permgen's zstd files: each frame's bytes and place, the totals, and that no shard is
 * missing or doubled, or starts elsewhere than the last one ends. Unless "quick" is set, it also
 * decodes them. Stops at the first fault, with PERMGEN_BAD_INPUT. Uses the job's "threads" and
 * "memory", and none of its words. */
PERMGEN_API permgen_status permgen_verify(permgen_job *job, const char *const *paths, size_t count);

/* Joins all the shards of one job, in any order, into one seekable file at `output`, or on `fd` if
 * that is not negative (`output` then names it in messages). Checks them as "quick" does, and
 * does not decode them. The file is zstd, whatever its name. Uses the job's "force" and
 * "no-space-check". */
PERMGEN_API permgen_status permgen_merge(permgen_job *job, const char *const *paths, size_t count,
                                         const char *output, int fd);

/* Writes the text of permgen's zstd files, in the order given, to `output` or `fd` as
 * permgen_merge() does. Each frame is checked as permgen_verify() does before any of its text is
 * written; a damaged one gives PERMGEN_BAD_INPUT. "skip", "limit" and "limit-bytes" count within
 * that text. If a job's shards are not all there, once each and in order, a vital note says so.
 * Also uses "threads", "memory", "force" and "no-space-check". Since 1.1. */
PERMGEN_API permgen_status permgen_decompress(permgen_job *job, const char *const *paths,
                                              size_t count, const char *output, int fd);

/* Makes the running call, or else the next one that does work, end with PERMGEN_CANCELLED. Safe
 * from any thread and from a signal handler. It takes under a second, and the time of one sync.
 * An unfinished zstd file can be continued with "resume". For text to a file's descriptor, the
 * message has the "skip" that continues it. For a pipe, a socket or a terminal it says only how far
 * the text was written, since the reader may be far behind. After a "single-frame", libzstd's
 * threads end in the background. */
PERMGEN_API void permgen_cancel(permgen_job *job);

/* ---- Cursors. Since 1.1. ----
 *
 * A cursor reads a job's selected lines as if they were a file, from any line or byte. Its lines
 * and bytes count from 0, at the start of the selection. Text is made on the calling thread, or
 * on a GPU for a read to that device.
 *
 * One thread at a time may use a cursor, except where a function says otherwise. Different cursors
 * may be used at once. After a failure, a cursor is just past the last byte that it gave, and can
 * still be used. */

typedef struct permgen_cursor permgen_cursor;

/* Reads and checks all the job's lists, and sets `*cursor` to a cursor at the first line, or to
 * NULL on failure, when the message is the job's. The cursor has its own copy of the words: in
 * memory or, past a sixteenth of "memory", in a nameless file in TMPDIR. The job and its lists may
 * then be changed or freed. The options of output do not change what it reads. */
PERMGEN_API permgen_status permgen_cursor_open(permgen_job *job, permgen_cursor **cursor);

/* Another cursor on the same text, at its first line, or NULL if memory ran out. It is quick, since
 * they share the copy of the words, and either may be freed first. Safe while another thread uses
 * `cursor`. */
PERMGEN_API permgen_cursor *permgen_cursor_open_another(const permgen_cursor *cursor);

/* Accepts NULL. */
PERMGEN_API void permgen_cursor_free(permgen_cursor *cursor);

/* Why the cursor's last call that returned a status failed: one line, or "" if it did not. */
PERMGEN_API const char *permgen_cursor_message(const permgen_cursor *cursor);

/* The number of lines, and the size of their text. Both last as long as the cursor. The size is
 * NULL for a "sample", or part of a "shuffle", of lines that differ in width. */
PERMGEN_API const char *permgen_cursor_lines(const permgen_cursor *cursor);
PERMGEN_API const char *permgen_cursor_text_bytes(const permgen_cursor *cursor);

/* The line that the next byte is in or, at the end, the number of lines. It lasts until this is
 * called again. */
PERMGEN_API const char *permgen_cursor_tell_line(permgen_cursor *cursor);

/* Go to the start of a line, or to a byte; past the end, they go to the end. In a "sample" or a
 * "shuffle" of lines that differ in width, going to a byte gives PERMGEN_BAD_USAGE. */
PERMGEN_API permgen_status permgen_cursor_seek_line(permgen_cursor *cursor, const char *line);
PERMGEN_API permgen_status permgen_cursor_seek_byte(permgen_cursor *cursor, const char *offset);

/* Reads the next `capacity` bytes, or fewer at the end of the text, and sets `*size` to how many,
 * on failure too. Any of the buffer may be changed, even past `*size`. */
PERMGEN_API permgen_status permgen_cursor_read(permgen_cursor *cursor, void *buffer,
                                               size_t capacity, size_t *size);

/* The same, but it stops after the last LF that fits. `*size` is 0 only at the end: a buffer that
 * is too small for the next line gives PERMGEN_BAD_USAGE, and the cursor does not move. */
PERMGEN_API permgen_status permgen_cursor_read_lines(permgen_cursor *cursor, void *buffer,
                                                     size_t capacity, size_t *size);

/* The same two, for a `buffer` in a GPU's memory, which kernels fill. `stream` is a cudaStream_t or
 * a CUstream of that GPU, or NULL for the legacy default stream.
 *
 * They return once the work is queued on `stream`: `*size` is known, and the text is there for
 * whatever is queued next on it. No byte past `*size` is changed, unless they fail; `*size` is then
 * 0, and the cursor has not moved. Having no GPU, or a build without CUDA, gives PERMGEN_FAILED.
 * These give PERMGEN_BAD_USAGE:
 *
 *   - a buffer in the host's memory, or in another context;
 *   - a `capacity` whose last byte is not mapped, or is past the driver's allocation;
 *   - a stream of another GPU, or one that is capturing a graph. Other streams may be capturing.
 *
 * The driver does not know where a tensor ends: PyTorch and CuPy cut many from one allocation. So a
 * `capacity` that is too large, but stays within that, cannot be seen, and overwrites what follows.
 * Nor can a hole in the middle of a mapped range.
 *
 * The CPU makes, and uploads, the last few lines that fit. So it does all of a "shuffle" or a
 * "sample" that the kernels cannot find by themselves; gpu.md says which those are.
 *
 * They work in the primary context of the GPU that has the buffer, as the CUDA runtime, PyTorch and
 * CuPy do, and leave the thread's current context as it was. The cursor keeps memory on that GPU:
 * 33 MiB or a quarter of the largest `capacity`, up to 1 GiB, and any tables by which kernels find
 * its lines. Freeing that may wait for all the GPU's work; it happens as the capacity grows, on
 * failure, and in permgen_cursor_free(), which must come before the device is reset. */
PERMGEN_API permgen_status permgen_cursor_read_to_device(permgen_cursor *cursor, void *buffer,
                                                         size_t capacity, void *stream,
                                                         size_t *size);
PERMGEN_API permgen_status permgen_cursor_read_lines_to_device(permgen_cursor *cursor, void *buffer,
                                                               size_t capacity, void *stream,
                                                               size_t *size);

/* Makes the cursor's running call, or else the next one that does work, end with
 * PERMGEN_CANCELLED. Safe from any thread and from a signal handler. */
PERMGEN_API void permgen_cursor_cancel(permgen_cursor *cursor);

/* ---- Rows of numbers. Since 1.2. ----
 *
 * In a job of one word or one pool, a spelling's rank is its place in the order of the lines, from
 * 0: sorted or, with "keep-order", "in-order" or "max-swaps", as given. */

/* How many spellings there are. 0 if the job has several words with lines, or has no lines. */
PERMGEN_API size_t permgen_cursor_spellings(const permgen_cursor *cursor);

/* The text of one, or NULL if there is no such rank. It has `*size` bytes, with no NUL after them,
 * and lasts as long as the cursor. */
PERMGEN_API const char *permgen_cursor_spelling(const permgen_cursor *cursor, size_t rank,
                                                size_t *size);

/* Sets `*numbers` to another cursor on the same lines, at the first, or to NULL on failure. Its
 * "line" is a row: an unsigned little-endian integer of `number_bytes` (1, 2 or 4) for each unit,
 * with no affix, join or LF. All the calls on cursors work with it, and either may be freed first.
 *
 * A unit's number is its spelling's rank or, unless `values` is NULL, the element there of that
 * array, which has one for each spelling. These give PERMGEN_BAD_USAGE: several words with lines;
 * lines that differ in their number of units; and a number that does not fit. */
PERMGEN_API permgen_status permgen_cursor_open_numbers(permgen_cursor *cursor, size_t number_bytes,
                                                       const uint32_t *values,
                                                       permgen_cursor **numbers);

/* The size of each line or row. 0 if the job's lines may differ in width, or it has none. */
PERMGEN_API size_t permgen_cursor_line_bytes(const permgen_cursor *cursor);

/* ---- Watching ---- */

typedef enum permgen_figure_id {
    PERMGEN_LINES = 0,
    PERMGEN_TEXT_BYTES = 1,
    PERMGEN_FILE_BYTES = 2,
    PERMGEN_RESUMED_TEXT_BYTES = 3, /* the part of the text that an earlier run had written */
    PERMGEN_DIRECT_TEXT_BYTES = 4,  /* text that this run encoded directly */
    PERMGEN_LIBZSTD_TEXT_BYTES = 5, /* text that this run gave to libzstd */
    PERMGEN_CHUNKS = 6,
    PERMGEN_LAUNCHES = 7, /* of CUDA kernels */
    PERMGEN_BACKEND = 8,  /* "cpu" or "cuda" */
    PERMGEN_PATH = 9,     /* the regular file that was written, with {n} filled in unless split */
    /* Since 1.1. */
    PERMGEN_PARTS = 10, /* of a split; the other figures are then of them all */
    PERMGEN_ESTIMATED_TEXT_BYTES = 11,
    PERMGEN_WHY_CPU = 12 /* in words: why the GPU could not make a shuffle's or a sample's lines */
} permgen_figure_id;

/* A result of the last call that returned a status, or NULL if that call has none such. */
PERMGEN_API const char *permgen_figure(const permgen_job *job, permgen_figure_id figure);

/* Writes a decimal count of bytes as messages show it, such as "6.23 GB", and returns `out`. */
PERMGEN_API const char *permgen_size_text(const char *bytes, char out[32]);

/* Later releases may add phases. */
typedef enum permgen_phase {
    PERMGEN_WORKING = 0,    /* writing, verifying, merging or decompressing */
    PERMGEN_COUNTING = 1,   /* a step is a word */
    PERMGEN_SAMPLING = 2,   /* drawing and sorting a sample's positions */
    PERMGEN_SIZING = 3,     /* a step is one of the sample's lines */
    PERMGEN_ESTIMATING = 4, /* the size of the file; a step is a chunk that is tried */
    PERMGEN_SPLITTING = 5,  /* finding where parts end, or checking their names; a step is a part */
    PERMGEN_CHECKING = 6    /* the frames that "resume" keeps; a step is a frame. Since 1.2. */
} permgen_phase;

/* Later releases may append fields. */
typedef struct permgen_progress {
    uint64_t text_bytes;         /* done so far, by earlier runs too */
    uint64_t resumed_text_bytes; /* done by earlier runs */
    double total_text_bytes;     /* 0 if not known */
    /* Since 1.1. In every phase but PERMGEN_WORKING, the steps count and the text is 0. */
    permgen_phase phase;
    uint64_t steps, total_steps; /* the total is 0 if not known */
    /* Since 1.2. */
    uint64_t lines; /* about so many are in `text_bytes`; a file of 1.0 may count as having none */
} permgen_progress;

typedef void permgen_progress_fn(void *context, const permgen_progress *progress);

/* Has `on_progress` called about ten times a second while a job is written, or files are read,
 * and in any phase before that or of a question, once the call has taken half a second. To give a
 * total, a write to a pipe then spends up to that long on counting its lists first.
 * Calls come from any thread, one at a time, and may use permgen_cancel() but no other function on
 * the job. NULL turns them off. */
PERMGEN_API void permgen_on_progress(permgen_job *job, permgen_progress_fn *on_progress,
                                     void *context);

/* `vital` is 1 for a note that even a quiet program should show: skipped lines, a drawn seed, a
 * piece that may be misread, a file that is damaged or missing. */
typedef void permgen_note_fn(void *context, const char *note, int vital);

/* Has `on_note` called, on the calling thread, with remarks that are not failures. NULL turns them
 * off. */
PERMGEN_API void permgen_on_note(permgen_job *job, permgen_note_fn *on_note, void *context);

#ifdef __cplusplus
}
#endif

#endif
