#include "sink/sink.h"

#include "core/hash.h"
#include "encode/libzstd.h"
#include "file/ending.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct sink *sink_new(const struct job *job, struct caller *caller,
                      struct destination destination) {
    struct sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        fail_memory(&caller->error);
        return NULL;
    }
    sink->job = job;
    sink->caller = caller;
    sink->checkpoints.fd = -1;
    sink->replaces = job->file.replace;
    if (output_examine(&sink->output, destination, &caller->error))
        return sink;
    free(sink);
    return NULL;
}

static bool keep_for_resume(struct sink *sink) {
    struct error *error = &sink->caller->error, ignored = {0};
    if (!sink->checkpoints.resumable || sink->output.lock < 0)
        return false;
    if (!sink->is_open)
        return true;
    /* The input was checked before, so it has changed, and what was written may be wrong. */
    if (error->status == PERMGEN_BAD_INPUT)
        return false;
    checkpoint_now(&sink->checkpoints, &sink->output, &sink->index, &ignored);
    error_append(error, "; %s is kept: to go on, run the same command with --resume%s",
                 sink->output.part_name, sink->job->file.replace ? " in place of -f" : "");
    return true;
}

void sink_free(struct sink *sink) {
    if (!sink)
        return;
    output_close(&sink->output, keep_for_resume(sink));
    if (sink->checkpoints.fd >= 0)
        close(sink->checkpoints.fd);
    buffer_free(&sink->index.entries);
    ZSTD_freeCCtx(sink->single_frame);
    free(sink);
}

bool sink_check_not_input(struct sink *sink, const struct stat *input, const char *input_name) {
    return !output_would_overwrite(&sink->output, input) ||
           fail(&sink->caller->error, PERMGEN_FAILED, "%s: would overwrite the input %s",
                sink->output.name, input_name);
}

bool sink_check_name(struct sink *sink) {
    const struct file_rules *file = &sink->job->file;
    if (sink->output.type != OUTPUT_ATOMIC || !sink->output.exists || file->replace || file->resume)
        return true;
    return output_refuse_existing(&sink->output, &sink->caller->error);
}

bool sink_open(struct sink *sink, bool resumable) {
    const struct file_rules *file = &sink->job->file;
    struct error *error = &sink->caller->error;
    const enum part_policy policy = resumable && file->resume ? PART_KEEP
                                    : file->replace           ? PART_DISCARD
                                                              : PART_MUST_BE_NEW;
    uint64_t part_bytes;
    const bool opened = output_open(&sink->output, policy, &part_bytes, error);
    sink->checkpoints.resumable = part_bytes != 0;
    if (!opened)
        return false;
    if (sink->job->output.form != FORM_TEXT && isatty(sink->output.fd))
        return fail_usage(error, "zstd is not written to a terminal; use -o NAME.zst, or a pipe");
    if (resumable) {
        if (!checkpoints_open(&sink->checkpoints, &sink->output, &sink->trailer, file->replace,
                              part_bytes, &sink->index, error))
            return false;
        sink->replaces = sink->checkpoints.journal.replaces;
    }
    sink->resumed_text_bytes = sink->index.totals.text_bytes;
    sink->is_open = true;
    return true;
}

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads) {
    const struct output_rules *rules = &sink->job->output;
    struct error *error = &sink->caller->error;
    sink->single_frame = libzstd_new(rules->level, rules->has_checksums, error);
    return sink->single_frame &&
           libzstd_start_single_frame(sink->single_frame, text_bytes, threads, error);
}

static bool feed_single_frame(struct sink *sink, struct bytes text, ZSTD_EndDirective directive,
                              struct error *error) {
    uint8_t buffer[64 * KIB];
    ZSTD_inBuffer in = {text.data, text.size, 0};
    size_t unflushed;
    do {
        ZSTD_outBuffer out = {buffer, sizeof buffer, 0};
        unflushed = ZSTD_compressStream2(sink->single_frame, &out, &in, directive);
        if (!libzstd_check(unflushed, error) ||
            !output_write(&sink->output, (struct bytes){buffer, out.pos}, error))
            return false;
        sink->index.totals.frame_bytes += out.pos;
    } while (directive == ZSTD_e_end ? unflushed != 0 : in.pos < in.size);
    return true;
}

static bool take_frames(struct sink *sink, struct bytes frames, struct bytes entries,
                        uint64_t lines, struct error *error) {
    return output_write(&sink->output, frames, error) &&
           (frame_index_add(&sink->index, entries, lines) || fail_memory(error)) &&
           checkpoint_if_due(&sink->checkpoints, &sink->output, &sink->index, error);
}

static bool take_text(struct sink *sink, struct bytes text, uint64_t lines, struct error *error) {
    struct totals *totals = &sink->index.totals;
    totals->lines += lines;
    totals->text_bytes += text.size;
    if (sink->job->output.form == FORM_SINGLE_FRAME)
        return feed_single_frame(sink, text, ZSTD_e_continue, error);
    totals->frame_bytes += text.size;
    return output_write(&sink->output, text, error);
}

bool sink_take(void *self, const struct output_buffer *buffer, struct error *error) {
    struct sink *sink = self;
    const struct output_counts *counts = &buffer->counts;
    const struct bytes data = {buffer->data, counts->bytes};
    const struct bytes entries = {buffer->entries, counts->chunks * FRAME_ENTRY_BYTES};
    if (!(sink->job->output.form == FORM_FRAMES
              ? take_frames(sink, data, entries, counts->lines, error)
              : take_text(sink, data, counts->lines, error)))
        return false;
    sink->taken.chunks += counts->chunks;
    sink->taken.text_bytes += counts->text_bytes;
    sink->taken.direct_text_bytes += counts->direct_text_bytes;
    caller_progress(sink->caller,
                    (permgen_progress){sink->index.totals.text_bytes, sink->resumed_text_bytes,
                                       sink->total_text_bytes});
    return true;
}

/* Programs tell a zstd file by its first four bytes, so it has to start with a data frame. */
static bool write_empty_frame(struct sink *sink, struct error *error) {
    const bool checksum = sink->job->output.has_checksums;
    uint8_t frame[FRAME_HEADER_BYTES + BLOCK_HEADER_BYTES + FRAME_CHECKSUM_BYTES],
        entry[FRAME_ENTRY_BYTES];
    uint8_t *end =
        put_le(frame_write_header(frame, 0, checksum), LAST_BLOCK_FLAG, BLOCK_HEADER_BYTES);
    if (checksum)
        end = put_le(end, XXH64("", 0, 0), FRAME_CHECKSUM_BYTES);
    const struct bytes stored = {frame, (size_t)(end - frame)};
    frame_entry_write(entry, (struct frame_entry){(uint32_t)stored.size, 0, 0, frame_hash(stored)});
    return take_frames(sink, stored, (struct bytes){entry, sizeof entry}, 0, error);
}

static bool write_ending_part(void *self, struct bytes data, struct error *error) {
    struct sink *sink = self;
    return output_write(&sink->output, data, error);
}

static bool end_frames(struct sink *sink, uint64_t *ending_bytes, struct error *error) {
    struct ending ending;
    if ((!sink->index.totals.frames && !write_empty_frame(sink, error)) ||
        !ending_write(&sink->trailer, &sink->index, (struct byte_writer){write_ending_part, sink},
                      &ending, error))
        return false;
    if (!ending.seek_table_bytes)
        caller_note(sink->caller, false,
                    "%s: has more frames than a seek table may list, so it has none",
                    sink->output.name);
    *ending_bytes = ending.trailer_bytes + ending.index_bytes + ending.seek_table_bytes;
    return true;
}

void sink_report(const struct sink *sink, const struct totals *totals, uint64_t file_bytes) {
    struct caller *caller = sink->caller;
    const struct output_counts *taken = &sink->taken;
    caller_set_figure(caller, PERMGEN_LINES, totals->lines);
    caller_set_figure(caller, PERMGEN_TEXT_BYTES, totals->text_bytes);
    caller_set_figure(caller, PERMGEN_FILE_BYTES, file_bytes);
    caller_set_figure(caller, PERMGEN_RESUMED_TEXT_BYTES, totals->text_bytes - taken->text_bytes);
    caller_set_figure(caller, PERMGEN_CHUNKS, taken->chunks);
    if (sink->job->output.form != FORM_TEXT) {
        caller_set_figure(caller, PERMGEN_DIRECT_TEXT_BYTES, taken->direct_text_bytes);
        caller_set_figure(caller, PERMGEN_LIBZSTD_TEXT_BYTES,
                          taken->text_bytes - taken->direct_text_bytes);
    }
    if (sink->output.type == OUTPUT_ATOMIC)
        caller_set_text_figure(caller, PERMGEN_PATH, sink->output.name);
}

bool sink_finish(struct sink *sink) {
    struct error *error = &sink->caller->error;
    uint64_t ending_bytes = 0;
    if (sink->job->output.form == FORM_FRAMES && !end_frames(sink, &ending_bytes, error))
        return false;
    if (sink->job->output.form == FORM_SINGLE_FRAME &&
        !feed_single_frame(sink, bytes_of(""), ZSTD_e_end, error))
        return false;
    if (!output_commit(&sink->output, sink->replaces, error))
        return false;
    sink_report(sink, &sink->index.totals, sink->index.totals.frame_bytes + ending_bytes);
    return true;
}
