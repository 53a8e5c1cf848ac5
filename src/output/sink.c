#include "output/sink.h"

#include "core/hash.h"
#include "core/piece.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* ---- Opening and closing */

struct sink *sink_new(const struct job *job, struct caller *caller, struct destination destination,
                      bool may_resume) {
    struct sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        fail_memory(&caller->error);
        return NULL;
    }
    if (!output_examine(&sink->output, destination, &caller->error)) {
        free(sink);
        return NULL;
    }
    sink->job = job;
    sink->caller = caller;
    sink->has_journal =
        may_resume && job->output.form == FORM_FRAMES && sink->output.type == OUTPUT_ATOMIC;
    sink->replaces = job->file.replace;
    sink->resumes = job->file.resume;
    return sink;
}

bool sink_keeps_unfinished(const struct sink *sink) {
    /* The input was checked before, so if it is bad it has changed, and the part may be wrong. */
    const bool may_be_wrong = sink->is_open && sink->caller->error.status == PERMGEN_BAD_INPUT;
    return sink->checkpoints.has_work_to_keep && unfinished_is_held(&sink->output.unfinished) &&
           !may_be_wrong;
}

void sink_free(struct sink *sink) {
    if (!sink)
        return;
    const bool keeps_unfinished = sink_keeps_unfinished(sink);
    if (keeps_unfinished && sink->is_open)
        checkpoint_now(&sink->checkpoints, &sink->output, &sink->index, &(struct error){0});
    output_close(&sink->output, keeps_unfinished);
    buffer_free(&sink->index.entries);
    single_frame_close(&sink->single_frame);
    free(sink);
}

static bool add_input(struct sink *sink, const struct stat *input, const char *input_name) {
    output_keep_as_private_as(&sink->output, input);
    return !output_would_overwrite(&sink->output, input) ||
           fail(&sink->caller->error, PERMGEN_FAILED, "%s: would overwrite the input %s",
                sink->output.name, input_name);
}

bool sink_add_file(struct sink *sink, const char *path) {
    struct stat status;
    return stat(path, &status) != 0 || add_input(sink, &status, path);
}

bool sink_add_lists(struct sink *sink) {
    for (size_t i = 0; i < sink->job->list_count; i++) {
        const struct list *list = &sink->job->lists[i];
        struct stat status;
        if (list_status(list, &status) && !add_input(sink, &status, list->name))
            return false;
    }
    return true;
}

bool sink_check_room(const struct sink *sink, uint64_t bytes) {
    const struct file_rules *file = &sink->job->file;
    const uint64_t free_bytes = output_free_bytes(&sink->output, file->replace);
    if (!file->check_space || bytes <= free_bytes)
        return true;
    char needed[SIZE_TEXT_BYTES], left[SIZE_TEXT_BYTES];
    return fail(&sink->caller->error, PERMGEN_FAILED, "%s: will not fit: %s, and %s free",
                sink->output.name, size_text_of(bytes, needed), size_text_of(free_bytes, left));
}

bool sink_check_name(struct sink *sink) {
    const struct file_rules *file = &sink->job->file;
    const struct output *output = &sink->output;
    if (output->type != OUTPUT_ATOMIC || (output->exists && file->resume))
        return true;
    if (output->exists && !file->replace)
        return fail_already_exists(output->name, &sink->caller->error);
    return unfinished_check_names(&output->unfinished, sink->has_journal, &sink->caller->error);
}

static bool open_file(struct sink *sink, struct error *error) {
    const enum old_files_policy policy = sink->resumes    ? KEEP_OLD_FILES
                                         : sink->replaces ? DISCARD_OLD_FILES
                                                          : REFUSE_OLD_FILES;
    uint64_t kept_bytes;
    if (!unfinished_open(&sink->output.unfinished, policy, sink->has_journal, &kept_bytes, error))
        return false;
    if (!sink->has_journal)
        return true;
    if (!checkpoints_open(&sink->checkpoints, &sink->output, &sink->trailer, sink->replaces,
                          kept_bytes, &sink->index, sink->caller))
        return false;
    sink->replaces = sink->checkpoints.journal.replaces;
    return true;
}

bool sink_open(struct sink *sink) {
    struct error *error = &sink->caller->error;
    if ((sink->output.type == OUTPUT_ATOMIC && !open_file(sink, error)) ||
        !output_open(&sink->output, &sink->caller->stop, error))
        return false;
    if (sink->job->output.form != FORM_TEXT && isatty(sink->output.fd))
        return fail_usage(error, "zstd is not written to a terminal; use -o NAME.zst, or a pipe");
    sink->file_bytes = sink->index.totals.frame_bytes;
    sink->is_open = true;
    return true;
}

/* ---- Writing */

static void show_progress(const struct sink *sink, struct extent more) {
    const struct totals *totals = &sink->index.totals;
    caller_progress(sink->caller, sink->earlier_lines + totals->lines + more.lines,
                    sink->earlier_text_bytes + totals->text_bytes + more.text_bytes);
}

/* The data stands for some text, which counts as progress while a slow reader takes
 * it. */
static bool write_data(struct sink *sink, struct bytes data, struct extent text, size_t *written,
                       struct error *error) {
    for (*written = 0; *written < data.size;) {
        const struct bytes rest = {data.data + *written, data.size - *written};
        if (!output_write_some(&sink->output, rest, written, error))
            return false;
        if (*written == data.size)
            break;
        show_progress(sink, (struct extent){text.lines * *written / data.size,
                                            text.text_bytes * *written / data.size});
        if (!stop_check(&sink->caller->stop, error))
            return false;
    }
    sink->file_bytes += data.size;
    return true;
}

static bool write_bytes(void *self, struct bytes data, struct error *error) {
    return write_data(self, data, (struct extent){0}, &(size_t){0}, error);
}

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads) {
    sink->single_frame.writer = (struct byte_writer){write_bytes, sink};
    sink->single_frame.stop = &sink->caller->stop;
    return single_frame_open(&sink->single_frame, &sink->job->output, text_bytes, threads,
                             &sink->caller->error);
}

static bool take_frames(struct sink *sink, struct bytes frames, const uint8_t *entries,
                        const struct output_counts *counts, struct error *error) {
    const struct bytes stored = {entries, counts->chunks * FRAME_ENTRY_BYTES};
    return write_data(sink, frames, (struct extent){counts->lines, counts->text_bytes},
                      &(size_t){0}, error) &&
           (frame_index_add(&sink->index, stored, counts->lines) || fail_memory(error)) &&
           (!sink->has_journal ||
            checkpoint_if_due(&sink->checkpoints, &sink->output, &sink->index, error));
}

/* A torn line would pass for a whole one, so a write that is cut short tries once to end it. */
static void finish_line(struct sink *sink, struct bytes text, size_t *written) {
    const uint8_t *rest = text.data + *written, *end = rawmemchr(rest - 1, '\n');
    struct error ignored = {0};
    if (end < rest || !sink->output.has_reader)
        return;
    reader_link_make_room(&sink->output.reader);
    output_write_some(&sink->output, (struct bytes){rest, (size_t)(end + 1 - rest)}, written,
                      &ignored);
}

static bool take_text(struct sink *sink, struct bytes text, uint64_t lines, struct error *error) {
    struct totals *totals = &sink->index.totals;
    size_t written = 0;
    const bool taken =
        sink->job->output.form == FORM_SINGLE_FRAME
            ? single_frame_add(&sink->single_frame, text, error)
            : write_data(sink, text, (struct extent){lines, text.size}, &written, error);
    if (!taken && written)
        finish_line(sink, text, &written);
    totals->lines += taken ? lines : count_newlines((struct bytes){text.data, written});
    totals->text_bytes += taken ? text.size : written;
    return taken;
}

static void add_counts(struct output_counts *sum, const struct output_counts *counts) {
    sum->chunks += counts->chunks;
    sum->text_bytes += counts->text_bytes;
    sum->direct_text_bytes += counts->direct_text_bytes;
}

bool sink_take(void *self, const struct output_buffer *buffer, struct error *error) {
    struct sink *sink = self;
    const struct output_counts *counts = &buffer->counts;
    const struct bytes data = {buffer->data, counts->bytes};
    if (!(sink->job->output.form == FORM_FRAMES
              ? take_frames(sink, data, buffer->entries, counts, error)
              : take_text(sink, data, counts->lines, error)))
        return false;
    add_counts(&sink->taken, counts);
    show_progress(sink, (struct extent){0});
    return true;
}

/* ---- Finishing */

/* Programs tell a zstd file by its first four bytes, so it has to start with a data frame. */
static bool write_empty_frame(struct sink *sink, struct error *error) {
    const bool checksum = sink->job->output.has_checksums;
    uint8_t frame[FRAME_HEADER_BYTES + BLOCK_HEADER_BYTES + FRAME_CHECKSUM_BYTES];
    uint8_t *end =
        put_le(frame_write_header(frame, 0, checksum), LAST_BLOCK_FLAG, BLOCK_HEADER_BYTES);
    if (checksum)
        end = put_le(end, XXH64("", 0, 0), FRAME_CHECKSUM_BYTES);
    const struct bytes stored = {frame, (size_t)(end - frame)};
    uint8_t entry[FRAME_ENTRY_BYTES];
    frame_entry_write(entry, (struct frame_entry){(uint32_t)stored.size, 0, 0, frame_hash(stored)});
    return take_frames(sink, stored, entry, &(struct output_counts){.chunks = 1}, error);
}

static bool end_frames(struct sink *sink, struct error *error) {
    return (sink->index.totals.frames || write_empty_frame(sink, error)) &&
           ending_write(&sink->trailer, &sink->index, (struct byte_writer){write_bytes, sink},
                        &sink->ending, error);
}

bool sink_end(struct sink *sink) {
    const enum output_form form = sink->job->output.form;
    struct error *error = &sink->caller->error;
    return form == FORM_TEXT ||
           (form == FORM_FRAMES ? end_frames(sink, error)
                                : single_frame_end(&sink->single_frame, error));
}

bool sink_finish(struct sink *sink) {
    struct error *error = &sink->caller->error;
    if (!sink_end(sink) || !output_commit(&sink->output, sink->replaces, error) ||
        !output_sync_directory(&sink->output, error))
        return false;
    if (sink->job->output.form == FORM_FRAMES && !sink->ending.seek_table_bytes)
        caller_note(sink->caller, false,
                    "%s: has more frames than a seek table may list, so it has none",
                    sink->output.name);
    struct sink_figures figures = {0};
    sink_add_figures(sink, &figures);
    report_figures(sink->caller, sink->job, &figures);
    if (sink->output.type == OUTPUT_ATOMIC)
        caller_set_text_figure(sink->caller, PERMGEN_PATH, sink->output.name);
    return true;
}

enum cut_off sink_cut_off(const struct sink *sink) {
    const permgen_status status = sink->caller->error.status;
    if ((status != PERMGEN_CANCELLED && status != PERMGEN_CLOSED_PIPE) ||
        sink->job->output.form != FORM_TEXT || sink->output.type == OUTPUT_ATOMIC)
        return NOT_CUT_OFF;
    return sink->output.has_reader ? CUT_OFF_FROM_READER : CUT_OFF_IN_FILE;
}

void sink_say_reader_is_behind(const struct sink *sink) {
    error_append(&sink->caller->error,
                 "; wrote %" PRIu64 " lines, but the reader may be far behind: to go on, ",
                 sink->index.totals.lines);
}

void sink_add_figures(const struct sink *sink, struct sink_figures *figures) {
    figures->lines += sink->index.totals.lines;
    figures->text_bytes += sink->index.totals.text_bytes;
    figures->file_bytes += sink->file_bytes;
    add_counts(&figures->taken, &sink->taken);
}

void report_figures(struct caller *caller, const struct job *job,
                    const struct sink_figures *figures) {
    const struct output_counts *taken = &figures->taken;
    caller_set_figure(caller, PERMGEN_LINES, figures->lines);
    caller_set_figure(caller, PERMGEN_TEXT_BYTES, figures->text_bytes);
    caller_set_figure(caller, PERMGEN_FILE_BYTES, figures->file_bytes);
    caller_set_figure(caller, PERMGEN_RESUMED_TEXT_BYTES, figures->text_bytes - taken->text_bytes);
    caller_set_figure(caller, PERMGEN_CHUNKS, taken->chunks);
    if (job->output.form != FORM_TEXT) {
        caller_set_figure(caller, PERMGEN_DIRECT_TEXT_BYTES, taken->direct_text_bytes);
        caller_set_figure(caller, PERMGEN_LIBZSTD_TEXT_BYTES,
                          taken->text_bytes - taken->direct_text_bytes);
    }
}
