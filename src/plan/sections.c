#include "plan/sections.h"

#include <stdlib.h>

struct sections *sections_new(const struct line_rules *rules, struct word_source source,
                              const struct stop *stop) {
    struct sections *sections = calloc(1, sizeof *sections);
    if (!sections)
        return NULL;
    sections->rules = rules;
    sections->source = source;
    sections->stop = stop;
    sections->ranks = ranks_new(stop);
    if (sections->ranks)
        return sections;
    free(sections);
    return NULL;
}

void sections_free(struct sections *sections) {
    if (sections)
        free(sections->ranks);
    free(sections);
}

/* Takes the tree down along the rest of a phrase. Among equal kinds, the first ranks lowest. */
static bool follow(struct subtree *tree, const struct phrase *phrase) {
    const struct stock *rest = &tree->rest.stock;
    while (tree->depth < phrase->units) {
        unsigned kind = stock_next_kind(rest, 0);
        while (kind < rest->kinds &&
               !bytes_equal(subtree_unit(tree, kind), phrase->unit[tree->depth]))
            kind = stock_next_kind(rest, kind + 1);
        if (kind == rest->kinds)
            return false;
        subtree_enter(tree, kind);
    }
    return true;
}

/* How many units a line has after those of `starts_with`. */
static unsigned free_units(const struct sections *sections, unsigned take) {
    return take - sections->rules->starts_with->units;
}

void section_rewind(struct sections *sections) {
    while (sections->tree.depth > sections->rules->starts_with->units)
        subtree_leave(&sections->tree);
}

/* Rewinds, and has the word ready for big ranks. Most words never need that. */
static struct ranks *root_ranks(struct sections *sections) {
    section_rewind(sections);
    if (!sections->ranks_loaded) {
        struct stock stock = sections->tree.rest.stock;
        stock.take = free_units(sections, sections->last_take);
        ranks_load(sections->ranks, &stock);
    }
    sections->ranks_loaded = true;
    return sections->ranks;
}

static bool open_section(struct sections *sections) {
    subtree_of_word(&sections->tree, sections->word, sections->take, sections->rules->join);
    return follow(&sections->tree, sections->rules->starts_with);
}

static enum pull count_section(struct sections *sections, struct error *error) {
    enum { SECTIONS_A_CHECK = 64 };
    sections->lines = stock_lines(&sections->tree.rest.stock);
    if ((++sections->opened % SECTIONS_A_CHECK == 0 && !stop_allows(sections->stop)) ||
        (sections->lines == COUNT_HUGE &&
         !ranks_lines(root_ranks(sections), free_units(sections, sections->take),
                      &sections->huge_lines))) {
        stop_explain(sections->stop, error);
        return PULL_FAILED;
    }
    if (sections->on_section)
        sections->on_section(sections->section_context, sections);
    return PULL_ITEM;
}

/* Opens the word's first section, if it has any. */
static bool open_word(struct sections *sections) {
    const struct line_rules *rules = sections->rules;
    const unsigned units = sections->word->units;
    if (units < rules->take_min) {
        sections->unused.too_short++;
        return false;
    }
    sections->ranks_loaded = false;
    sections->take = MAX(rules->take_min ? rules->take_min : units, rules->starts_with->units);
    sections->last_take = rules->take_min ? MIN(rules->take_max, units) : units;
    if (sections->take <= sections->last_take && open_section(sections))
        return true;
    sections->unused.without_start++;
    return false;
}

static void close_section(struct sections *sections) {
    if (sections->lines == COUNT_HUGE) {
        struct big *start = tally_total(&sections->start);
        big_add(start, start, &sections->huge_lines);
    } else {
        tally_add(&sections->start, sections->lines);
    }
    sections->lines = 0;
}

enum pull sections_next(struct sections *sections, struct error *error) {
    const bool word_goes_on = sections->lines && sections->take < sections->last_take;
    close_section(sections);
    if (word_goes_on) {
        sections->take++;
        open_section(sections);
        return count_section(sections, error);
    }
    enum pull pulled;
    do
        pulled = sections->source.pull(sections->source.self, &sections->word, error);
    while (pulled == PULL_ITEM && !open_word(sections));
    return pulled == PULL_ITEM ? count_section(sections, error) : pulled;
}

bool sections_finish(struct sections *sections, struct error *error) {
    enum pull pulled;
    do
        pulled = sections_next(sections, error);
    while (pulled == PULL_ITEM || pulled == PULL_WAITING);
    return pulled == PULL_END;
}

void section_lines(const struct sections *sections, struct big *lines) {
    if (sections->lines == COUNT_HUGE)
        big_copy(lines, &sections->huge_lines);
    else
        big_set(lines, sections->lines);
}

enum pull sections_seek(struct sections *sections, const struct big *position, struct big *rank,
                        struct error *error) {
    big_subtract(rank, position, tally_total(&sections->start));
    for (;;) {
        struct big lines;
        section_lines(sections, &lines);
        if (big_compare(rank, &lines) < 0)
            return PULL_ITEM;
        big_subtract(rank, rank, &lines);
        const enum pull pulled = sections_next(sections, error);
        if (pulled == PULL_END || pulled == PULL_FAILED)
            return pulled;
    }
}

bool section_find(struct sections *sections, const struct phrase *line) {
    const struct phrase *start = sections->rules->starts_with;
    if (line->units != sections->take)
        return false;
    for (unsigned i = 0; i < start->units; i++)
        if (!bytes_equal(line->unit[i], start->unit[i]))
            return false;
    section_rewind(sections);
    return follow(&sections->tree, line);
}

bool section_go_to(struct sections *sections, const struct big *rank, struct error *error) {
    const unsigned take = free_units(sections, sections->take);
    uint16_t path[WORD_MAX_UNITS];
    if (!ranks_to_path(root_ranks(sections), take, rank, path))
        return stop_explain(sections->stop, error);
    for (unsigned i = 0; i < take; i++)
        subtree_enter(&sections->tree, path[i]);
    return true;
}

bool section_rank_here(struct sections *sections, struct big *rank, struct error *error) {
    /* root_ranks() takes the tree back up, but the path's entries stay. */
    return ranks_of_path(root_ranks(sections), free_units(sections, sections->take),
                         sections->tree.path + sections->rules->starts_with->units, rank) ||
           stop_explain(sections->stop, error);
}

bool section_bytes_before(struct sections *sections, const struct big *rank, struct big *bytes,
                          struct error *error) {
    if (!ranks_bytes_before(root_ranks(sections), free_units(sections, sections->take), rank,
                            bytes))
        return stop_explain(sections->stop, error);
    big_add_scaled(bytes, rank, subtree_fixed_bytes(&sections->tree));
    return true;
}
