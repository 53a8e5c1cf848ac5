/* A job's lines as a sequence of sections: one for each word, prefix, suffix, join, number of units
 * and number of swaps, if it has any lines. Counting, ranking and planning all go through them in
 * order. */
#ifndef PLAN_SECTIONS_H
#define PLAN_SECTIONS_H

#include "core/piece.h"
#include "plan/affixes.h"
#include "plan/shares.h"
#include "tree/jump.h"

/* How many units a word's lines may have. There are none if `first` is above `last`. */
struct takes {
    unsigned first, last;
};

/* What gave no lines, for notes. */
struct unused_words {
    uint64_t too_short;    /* words, for --take */
    uint64_t without_unit; /* words that lack a unit that is demanded */
    unsigned cuts;         /* what has left a section with no lines: bits of enum cut */
    bool found_lines;      /* in any section */
};

/* What a section is the first to have lines of. */
enum beginning { BEGINS_NOTHING_KNOWN, BEGINS_PAIR, BEGINS_WORD };

struct sections {
    const struct line_rules *rules;
    struct word_source source;
    const struct stop *stop;
    struct unused_words unused;
    uint64_t words, tried;        /* the words and the sections so far, with lines or not */
    const struct tree *lent_tree; /* unless NULL, the open tree of the only word, a pool */

    /* Unless NULL, called as each section is opened, and after pairs are passed in bulk. */
    void (*on_section)(void *context, struct sections *sections);
    void *section_context;

    /* The current word. Takes are of whole lines, with the units of --starts-with. */
    const struct word *word;           /* NULL between words */
    const struct phrase *start_phrase; /* its reading of --starts-with, or NULL */
    struct takes takes;
    bool affixes_matter; /* other affixes may give lines: these did, or lengths are limited */

    /* The current section. */
    struct section section;
    enum beginning begins;
    uint64_t lines;     /* up to COUNT_HUGE */
    struct tally start; /* its first position; after the last section, the total */
    struct amount huge; /* set if `lines` is COUNT_HUGE */

    /* For seek.h: made when they are first needed, and counted for one of the `words`. */
    struct affix_classes *classes;
    uint64_t classes_word;
    bool classes_have_bytes;

    /* For ranks.h. */
    struct descent descent;
    struct jumper jumper;
    unsigned jumps_in_word; /* up to a few */

    /* With no rules, a section is just its word's stock. Most short words are counted and planned
     * from that alone, so the tree and the node are opened only once section_node() is called. */
    bool has_rules, tree_is_open, node_is_open;
    struct tree tree;
    struct node node;
};

/* Starts before the first section. NULL if memory ran out. */
struct sections *sections_new(const struct line_rules *rules, struct word_source source,
                              const struct stop *stop);
void sections_free(struct sections *sections);

/* Moves to the next section, even if it has no lines. seek.h has the usual ways to move. */
enum pull sections_try_next(struct sections *sections, struct error *error);

/* The sections of one pair of affixes, in the current word. The second is false after the last. */
static inline struct section first_section_of_pair(const struct sections *sections, unsigned prefix,
                                                   unsigned suffix) {
    return (struct section){(uint16_t)prefix, (uint16_t)suffix,
                            .take = (uint16_t)sections->takes.first};
}

static inline bool next_section_of_pair(const struct sections *sections, struct section *section) {
    if (section->swaps++ < MIN(sections->rules->max_swaps, section->take - 1U))
        return true;
    section->swaps = 0;
    if (section->take++ < sections->takes.last)
        return true;
    section->take = (uint16_t)MAX(sections->takes.first, 2); /* a line of one unit has no join */
    return ++section->join < sections->rules->joins.count && section->take <= sections->takes.last;
}

/* Looks at another section of the current word, which may have no lines. `start` stays as it is. */
bool sections_try(struct sections *sections, struct section section, struct error *error);

/* Goes to the end of one of the word's later pairs, which is so many lines after `start`. */
void sections_pass_pair(struct sections *sections, unsigned prefix, unsigned suffix,
                        const struct big *lines);

/* Goes back, or on, to a section that has lines and starts at `start`. `word` is the source's last,
 * or NULL if that is still the current word. */
bool sections_return(struct sections *sections, const struct word *word, struct section section,
                     const struct big *start, struct error *error);

/* Whether the current section holds the position. If so, sets `rank` within it. */
bool section_holds(struct sections *sections, const struct big *position, struct big *rank);

void section_lines(const struct sections *sections, struct big *lines);

/* The position after its last line. */
void section_end(struct sections *sections, struct big *position);

/* The section's row in a table of sizes: the word's length or, for a pool, the units taken. */
static inline unsigned section_row(const struct sections *sections) {
    return sections->word->pool ? sections->section.take : sections->word->units;
}

/* The node is at the section's root after each move. The caller may take it down from there. */
struct node *section_node(struct sections *sections);

/* The same, taken back up to the root. */
struct node *section_root(struct sections *sections);

/* The size of each of the section's lines, or 0 if that is not known to be one size. */
uint64_t section_line_bytes(struct sections *sections);

/* No line of the section is smaller, or larger. */
size_t section_least_line_bytes(struct sections *sections);
size_t section_most_line_bytes(struct sections *sections);

/* About the most memory that counting takes, on the way to one of its lines. */
size_t section_counter_bytes(struct sections *sections);

/* Writes a whole section whose node is not open, as one plain piece. */
void section_to_piece(const struct sections *sections, struct extent extent, struct piece *piece);

#endif
