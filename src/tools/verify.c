/* Threads take turns at reading a frame, and decode side by side. */
#include "tools/verify.h"

#include "core/threads.h"
#include "file/frame_reader.h"
#include "pipeline/budget.h"
#include "tools/shards.h"

#include <inttypes.h>
#include <stdlib.h>

struct verifier {
    struct caller *caller;
    bool is_quick;
    const char *path; /* of the file in hand */

    pthread_mutex_t lock; /* guards the rest, and the caller's error */
    uint64_t text_bytes;  /* of all the files so far */
    struct frame_reader *reader;
    bool is_read;                         /* it has ended or failed */
    bool lacks_checksums, has_old_frames; /* some frame has none; some was written as version 1 */
    uint64_t lines;
    uint64_t fault_offset; /* of the earliest fault so far */
};

struct checker {
    pthread_t thread;
    struct verifier *verifier;
    ZSTD_DCtx *context;
    uint8_t *frame, *text;
};

/* The lock must be held. Threads may find faults in any order, but the earliest one is reported. */
static void record_fault(struct verifier *verifier, uint64_t offset, const struct error *fault) {
    struct error *error = &verifier->caller->error;
    if (error->status && offset >= verifier->fault_offset)
        return;
    *error = *fault;
    verifier->fault_offset = offset;
}

static bool take_frame(struct checker *checker, struct stored_frame *frame) {
    struct verifier *verifier = checker->verifier;
    struct error fault;
    error_clear(&fault);
    if (verifier->is_read || verifier->caller->error.status)
        return false;
    const bool going = stop_check(&verifier->caller->stop, &fault);
    if (!going || frame_reader_next(verifier->reader, frame, &fault) != PULL_ITEM) {
        verifier->is_read = true;
        if (fault.status)
            record_fault(verifier, UINT64_MAX, &fault);
        return false;
    }
    frame->bytes.data = memcpy(checker->frame, frame->bytes.data, frame->bytes.size);
    return true;
}

static bool decode(const struct checker *checker, const struct stored_frame *frame, uint64_t *lines,
                   struct error *fault) {
    const size_t size = ZSTD_decompressDCtx(checker->context, checker->text, CHUNK_MAX_BYTES,
                                            frame->bytes.data, frame->bytes.size);
    const char *cause = ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it does not end a line";
    if (size == frame->entry.text_bytes && (!size || checker->text[size - 1] == '\n')) {
        *lines = count_newlines((struct bytes){checker->text, size});
        if (frame->entry.lines == *lines || frame->entry.lines == LINES_UNKNOWN)
            return true;
        cause = "it has another number of lines than the index says";
    }
    return fail_input(fault, "%s: damaged: frame %" PRIu64 ", at byte %" PRIu64 ": %s",
                      checker->verifier->path, frame->number, frame->offset, cause);
}

/* The lock must be held, if there are other threads. */
static void count_frame(struct verifier *verifier, const struct stored_frame *frame) {
    verifier->lacks_checksums |= !frame_has_checksum(frame->bytes.data);
    verifier->has_old_frames |= frame->entry.lines == LINES_UNKNOWN;
    verifier->text_bytes += frame->entry.text_bytes;
    caller_progress(verifier->caller, verifier->text_bytes);
}

static void *check_frames(void *argument) {
    struct checker *checker = argument;
    struct verifier *verifier = checker->verifier;
    struct stored_frame frame;
    struct error fault = {0};
    pthread_mutex_lock(&verifier->lock);
    while (take_frame(checker, &frame)) {
        pthread_mutex_unlock(&verifier->lock);
        uint64_t lines = 0;
        const bool sound = decode(checker, &frame, &lines, &fault);
        pthread_mutex_lock(&verifier->lock);
        if (!sound)
            record_fault(verifier, frame.offset, &fault);
        verifier->lines += lines;
        count_frame(verifier, &frame);
    }
    pthread_mutex_unlock(&verifier->lock);
    return NULL;
}

/* The calling thread is the first checker, and makes do with as many others as will start. */
static bool decode_file(struct verifier *verifier, struct checker *checkers, unsigned count) {
    struct error *error = &verifier->caller->error;
    const uint64_t lines = frame_reader_trailer(verifier->reader)->totals.lines;
    unsigned started = 1;
    while (started < count &&
           thread_start(&checkers[started].thread, check_frames, &checkers[started]))
        started++;
    check_frames(checkers);
    while (--started)
        pthread_join(checkers[started].thread, NULL);
    return !error->status &&
           (verifier->lines == lines ||
            fail_input(error, "%s: damaged: its lines do not add up to the trailer's total",
                       verifier->path));
}

/* The reader does all the checking. */
static bool read_file(struct verifier *verifier) {
    struct stored_frame frame;
    enum pull pulled;
    while ((pulled = frame_reader_next(verifier->reader, &frame, &verifier->caller->error)) ==
           PULL_ITEM)
        count_frame(verifier, &frame);
    return pulled == PULL_END;
}

static void note_version_1(const struct verifier *verifier) {
    caller_note(verifier->caller, false,
                "%s: format version 1 has no hashes, so %sthe order of its frames%s could not be "
                "checked",
                verifier->path,
                verifier->is_quick ? "it was decoded in spite of --quick, and " : "",
                verifier->lacks_checksums ? " and, with no checksums, its letters" : "");
}

static bool check_file(struct verifier *verifier, struct checker *checkers, unsigned count,
                       const char *path) {
    verifier->path = path;
    verifier->is_read = verifier->lacks_checksums = verifier->has_old_frames = false;
    verifier->lines = 0;
    verifier->reader = frame_reader_open(path, &verifier->caller->stop, &verifier->caller->error);
    if (!verifier->reader)
        return false;
    const bool has_index = trailer_has_index(frame_reader_trailer(verifier->reader));
    const bool sound = verifier->is_quick && has_index ? read_file(verifier)
                                                       : decode_file(verifier, checkers, count);
    if (sound && !has_index)
        note_version_1(verifier);
    else if (sound && verifier->has_old_frames && (verifier->is_quick || verifier->lacks_checksums))
        caller_note(verifier->caller, false,
                    "%s: was merged from format version 1, so its hashes cannot show damage from "
                    "before the merge",
                    path);
    frame_reader_close(verifier->reader);
    return sound;
}

static bool checker_init(struct checker *checker, struct verifier *verifier) {
    checker->verifier = verifier;
    checker->context = ZSTD_createDCtx();
    checker->frame = malloc(frame_bound(CHUNK_MAX_BYTES));
    checker->text = malloc(CHUNK_MAX_BYTES);
    return (checker->context && checker->frame && checker->text) ||
           fail_memory(&verifier->caller->error);
}

static bool check_files(const struct job *job, struct caller *caller, const char *const *paths,
                        size_t count, const struct totals *sum) {
    const unsigned threads = budget_threads(&job->resources, FRAME_READER_BYTES,
                                            2 * frame_bound(CHUNK_MAX_BYTES), &caller->error);
    if (!threads)
        return false;
    struct checker *checkers = calloc(threads, sizeof *checkers);
    if (!checkers)
        return fail_memory(&caller->error);
    struct verifier verifier = {.caller = caller,
                                .is_quick = job->verifies_quickly,

                                .lock = PTHREAD_MUTEX_INITIALIZER};
    bool sound = true;
    caller_begin_work(caller, 0, (double)sum->text_bytes);
    for (unsigned i = 0; sound && i < threads; i++)
        sound = checker_init(&checkers[i], &verifier);
    for (size_t i = 0; sound && i < count; i++)
        sound = check_file(&verifier, checkers, threads, paths[i]);
    for (unsigned i = 0; i < threads; i++) {
        ZSTD_freeDCtx(checkers[i].context);
        free(checkers[i].frame);
        free(checkers[i].text);
    }
    free(checkers);
    return sound;
}

bool verify_files(const struct job *job, struct caller *caller, const char *const *paths,
                  size_t count) {
    struct totals sum;
    struct shard *shards = shards_load(paths, count, &sum, caller);
    const bool sound = shards && shards_check(shards, count, &caller->error) &&
                       check_files(job, caller, paths, count, &sum);
    if (sound) {
        caller_set_figure(caller, PERMGEN_LINES, sum.lines);
        caller_set_figure(caller, PERMGEN_TEXT_BYTES, sum.text_bytes);
        caller_set_figure(caller, PERMGEN_CHUNKS, sum.frames);
    }
    free(shards);
    return sound;
}
