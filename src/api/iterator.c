#include "api/iterator.h"

#include "run/preflight.h"

#include <stdlib.h>

struct line_iterator {
    struct caller *caller;
    struct preflight preflight;
    struct pass pass;
    struct cursor cursor;
};

/* The words are read as the lines are, unless there is a catalog of them. */
static bool start(struct line_iterator *iterator, const struct job *job, struct caller *caller,
                  uint8_t *batch) {
    struct preflight *preflight = &iterator->preflight;
    iterator->caller = caller;
    preflight_init(preflight, job, caller);
    if (!preflight_select(preflight))
        return false;
    if (preflight->has_read_input)
        preflight_notes(preflight);
    if (!preflight->catalog && !pass_open(&iterator->pass, job, caller, PASS_PROMPTLY))
        return false;
    caller_end_phase(caller); /* from here on, the batches are all the progress there is */
    iterator->cursor =
        (struct cursor){.selection = &preflight->selection,
                        .catalog = preflight->catalog,
                        .sections = iterator->pass.sections,
                        .stop = &caller->stop,
                        .chunk_size = MIN(job->output.chunk_size, CURSOR_BATCH_BYTES)};
    iterator->cursor.batch = batch;
    return true;
}

struct line_iterator *iterator_new(const struct job *job, struct caller *caller,
                                   uint8_t batch[CURSOR_BATCH_CAPACITY]) {
    struct line_iterator *iterator = calloc(1, sizeof *iterator);
    if (iterator ? start(iterator, job, caller, batch) : fail_memory(&caller->error))
        return iterator;
    iterator_free(iterator);
    return NULL;
}

void iterator_free(struct line_iterator *iterator) {
    if (!iterator)
        return;
    cursor_destroy(&iterator->cursor);
    pass_close(&iterator->pass);
    preflight_free(&iterator->preflight);
    free(iterator);
}

size_t iterator_next(struct line_iterator *iterator) {
    struct bytes batch;
    if (cursor_next_batch(&iterator->cursor, &batch, &iterator->caller->error) && !batch.size)
        preflight_conclude(&iterator->preflight, &iterator->pass,
                           big_clamp(&iterator->cursor.next_line));
    return batch.size;
}
