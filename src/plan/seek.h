/* Moves on through a job's sections, to a line or a byte. Where there are many affixes, it passes
 * their sections in bulk (affixes.h). */
#ifndef PLAN_SEEK_H
#define PLAN_SEEK_H

#include "plan/sections.h"

enum measure { IN_LINES, IN_BYTES, MEASURES };

/* Whether the current section is the first of its word, or of its pair, in a job that has so many
 * pairs that they are best passed in bulk. */
static inline bool sections_may_skip(const struct sections *sections, enum beginning beginning) {
    enum { FEW_PAIRS = 8 };
    return sections->begins >= beginning && affix_pairs(sections->rules) > FEW_PAIRS;
}

/* Called at each section of a class's narrowest pair that has lines. */
struct class_visitor {
    bool (*visit)(void *self, struct sections *sections, const struct affix_class *class,
                  struct error *error);
    void *self;
};

/* From a word's first section: visits each class, and then passes the whole word. */
bool sections_visit_word(struct sections *sections, struct class_visitor visitor,
                         struct error *error);

/* If it may, passes the word's whole pairs that end by `position`, or all of them if that is NULL.
 * The sections are then just before the next pair, and have no lines. Adds the size of the text
 * that is passed to `bytes`, unless that is NULL. */
bool sections_skip_pairs(struct sections *sections, const struct big *position, struct big *bytes,
                         struct error *error);

/* The lines of all of the current word. */
bool sections_word_lines(struct sections *sections, struct big *lines, struct error *error);

/* Moves to the next section that has lines. */
enum pull sections_next(struct sections *sections, struct error *error);

/* Moves past the last section, so that `start` is the total. */
bool sections_finish(struct sections *sections, struct error *error);

/* Moves forward, if need be, to the section that holds `position`, and sets `rank` within it. */
enum pull sections_seek(struct sections *sections, const struct big *position, struct big *rank,
                        struct error *error);

/* Moves `position` on, through later sections too, by as many whole lines as fit in `bytes`, and
 * leaves there what they did not fill. It stops at the end of the lines, and may stop once it is
 * past `end`, unless that is NULL. */
bool sections_pass_bytes(struct sections *sections, struct big *position, struct big *bytes,
                         const struct big *end, struct error *error);

#endif
