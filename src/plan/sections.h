/* A job's lines as a row of sections: one for each word, prefix, suffix and number of units taken,
 * if it has any lines. Counting, ranking and planning all go along this row. */
#ifndef PLAN_SECTIONS_H
#define PLAN_SECTIONS_H

#include "plan/shares.h"

/* What gave no lines, for notes. */
struct unused_words {
    uint64_t too_short;    /* words, for --take */
    uint64_t without_unit; /* words that lack a unit that is demanded */
    unsigned cuts;         /* what has left a section with no lines: bits of enum cut */
    bool found_lines;      /* in any section */
};

struct sections {
    const struct line_rules *rules;
    struct word_source source;
    const struct stop *stop;
    struct unused_words unused;
    uint64_t tried; /* sections so far, with lines or not */

    /* Unless NULL, called as each section is opened, whoever asked for it. */
    void (*on_section)(void *context, struct sections *sections);
    void *section_context;

    /* The current word. Takes are of whole lines, with the units of `starts_with`. */
    const struct word *word; /* NULL between words */
    unsigned first_take, last_take;
    bool affixes_matter; /* it has had lines, or has lost some only to their length */

    /* The current section. */
    uint64_t lines;        /* up to COUNT_HUGE */
    struct tally start;    /* its first position; after the last section, the total */
    struct big huge_lines; /* set if `lines` is COUNT_HUGE */

    struct descent descent; /* for ranks.h */
    struct tree tree;
    struct node node; /* at the section's root after each move; the caller may take it down */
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

/* Its row in a table of sizes: the word's length or, for a pool, the units taken. */
static inline unsigned section_row(const struct sections *sections) {
    return sections->word->pool ? sections->node.section.take : sections->word->units;
}

/* Takes the node back up to the section's root. */
static inline void section_rewind(struct sections *sections) {
    node_rewind(&sections->node, sections->node.root_depth);
}

/* Takes the node down to the first line with these units, if the section has one. */
bool section_find(struct sections *sections, const struct phrase *line);

#endif
