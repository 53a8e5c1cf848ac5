/* A copy of a job's words, with marks that say where its sections start, in lines and in bytes. A
 * reader can then go to any line or byte, forwards or back, without reading the lists again.
 *
 * Each section has a mark until the marks outgrow their memory. Then every other one goes, and a
 * reader walks on from the mark before. */
#ifndef PLAN_CATALOG_H
#define PLAN_CATALOG_H

#include "plan/sections.h"
#include "plan/word_store.h"

/* The words and the marks each keep within --memory divided by this. */
enum { CATALOG_MEMORY_DIVISOR = 16 };

/* Once it is finished it does not change, and threads may share it. */
struct catalog {
    const struct line_rules *rules;
    struct big lines, text_bytes;
    uint64_t sections; /* that have lines */
    size_t line_bytes; /* of every line, or 0 if that is not known to be one size */
    size_t narrowest_line, widest_line; /* no line is smaller, or larger */
    size_t counter_bytes; /* about the most that counting takes, on the way to a line */
    bool needs_counting;  /* some section whose node was opened has no arithmetic */

    struct word_store words;
    const struct word *pool; /* unless NULL, the only word */
    bool has_one_word;       /* with lines: that pool, or else `word` */
    struct word word;
    struct tree tree; /* of that one word; the readers share a pool's */

    struct buffer marks;
    size_t mark_count, limbs; /* `limbs` are those of each number in a mark */
    uint64_t mark_spacing;    /* in sections */

    /* To shorten the search for a line, the lines are cut into as many equal slices as there are
     * marks. This is the first mark in or after each slice, and then the number of marks. */
    uint32_t *first_mark;
    double slices_a_line;
};

/* Goes through all the sections. It borrows their rules, and their pool. NULL on failure. */
struct catalog *catalog_new(struct sections *sections, size_t memory, struct error *error);

/* Call this once those sections have been freed, so that a pool has only one tree at a time. */
bool catalog_finish(struct catalog *catalog, const struct stop *stop, struct error *error);

/* Accepts NULL. */
void catalog_free(struct catalog *catalog);

static inline size_t catalog_memory(const struct catalog *catalog) {
    return catalog->words.recent.size + catalog->marks.size +
           catalog->mark_count * sizeof *catalog->first_mark;
}

/* The size of the line that starts there. Rows of numbers have no newline to look for. */
static inline size_t catalog_size_of_line(const struct catalog *catalog, const uint8_t *line) {
    return catalog->line_bytes ? catalog->line_bytes
                               : (size_t)((const uint8_t *)rawmemchr(line, '\n') + 1 - line);
}

/* Those of its one word, or else 0. */
static inline uint32_t catalog_spellings(const struct catalog *catalog) {
    return catalog->has_one_word ? catalog->tree.spellings : 0;
}

/* For a catalog that has lines, to about a hundredth of a byte. */
static inline double catalog_mean_line_bytes(const struct catalog *catalog) {
    struct big scaled;
    big_scale(&scaled, &catalog->text_bytes, 128, 1);
    return (double)big_quotient(&scaled, &catalog->lines) / 128;
}

/* For one thread. Its sections start before the first. After a failure it can only be freed. */
struct catalog_reader {
    const struct catalog *catalog;
    struct sections *sections;
    size_t place, next_place; /* of its word and the next, in the store */
    struct buffer lines;      /* for drawn.h */
    struct word word;
};

/* NULL if memory ran out. */
struct catalog_reader *catalog_reader_new(const struct catalog *catalog, const struct stop *stop);

/* Accepts NULL. */
void catalog_reader_free(struct catalog_reader *reader);

/* The positions and offsets below are the whole job's, and must be within it. */

/* Goes to the section that holds the position, and sets `rank` within it. */
bool catalog_go_to(struct catalog_reader *reader, const struct big *position, struct big *rank,
                   struct error *error);

/* The size of the text before a position, which may be one past the last. */
bool catalog_bytes_before(struct catalog_reader *reader, const struct big *position,
                          struct big *bytes, struct error *error);

/* The line that holds the byte at `offset`, and how far into the line that is. */
bool catalog_find_byte(struct catalog_reader *reader, const struct big *offset,
                       struct big *position, size_t *column, struct error *error);

#endif
