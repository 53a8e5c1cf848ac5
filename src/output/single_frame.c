#include "output/single_frame.h"

#include "core/system.h"
#include "zstd/libzstd.h"

#include <poll.h>

/* libzstd starts its threads at the first call, and says only that an allocation failed. */
static bool threads_start(ZSTD_CCtx *context) {
    return !ZSTD_isError(
        ZSTD_compressStream2(context, &(ZSTD_outBuffer){0}, &(ZSTD_inBuffer){0}, ZSTD_e_continue));
}

bool single_frame_open(struct single_frame *frame, const struct output_rules *rules,
                       uint64_t text_bytes, unsigned threads, struct error *error) {
    for (; threads; threads /= 2) {
        ZSTD_freeCCtx(frame->context);
        frame->context = libzstd_new(rules->level, rules->has_checksums, error);
        if (!frame->context ||
            !libzstd_start_single_frame(frame->context, text_bytes, threads, error))
            return false;
        if (threads_start(frame->context))
            return true;
        /* The threads that did start count against the limit for a moment more. */
        poll(NULL, 0, 20);
    }
    return fail(error, PERMGEN_FAILED,
                "--single-frame: libzstd cannot get a thread, or its memory");
}

static bool feed(struct single_frame *frame, struct bytes text, ZSTD_EndDirective directive,
                 struct error *error) {
    uint8_t buffer[64 * KIB];
    ZSTD_inBuffer in = {text.data, text.size, 0};
    size_t unflushed;
    frame->is_busy = true;
    do {
        ZSTD_outBuffer out = {buffer, sizeof buffer, 0};
        if (!stop_check(frame->stop, error))
            return false;
        unflushed = ZSTD_compressStream2(frame->context, &out, &in, directive);
        if (!libzstd_check(unflushed, error) ||
            !frame->writer.write(frame->writer.self, (struct bytes){buffer, out.pos}, error))
            return false;
    } while (directive == ZSTD_e_end ? unflushed != 0 : in.pos < in.size);
    return true;
}

bool single_frame_add(struct single_frame *frame, struct bytes text, struct error *error) {
    return feed(frame, text, ZSTD_e_continue, error);
}

bool single_frame_end(struct single_frame *frame, struct error *error) {
    frame->is_busy = !feed(frame, bytes_of(""), ZSTD_e_end, error);
    return !frame->is_busy;
}

static void *free_context(void *context) {
    ZSTD_freeCCtx(context);
    return NULL;
}

/* Freeing waits for libzstd's threads, which cannot be stopped and at a high level take many
 * seconds. So that a call can end at once, a thread of its own does that. */
void single_frame_close(struct single_frame *frame) {
    pthread_t thread;
    if (frame->is_busy && thread_start(&thread, free_context, frame->context))
        pthread_detach(thread);
    else
        ZSTD_freeCCtx(frame->context);
}
