#include "api/iterator.h"

#include "cpu/enumerator.h"
#include "preflight/preflight.h"

#include <stdlib.h>

struct line_iterator {
    struct caller *caller;
    struct preflight preflight;
    struct pass pass;
    struct enumerator *enumerator;
    uint64_t lines; /* handed out so far */
};

static bool start(struct line_iterator *iterator, const struct job *job, struct caller *caller) {
    iterator->caller = caller;
    preflight_init(&iterator->preflight, job, caller);
    iterator->enumerator = enumerator_new(instruction_set_at(0), &caller->stop);
    if (!iterator->enumerator)
        return fail_memory(&caller->error);
    if (job_needs_total(job)) {
        if (!preflight_measure(&iterator->preflight))
            return false;
        preflight_notes(&iterator->preflight);
    }
    const bool opened = pass_open(&iterator->pass, job, caller, PASS_PROMPTLY);
    caller_end_phase(caller); /* from here on, the batches are all the progress there is */
    return opened && pass_plan(&iterator->pass, &iterator->preflight.selection,
                               MIN(job->output.chunk_size, ITERATOR_BATCH_BYTES), &caller->error);
}

struct line_iterator *iterator_new(const struct job *job, struct caller *caller) {
    struct line_iterator *iterator = calloc(1, sizeof *iterator);
    if (iterator ? start(iterator, job, caller) : fail_memory(&caller->error))
        return iterator;
    iterator_free(iterator);
    return NULL;
}

void iterator_free(struct line_iterator *iterator) {
    if (!iterator)
        return;
    pass_close(&iterator->pass);
    preflight_free(&iterator->preflight);
    enumerator_free(iterator->enumerator);
    free(iterator);
}

size_t iterator_next(struct line_iterator *iterator, uint8_t batch[ITERATOR_BATCH_CAPACITY]) {
    struct caller *caller = iterator->caller;
    if (!stop_check(&caller->stop, &caller->error))
        return 0;
    struct chunk *chunk;
    const enum pull pulled = planner_next(iterator->pass.planner, &chunk, &caller->error);
    if (pulled == PULL_END)
        preflight_conclude(&iterator->preflight, &iterator->pass, iterator->lines);
    if (pulled != PULL_ITEM)
        return 0;
    const bool made = enumerate_text(iterator->enumerator, chunk, batch, &caller->error);
    const size_t size = made ? chunk->text_bytes : 0;
    iterator->lines += chunk->lines;
    free(chunk);
    return size;
}
