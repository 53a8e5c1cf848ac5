/* A job's lines as a row of sections: one for each word and each number of units taken from it.
 * Counting, ranking and planning all go along this row. */
#ifndef PLAN_SECTIONS_H
#define PLAN_SECTIONS_H

#include "core/subtree.h"
#include "plan/ranks.h"

/* What turns a word into lines. */
struct line_rules {
    unsigned take_min, take_max; /* 0: all of each word's units */
    struct bytes join;
    const struct phrase *starts_with; /* never NULL, but may have no units */
};

/* Words that gave no lines, for notes. */
struct unused_words {
    uint64_t too_short;     /* for --take */
    uint64_t without_start; /* that --starts-with asks for */
};

struct sections {
    const struct line_rules *rules;
    struct word_source source;
    const struct stop *stop;
    struct unused_words unused;
    uint64_t opened; /* sections so far */

    /* Unless NULL, called as each section is opened, whoever asked for it. */
    void (*on_section)(void *context, struct sections *sections);
    void *section_context;

    /* The current section. */
    const struct word *word;
    unsigned take, last_take; /* in whole lines, with the units of `starts_with` */
    uint64_t lines;           /* up to COUNT_HUGE */
    struct tally start;       /* its first position; after the last section, the total */

    struct ranks *ranks;   /* for counts past COUNT_HUGE, and for jumps */
    bool ranks_loaded;     /* with the current word */
    struct big huge_lines; /* set if `lines` is COUNT_HUGE */

    /* At the section's root after each move. The caller may take it down from there. */
    struct subtree tree;
};

/* Starts before the first section. NULL if memory ran out. */
struct sections *sections_new(const struct line_rules *rules, struct word_source source,
                              const struct stop *stop);
void sections_free(struct sections *sections);

enum pull sections_next(struct sections *sections, struct error *error);

/* Moves past the last section, so that `start` is the total. */
bool sections_finish(struct sections *sections, struct error *error);

/* Moves forward, if need be, to the section that holds `position`, and sets `rank` within it. */
enum pull sections_seek(struct sections *sections, const struct big *position, struct big *rank,
                        struct error *error);

void section_lines(const struct sections *sections, struct big *lines);

/* Takes the tree back up to the section's root. */
void section_rewind(struct sections *sections);

/* Takes the tree down to the first line with these units, if the section has one. */
bool section_find(struct sections *sections, const struct phrase *line);

/* The rest can take seconds, and fail only if they are stopped. */

/* Takes the tree down to the line at `rank`. */
bool section_go_to(struct sections *sections, const struct big *rank, struct error *error);

/* The rank of the line that the tree has been taken down to. */
bool section_rank_here(struct sections *sections, struct big *rank, struct error *error);

/* The size of the text before `rank`, which may be one past the last. */
bool section_bytes_before(struct sections *sections, const struct big *rank, struct big *bytes,
                          struct error *error);

#endif
