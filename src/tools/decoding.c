#include "tools/decoding.h"

#include "core/system.h"
#include "run/budget.h"
#include "zstd/frame.h"

#include <inttypes.h>
#include <stdlib.h>

#define NO_END UINT64_MAX

/* One file's. Each attempt to read a frame gets a ticket, which counts from 0. */
struct decoding {
    struct frame_reader *reader;
    struct frame_consumer consumer;
    const struct stop *stop;

    pthread_mutex_t lock; /* guards the reader, and the rest */
    pthread_cond_t turn_passed;
    uint64_t tickets, turn; /* `turn` is the next to be consumed, if that is done in order */
    uint64_t end_ticket;    /* the earliest at which there is a reason to end */
    struct error outcome;   /* that reason, if it is a failure */
    bool is_at_end_of_file; /* or else, if that is the reason */
    uint64_t lines;
};

struct frame_decoder {
    pthread_t thread;
    struct decoding *decoding;
    ZSTD_DCtx *context;
    uint8_t *frame, *text;
};

struct decoders {
    struct caller *caller;
    unsigned count;
    struct frame_decoder each[];
};

struct decoders *decoders_new(const struct job *job, struct caller *caller) {
    const unsigned count = budget_threads(&job->resources, FRAME_READER_BYTES,
                                          2 * frame_bound(CHUNK_MAX_BYTES), &caller->error);
    if (!count)
        return NULL;
    struct decoders *decoders = calloc(1, sizeof *decoders + count * sizeof *decoders->each);
    bool is_made = decoders != NULL;
    while (is_made && decoders->count < count) {
        struct frame_decoder *decoder = &decoders->each[decoders->count++];
        decoder->context = ZSTD_createDCtx();
        decoder->frame = malloc(frame_bound(CHUNK_MAX_BYTES));
        decoder->text = malloc(CHUNK_MAX_BYTES);
        is_made = decoder->context && decoder->frame && decoder->text;
    }
    if (is_made) {
        decoders->caller = caller;
        return decoders;
    }
    decoders_free(decoders);
    fail_memory(&caller->error);
    return NULL;
}

void decoders_free(struct decoders *decoders) {
    for (unsigned i = 0; decoders && i < decoders->count; i++) {
        ZSTD_freeDCtx(decoders->each[i].context);
        free(decoders->each[i].frame);
        free(decoders->each[i].text);
    }
    free(decoders);
}

static bool decode(const struct frame_decoder *decoder, struct decoded_frame *frame,
                   struct error *fault) {
    const struct stored_frame *stored = &frame->stored;
    const size_t size = ZSTD_decompressDCtx(decoder->context, decoder->text, CHUNK_MAX_BYTES,
                                            stored->bytes.data, stored->bytes.size);
    const char *cause = ZSTD_isError(size) ? ZSTD_getErrorName(size) : "it does not end a line";
    if (size == stored->entry.text_bytes && (!size || decoder->text[size - 1] == '\n')) {
        frame->text = (struct bytes){decoder->text, size};
        frame->lines = count_newlines(frame->text);
        if (stored->entry.lines == frame->lines || stored->entry.lines == LINES_UNKNOWN)
            return true;
        cause = "it has another number of lines than the index says";
    }
    return fail_input(fault, "%s: damaged: frame %" PRIu64 ", at byte %" PRIu64 ": %s",
                      frame_reader_path(decoder->decoding->reader), stored->number, stored->offset,
                      cause);
}

/* ---- These are called with the lock held. */

static void end_at(struct decoding *decoding, uint64_t ticket, const struct error *outcome) {
    if (ticket >= decoding->end_ticket)
        return;
    decoding->end_ticket = ticket;
    decoding->outcome = *outcome;
    decoding->is_at_end_of_file = false;
}

static bool read_frame(struct frame_decoder *decoder, struct stored_frame *frame,
                       struct error *fault) {
    struct decoding *decoding = decoder->decoding;
    const struct frame_consumer *consumer = &decoding->consumer;
    if (decoding->end_ticket != NO_END)
        return false;
    if (!stop_check(decoding->stop, fault) ||
        frame_reader_next(decoding->reader, frame, fault) != PULL_ITEM) {
        end_at(decoding, decoding->tickets, fault);
        decoding->is_at_end_of_file = !fault->status;
        return false;
    }
    frame->bytes.data = memcpy(decoder->frame, frame->bytes.data, frame->bytes.size);
    if (consumer->needs_next && !consumer->needs_next(consumer->self, &frame->entry))
        end_at(decoding, decoding->tickets + 1, fault);
    return true;
}

/* A consumer in order may wait for a slow reader, so the others go on reading meanwhile. */
static bool consume(struct decoding *decoding, const struct decoded_frame *frame,
                    struct error *fault) {
    const struct frame_consumer *consumer = &decoding->consumer;
    decoding->lines += frame->lines;
    if (consumer->is_ordered)
        pthread_mutex_unlock(&decoding->lock);
    const enum pull pulled = consumer->take(consumer->self, frame, fault);
    if (consumer->is_ordered)
        pthread_mutex_lock(&decoding->lock);
    return pulled == PULL_ITEM;
}

/* ---- The threads */

static void *decode_frames(void *argument) {
    struct frame_decoder *decoder = argument;
    struct decoding *decoding = decoder->decoding;
    struct decoded_frame frame;
    struct error fault = {0};
    pthread_mutex_lock(&decoding->lock);
    while (read_frame(decoder, &frame.stored, &fault)) {
        const uint64_t ticket = decoding->tickets++;
        pthread_mutex_unlock(&decoding->lock);
        const bool is_sound = decode(decoder, &frame, &fault);
        pthread_mutex_lock(&decoding->lock);
        while (decoding->consumer.is_ordered && decoding->turn != ticket)
            pthread_cond_wait(&decoding->turn_passed, &decoding->lock);
        if (ticket < decoding->end_ticket && !(is_sound && consume(decoding, &frame, &fault)))
            end_at(decoding, ticket, &fault);
        decoding->turn++;
        pthread_cond_broadcast(&decoding->turn_passed);
    }
    pthread_mutex_unlock(&decoding->lock);
    return NULL;
}

/* The calling thread is the first decoder, and makes do with as many others as will start. */
bool decode_file(struct decoders *decoders, struct frame_reader *reader,
                 struct frame_consumer consumer) {
    struct error *error = &decoders->caller->error;
    /* A copy, since the thread that reaches the trailer reads it again. */
    const struct totals totals = frame_reader_trailer(reader)->totals;
    struct decoding decoding = {.reader = reader,
                                .consumer = consumer,
                                .stop = &decoders->caller->stop,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .turn_passed = PTHREAD_COND_INITIALIZER,
                                .end_ticket = NO_END,
                                .lines = frame_reader_lines_passed(reader)};
    struct frame_decoder *each = decoders->each;
    for (unsigned i = 0; i < decoders->count; i++)
        each[i].decoding = &decoding;
    unsigned started = 1;
    while (started < MIN(decoders->count, totals.frames) &&
           thread_start(&each[started].thread, decode_frames, &each[started]))
        started++;
    decode_frames(each);
    while (--started)
        pthread_join(each[started].thread, NULL);
    if (decoding.outcome.status)
        return fail_with(error, &decoding.outcome);
    return !decoding.is_at_end_of_file || decoding.lines == totals.lines ||
           fail_input(error, "%s: damaged: its lines do not add up to the trailer's total",
                      frame_reader_path(reader));
}
