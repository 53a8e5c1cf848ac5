/* Decodes files on all cores. Threads take turns at one reader, and decode side by side. */
#include "api/handle.h"
#include "file/frame_reader.h"
#include "os/system.h"
#include "pipeline/budget.h"
#include "tools/shards.h"

#include <inttypes.h>
#include <stdlib.h>

struct verifier {
    permgen_job *job;
    const char *path;
    double total_text_bytes;

    pthread_mutex_t lock; /* guards the rest, and the job's error */
    struct frame_reader *reader;
    bool is_read;
    uint64_t fault_offset; /* of the earliest fault so far */
    uint64_t lines, text_bytes;
};

struct checker {
    pthread_t thread;
    struct verifier *verifier;
    ZSTD_DCtx *context;
    uint8_t *frame, *text;
};

/* The lock must be held. Threads may find faults in any order, but the earliest one is reported. */
static void record_fault(struct verifier *verifier, uint64_t offset, const struct error *fault) {
    struct error *error = &verifier->job->error;
    if (error->status && offset >= verifier->fault_offset)
        return;
    *error = *fault;
    verifier->fault_offset = offset;
}

static bool take_frame(struct checker *checker, struct stored_frame *frame) {
    struct verifier *verifier = checker->verifier;
    struct error fault;
    error_clear(&fault);
    if (verifier->is_read || verifier->job->error.status)
        return false;
    const bool going = !verifier->job->stop || fail_cancelled(&fault);
    if (!going || frame_reader_next(verifier->reader, frame, &fault) != PULL_ITEM) {
        verifier->is_read = true;
        if (fault.status)
            record_fault(verifier, UINT64_MAX, &fault);
        return false;
    }
    frame->bytes.data = memcpy(checker->frame, frame->bytes.data, frame->bytes.size);
    return true;
}

static uint64_t count_lines(const uint8_t *text, size_t size) {
    enum { STRETCH = 128 }; /* a fixed length and a one-byte sum let the compiler use vectors */
    uint64_t lines = 0;
    for (; size >= STRETCH; size -= STRETCH, text += STRETCH) {
        uint8_t some = 0;
        for (size_t i = 0; i < STRETCH; i++)
            some = (uint8_t)(some + (text[i] == '\n'));
        lines += some;
    }
    while (size)
        lines += text[--size] == '\n';
    return lines;
}

static bool decode(const struct checker *checker, const struct stored_frame *frame, uint64_t *lines,
                   struct error *fault) {
    const size_t size = ZSTD_decompressDCtx(checker->context, checker->text, CHUNK_MAX_BYTES,
                                            frame->bytes.data, frame->bytes.size);
    if (size == frame->text_bytes && (!size || checker->text[size - 1] == '\n')) {
        *lines = count_lines(checker->text, size);
        return true;
    }
    return fail_input(fault, "%s: damaged: frame %" PRIu64 ", at byte %" PRIu64 ": %s",
                      checker->verifier->path, frame->number, frame->offset,
                      ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it does not end a line");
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
        verifier->text_bytes += frame.text_bytes;
        job_progress(verifier->job,
                     (permgen_progress){verifier->text_bytes, 0, verifier->total_text_bytes});
    }
    pthread_mutex_unlock(&verifier->lock);
    return NULL;
}

/* The calling thread is the first checker, and does with as many others as will start. */
static bool check_file(struct verifier *verifier, struct checker *checkers, unsigned count,
                       const char *path) {
    struct error *error = &verifier->job->error, ignored = {0};
    const uint64_t lines_before = verifier->lines;
    verifier->path = path;
    verifier->is_read = false;
    verifier->reader = frame_reader_open(path, error);
    if (!verifier->reader)
        return false;
    unsigned started = 1;
    while (started < count &&
           thread_start(&checkers[started].thread, check_frames, &checkers[started], &ignored))
        started++;
    check_frames(checkers);
    while (--started)
        pthread_join(checkers[started].thread, NULL);

    if (verifier->lines - lines_before != frame_reader_trailer(verifier->reader)->totals.lines)
        fail_input(error, "%s: damaged: its lines do not add up to the trailer's total", path);
    frame_reader_close(verifier->reader);
    return !error->status;
}

static bool equip(struct checker *checker, struct verifier *verifier) {
    checker->verifier = verifier;
    checker->context = ZSTD_createDCtx();
    checker->frame = malloc(frame_bound(CHUNK_MAX_BYTES));
    checker->text = malloc(CHUNK_MAX_BYTES);
    return (checker->context && checker->frame && checker->text) ||
           fail_memory(&verifier->job->error);
}

static bool check_files(permgen_job *job, const char *const *paths, size_t count,
                        const struct totals *sum) {
    const unsigned threads = budget_threads(&job->options, job->options.memory, FRAME_READER_BYTES,
                                            2 * frame_bound(CHUNK_MAX_BYTES), &job->error);
    struct checker *checkers = threads ? calloc(threads, sizeof *checkers) : NULL;
    if (!checkers)
        return fail_memory(&job->error);
    struct verifier verifier = {
        .job = job, .total_text_bytes = (double)sum->text_bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool sound = true;
    for (unsigned i = 0; sound && i < threads; i++)
        sound = equip(&checkers[i], &verifier);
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

permgen_status permgen_verify(permgen_job *job, const char *const *paths, size_t count) {
    job_begin(job);
    struct totals sum;
    struct shard *shards = shards_load(paths, count, &sum, &job->error);
    if (shards && shards_check(shards, count, &job->error) &&
        check_files(job, paths, count, &sum)) {
        job_set_figure(job, PERMGEN_LINES, sum.lines);
        job_set_figure(job, PERMGEN_TEXT_BYTES, sum.text_bytes);
        job_set_figure(job, PERMGEN_CHUNKS, sum.frames);
    }
    free(shards);
    return job_end(job);
}
