/* Takes a write's output in order, and sees each part through to a file, with a sink of its own.
 * With no split, there is one part: the *only* output.
 *
 * A part that is full is synced in the background while the next ones are written, and gets its
 * name once that is done. A *stretch* is consecutive parts that are still to be written, of which
 * only the first may have been begun by an earlier run. */
#ifndef OUTPUT_PARTS_H
#define OUTPUT_PARTS_H

#include "output/description.h"
#include "output/sink.h"

struct parts;

/* Makes the checks that need no input. NULL on failure. */
struct parts *parts_new(const struct job *job, struct caller *caller,
                        struct destination destination);
/* Accepts NULL. Parts that are full still get their names. After a failure, the message says how to
 * go on. */
void parts_free(struct parts *parts);

/* NULL for a split. */
struct sink *parts_only_sink(const struct parts *parts);
/* The only output's name, or the pattern of a split's names. */
const char *parts_name(const struct parts *parts);

/* What the preflight has found. */
struct parts_layout {
    const struct split_parts *split;
    const struct range *range;
    struct words_hash words;
    double total_text_bytes; /* 0 if not known */
};

/* Borrows what the layout points to. It checks every part's name and, for --resume, finds the parts
 * that are complete. */
bool parts_survey(struct parts *parts, struct parts_layout layout);

bool parts_are_complete(const struct parts *parts);
/* The room for the parts, with what earlier runs have filled. UINT64_MAX if there is no telling. */
uint64_t parts_free_bytes(const struct parts *parts);

/* Parts count from 0 here. */
struct stretch {
    uint64_t first, end;
    uint64_t resumed_lines; /* of the first */
    struct big offset;      /* of the first, in the selection */
};

/* Opens the first part of the next stretch. */
enum pull parts_next_stretch(struct parts *parts, struct stretch *stretch);

/* `self` is the parts. A buffer must not go on from one part into the next. */
bool parts_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Gives the only output its ending and its name. */
bool parts_end_only_output(struct parts *parts);

/* Sets the figures, after the last stretch. */
void parts_report(struct parts *parts);

#endif
