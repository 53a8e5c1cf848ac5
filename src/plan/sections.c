#include "plan/sections.h"

#include "plan/takes.h"
#include "tree/children.h"

#include <stdlib.h>

struct sections *sections_new(const struct line_rules *rules, struct word_source source,
                              const struct stop *stop) {
    struct sections *sections = calloc(1, sizeof *sections);
    if (!sections)
        return NULL;
    sections->rules = rules;
    sections->source = source;
    sections->stop = stop;
    sections->descent.node = &sections->node;
    node_init(&sections->node, stop);
    sections->node.root_depth = rules->starts_with->units;
    return sections;
}

void sections_free(struct sections *sections) {
    if (!sections)
        return;
    descent_free(&sections->descent);
    node_destroy(&sections->node);
    tree_close(&sections->tree);
    free(sections);
}

/* Takes the node down along the rest of a phrase. */
static bool follow(struct node *node, const struct phrase *phrase) {
    while (node->depth < phrase->units)
        if (!node_enter_text(node, phrase->unit[node->depth]))
            return false;
    return true;
}

static enum cut count_section(struct sections *sections, struct section section) {
    struct node *node = &sections->node;
    const enum cut cut = node_open(node, section);
    if (cut)
        return cut;
    if (!follow(node, sections->rules->starts_with))
        return CUT_BY_START;
    sections->lines = node_lines(node);
    if (sections->lines == COUNT_HUGE) {
        struct amount amount;
        node_count(node, false, &amount);
        big_copy(&sections->huge_lines, &amount.lines);
    }
    return sections->lines ? CUT_NONE : CUT_BY_LENGTH;
}

/* Leaves `lines` 0 if the section has none. */
static bool try_section(struct sections *sections, struct section section, struct error *error) {
    enum { SECTIONS_A_CHECK = 64 };
    const enum cut cut = count_section(sections, section);
    sections->unused.cuts |= cut;
    sections->affixes_matter |= cut == CUT_NONE || sections->rules->limits_length;
    return node_check(&sections->node, error) &&
           (++sections->tried % SECTIONS_A_CHECK || stop_check(sections->stop, error));
}

/* Leaves `word` NULL if it has no sections. */
static bool open_word(struct sections *sections, const struct word *word, struct error *error) {
    struct tree *tree = &sections->tree;
    const enum tree_opening opening = tree_open(tree, word, sections->rules, sections->stop, error);
    sections->unused.without_unit += opening == TREE_LACKS_UNIT;
    if (opening != TREE_OPENED)
        return opening == TREE_LACKS_UNIT;
    struct takes takes;
    if (!takes_of(tree, &takes, error))
        return false;
    sections->unused.too_short += takes.is_too_short;
    sections->unused.cuts |= takes.cut;
    if (takes.first > takes.last)
        return true;
    sections->word = word;
    sections->first_take = takes.first;
    sections->last_take = sections->node.last_take = takes.last;
    sections->affixes_matter = false;
    return node_load(&sections->node, tree) || fail_memory(error);
}

/* False after the word's last section. */
static bool advance(const struct sections *sections, struct section *section) {
    const struct line_rules *rules = sections->rules;
    if (section->take++ < sections->last_take)
        return true;
    section->take = (uint16_t)sections->first_take;
    if (!sections->affixes_matter)
        return false;
    if (++section->suffix < rules->suffixes.count)
        return true;
    section->suffix = 0;
    return ++section->prefix < rules->prefixes.count;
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

/* Finds the next section to try, in this word or a later one. */
static enum pull find_next(struct sections *sections, struct section *section,
                           struct error *error) {
    *section = sections->node.section;
    if (sections->word && advance(sections, section))
        return PULL_ITEM;
    for (sections->word = NULL; !sections->word;) {
        const struct word *word;
        const enum pull pulled = sections->source.pull(sections->source.self, &word, error);
        if (pulled != PULL_ITEM)
            return pulled;
        if (!open_word(sections, word, error))
            return PULL_FAILED;
    }
    *section = (struct section){.take = (uint16_t)sections->first_take};
    return PULL_ITEM;
}

enum pull sections_next(struct sections *sections, struct error *error) {
    for (close_section(sections); !sections->lines;) {
        struct section section;
        const enum pull pulled = find_next(sections, &section, error);
        if (pulled != PULL_ITEM)
            return pulled;
        if (!try_section(sections, section, error))
            return PULL_FAILED;
    }
    sections->unused.found_lines = true;
    if (sections->on_section)
        sections->on_section(sections->section_context, sections);
    return PULL_ITEM;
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
    if (line->units != sections->node.section.take)
        return false;
    for (unsigned i = 0; i < start->units; i++)
        if (!bytes_equal(line->unit[i], start->unit[i]))
            return false;
    section_rewind(sections);
    return follow(&sections->node, line);
}
