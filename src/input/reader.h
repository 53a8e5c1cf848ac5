/* One pass over a job's lists, handing out the words that its rules let through. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/keys.h"
#include "input/pool.h"
#include "input/units.h"

struct reader_setup {
    struct list *lists;
    size_t list_count;
    const struct input_rules *rules;
    struct pool_builder *pool; /* with --pool: it gets the lines, and no word is handed out */
    const struct stop *stop;
    struct oddity_log *oddities; /* gets each note as soon as its cause is met */
    bool again;                  /* another pass will follow, so spool pipes */
    bool announce_waits;         /* return PULL_WAITING before a read that may block */
};

/* What a pass has met so far. */
struct input_report {
    uint64_t words;                                       /* handed out, or put in the pool */
    uint64_t wrong_length, anagrams, bad_lines, comments; /* left out */

    struct error first_bad;
};

struct reader;

/* NULL if memory ran out. */
struct reader *reader_new(const struct reader_setup *setup);
void reader_free(struct reader *reader);

struct word_source reader_source(struct reader *reader);

/* Reads whatever is left. */
bool reader_drain(struct reader *reader, struct error *error);

const struct input_report *reader_report(const struct reader *reader);

/* Of the words handed out so far. */
struct words_hash reader_hash(struct reader *reader);

#endif
