/* Takes a split's output in order, and sees each part through to a file, with a sink of its own.
 *
 * A part that is full is synced in the background while the next ones are written, and gets its
 * name once that is done. A *stretch* is consecutive parts that are still to be written, of which
 * only the first may have been begun by an earlier run. */
#ifndef SINK_PARTS_H
#define SINK_PARTS_H

#include "sink/sink.h"

struct parts_sink;

struct parts_setup {
    const struct job *job;
    struct caller *caller;
    const char *pattern; /* of the names, with {n} */
    const struct split_parts *split;
    const struct range *range;
    struct words_hash words;
};

/* Borrows what the setup points to. It checks every part's name and, for --resume, finds the parts
 * that are complete. NULL on failure. */
struct parts_sink *parts_sink_new(const struct parts_setup *setup);

/* Accepts NULL. Parts that are full still get their names. After a failure, the message says how to
 * go on. */
void parts_sink_free(struct parts_sink *parts);

bool parts_are_complete(const struct parts_sink *parts);

/* The room for the parts, with what earlier runs have filled. UINT64_MAX if there is no telling. */
uint64_t parts_free_bytes(const struct parts_sink *parts);

/* Begins the progress. */
void parts_begin(struct parts_sink *parts, double total_text_bytes);

/* Parts count from 0 here. */
struct stretch {
    uint64_t first, end;
    uint64_t resumed_lines; /* of the first */
    struct big offset;      /* of the first, in the selection */
};

/* Opens the first part of the next stretch. */
enum pull parts_next_stretch(struct parts_sink *parts, struct stretch *stretch);

/* `self` is the parts' sink. A buffer must not go on from one part into the next. */
bool parts_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Sets the figures, after the last stretch. */
void parts_report(struct parts_sink *parts);

#endif
