#include "plan/sections.h"

#include "tree/children.h"
#include "tree/node.h"

#include <limits.h>
#include <stdlib.h>

/* ---- How many units a word's lines may have, and whether such lines are within the limits */

/* What --take asks of a word with this many units. */
static inline struct takes takes_of(const struct line_rules *rules, unsigned units) {
    if (!rules->take_min)
        return (struct takes){units, units};
    if (rules->take_max == TAKE_ALL)
        return (struct takes){rules->take_min, units};
    return (struct takes){rules->take_min,
                          rules->repeat ? rules->take_max : MIN(rules->take_max, units)};
}

/* The most units in a line that is within --max-length. */
static int64_t most_units_in_length(const struct tree *tree) {
    const struct line_rules *rules = tree->rules;
    int64_t join = JOIN_MAX_BYTES;
    for (unsigned i = 0; i < rules->joins.count; i++)
        join = MIN(join, (int64_t)rules->joins.each[i].length);
    return (rules->max_length + join) / (tree->shortest + join);
}

static bool length_keeps_lines_narrow(const struct tree *tree) {
    enum { MOST_BYTES_A_CHARACTER = 4 };
    const bool length_is_width = tree->total_length == tree->total_bytes;
    return tree->rules->limits_length &&
           tree->rules->max_length * (length_is_width ? 1 : MOST_BYTES_A_CHARACTER) <=
               WORD_MAX_BYTES;
}

static bool check_units(const struct tree *tree, unsigned take, struct error *error) {
    if (take > WORD_MAX_UNITS && tree->rules->order == BY_SWAPS)
        return fail_input(error, "the pool has %u units, and --max-swaps can arrange at most 1,024",
                          tree->word->units);
    return take <= WORD_MAX_UNITS ||
           fail_input(error,
                      "the pool has %u units, and a line can have at most 1,024; say how many to "
                      "use with --take, as in --take=2 or --take=1-3",
                      tree->word->units);
}

static bool check_bytes(const struct tree *tree, unsigned take, struct error *error) {
    if (take * tree->widest <= WORD_MAX_BYTES || length_keeps_lines_narrow(tree) ||
        tree_widest_line(tree, take) <= WORD_MAX_BYTES)
        return true;
    char where[PATH_MAX] = "the pool";
    if (!tree->groups)
        origin_text(tree->word->origin, where, sizeof where);
    return fail_input(
        error,
        "%s: %u of its units can be over 4,096 bytes, which is the most in a line; use fewer%s",
        where, take, tree->rules->order == BY_SWAPS ? "" : " with --take");
}

/* Leaves out the takes that --max-length rules out, and adds to `cuts` if that is
 * all of them. Refuses a word that could then make a line of over WORD_MAX_UNITS or WORD_MAX_BYTES,
 * as a pool or --repeat can. */
static bool takes_narrow(struct takes *takes, const struct tree *tree, unsigned *cuts,
                         struct error *error) {
    const struct line_rules *rules = tree->rules;
    if (!check_units(tree, takes->first, error))
        return false;
    if (rules->limits_length)
        takes->last = (unsigned)MIN(takes->last, most_units_in_length(tree));
    if (takes->first > takes->last) {
        *cuts |= CUT_BY_LENGTH;
        return true;
    }
    return check_units(tree, takes->last, error) && check_bytes(tree, takes->last, error);
}

/* ---- Sections */

struct sections *sections_new(const struct line_rules *rules, struct word_source source,
                              const struct stop *stop) {
    struct sections *sections = calloc(1, sizeof *sections);
    if (!sections)
        return NULL;
    sections->rules = rules;
    sections->source = source;
    sections->stop = stop;
    sections->has_rules = rules->repeat || rules_filter(rules) || rules->starts;
    sections->descent.node = &sections->node;
    sections->jumper.graph.most_bytes = rules->graph_bytes;
    node_init(&sections->node, stop);
    return sections;
}

void sections_free(struct sections *sections) {
    if (!sections)
        return;
    descent_free(&sections->descent);
    affix_classes_free(sections->classes);
    jumper_free(&sections->jumper);
    node_destroy(&sections->node);
    if (!sections->lent_tree)
        tree_close(&sections->tree);
    free(sections);
}

/* Takes the node down along the rest of a phrase. Equal bytes come before any looser match. */
static bool follow(struct node *node, const struct phrase *phrase) {
    while (node->depth < phrase->units) {
        const struct bytes unit = phrase->unit[node->depth];
        if (!node_enter_text(node, unit, BY_BYTES) && !node_enter_text(node, unit, BY_EQUIVALENCE))
            return false;
    }
    return true;
}

/* This casts away const, so it is only for functions that do not change the stock. */
static struct stock word_stock(const struct sections *sections) {
    const struct word *word = sections->word;
    return (struct stock){(struct kind *)word->kind, word->kinds, word->units,
                          sections->section.take};
}

static bool load_node(struct sections *sections) {
    sections->tree_is_open = true;
    sections->node.last_take = sections->takes.last;
    return node_load(&sections->node, &sections->tree);
}

/* None of this can fail for a word that has no rules. */
struct node *section_node(struct sections *sections) {
    if (!sections->tree_is_open) {
        tree_open(&sections->tree, sections->word, sections->rules, sections->stop,
                  &sections->node.failure);
        load_node(sections);
    }
    if (!sections->node_is_open)
        node_open(&sections->node, &sections->section);
    sections->node_is_open = true;
    return &sections->node;
}

struct node *section_root(struct sections *sections) {
    struct node *node = section_node(sections);
    node_rewind(node, node->root_depth);
    return node;
}

static struct piece_text text_of_word(const struct sections *sections) {
    const struct line_rules *rules = sections->rules;
    return (struct piece_text){rules->prefixes.each[sections->section.prefix].text,
                               rules->joins.each[sections->section.join].text,
                               rules->suffixes.each[sections->section.suffix].text,
                               sections->word->text};
}

uint64_t section_line_bytes(struct sections *sections) {
    if (sections->node_is_open)
        return node_line_bytes(section_root(sections));
    const struct stock stock = word_stock(sections);
    const struct piece_text text = text_of_word(sections);
    return stock_is_ragged(&stock)
               ? 0
               : piece_fixed_bytes(&text, stock.take) + stock_line_bytes(&stock);
}

size_t section_least_line_bytes(struct sections *sections) {
    const struct node *node = section_root(sections);
    return (size_t)node->known_bytes + (size_t)node_open_places(node) * node->tree->narrowest;
}

size_t section_most_line_bytes(struct sections *sections) {
    const struct node *node = section_root(sections);
    const size_t line_bytes = node_line_bytes(node);
    const size_t widest =
        (size_t)node->known_bytes + (size_t)node_open_places(node) * node->tree->widest;
    return line_bytes ? line_bytes : MIN(widest, (size_t)LINE_MAX_BYTES);
}

size_t section_counter_bytes(struct sections *sections) {
    const struct node *node = section_root(sections);
    if (node_is_proportional(node))
        return 0;
    const size_t series_bytes = counter_memory(node->tree, node_open_places(node));
    return MIN(series_bytes, sections->rules->counting_bytes) +
           graph_layout_bytes(node->tree->spellings);
}

void section_to_piece(const struct sections *sections, struct extent extent, struct piece *piece) {
    const struct stock stock = word_stock(sections);
    const struct piece_text text = text_of_word(sections);
    piece_write(piece, &stock, &text, extent);
}

static enum cut count_with_rules(struct sections *sections) {
    struct node *node = &sections->node;
    sections->node_is_open = true;
    const enum cut cut = node_open(node, &sections->section);
    if (cut)
        return cut;
    const struct phrase *start = sections->start_phrase;
    if (start && (start->units > node->section.take || !follow(node, start)))
        return CUT_BY_START;
    sections->lines = node_lines(node);
    return sections->lines ? CUT_NONE : CUT_BY_LENGTH;
}

/* Leaves `lines` 0 if the section has none. */
static bool try_section(struct sections *sections, struct error *error) {
    enum { SECTIONS_A_CHECK = 64 };
    enum cut cut = CUT_NONE;
    if (sections->has_rules) {
        cut = count_with_rules(sections);
    } else {
        const struct stock stock = word_stock(sections);
        sections->lines = stock_lines(&stock);
        sections->node_is_open = false;
    }
    if (sections->lines == COUNT_HUGE)
        node_count(section_node(sections), false, &sections->huge);
    sections->unused.cuts |= cut;
    sections->affixes_matter |= cut == CUT_NONE || sections->rules->limits_length;
    return node_check(&sections->node, error) &&
           (++sections->tried % SECTIONS_A_CHECK || stop_check(sections->stop, error));
}

static struct section last_section_of_pair(const struct sections *sections, unsigned prefix,
                                           unsigned suffix) {
    return (struct section){(uint16_t)prefix, (uint16_t)suffix,
                            (uint16_t)(sections->rules->joins.count - 1),
                            (uint16_t)sections->takes.last, (uint16_t)sections->rules->max_swaps};
}

/* False after the word's last section. */
static bool advance(struct sections *sections) {
    struct section *section = &sections->section;
    const struct line_rules *rules = sections->rules;
    if (next_section_of_pair(sections, section))
        return true;
    *section = first_section_of_pair(sections, section->prefix, section->suffix);
    sections->begins = MAX(sections->begins, BEGINS_PAIR);
    if (!sections->affixes_matter)
        return false;
    if (++section->suffix < rules->suffixes.count)
        return true;
    section->suffix = 0;
    return ++section->prefix < rules->prefixes.count;
}

static bool has_any_line(struct sections *sections) {
    sections->section = first_section_of_pair(sections, 0, 0);
    sections->affixes_matter = sections->rules->limits_length;
    bool has_line;
    do
        has_line = count_with_rules(sections) == CUT_NONE;
    while (!has_line && advance(sections));
    sections->lines = 0;
    return has_line;
}

static void choose_start(struct sections *sections) {
    const struct line_rules *rules = sections->rules;
    for (unsigned i = 0; i < rules->starts; i++) {
        sections->start_phrase = &rules->start[i];
        sections->node.root_depth = rules->start[i].units;
        if (i + 1 == rules->starts || has_any_line(sections))
            return;
    }
}

/* Leaves `word` NULL if it has no sections. */
static bool open_word(struct sections *sections, const struct word *word, struct error *error) {
    struct takes *takes = &sections->takes;
    sections->has_rules |= word->pool != NULL;
    sections->tree_is_open = sections->affixes_matter = false;
    sections->words++;
    sections->jumps_in_word = 0;
    if (sections->lent_tree)
        sections->tree = *sections->lent_tree;
    const enum tree_opening opening =
        sections->has_rules && !sections->lent_tree
            ? tree_open(&sections->tree, word, sections->rules, sections->stop, error)
            : TREE_OPENED;
    sections->unused.without_unit += opening == TREE_LACKS_UNIT;
    if (opening != TREE_OPENED)
        return opening == TREE_LACKS_UNIT;

    *takes = takes_of(sections->rules, word->units);
    if (takes->first > takes->last) {
        sections->unused.too_short++;
        return true;
    }
    if (sections->has_rules &&
        !(takes_narrow(takes, &sections->tree, &sections->unused.cuts, error) &&
          (load_node(sections) || fail_memory(error))))
        return false;
    sections->word = takes->first <= takes->last ? word : NULL;
    if (sections->word && sections->rules->starts)
        choose_start(sections);
    return true;
}

static void close_section(struct sections *sections) {
    if (sections->lines == COUNT_HUGE) {
        struct big *start = tally_total(&sections->start);
        big_add(start, start, &sections->huge.lines);
    } else {
        tally_add(&sections->start, sections->lines);
    }
    sections->lines = 0;
    sections->begins = BEGINS_NOTHING_KNOWN;
}

/* Finds the next section to try, in this word or a later one. */
static enum pull find_next(struct sections *sections, struct error *error) {
    if (sections->word && advance(sections))
        return PULL_ITEM;
    for (sections->word = NULL; !sections->word;) {
        const struct word *word;
        const enum pull pulled = sections->source.pull(sections->source.self, &word, error);
        if (pulled != PULL_ITEM)
            return pulled;
        if (!open_word(sections, word, error))
            return PULL_FAILED;
    }
    sections->section = first_section_of_pair(sections, 0, 0);
    sections->begins = BEGINS_WORD;
    return PULL_ITEM;
}

enum pull sections_try_next(struct sections *sections, struct error *error) {
    if (sections->lines)
        close_section(sections);
    const enum pull pulled = find_next(sections, error);
    return pulled != PULL_ITEM || try_section(sections, error) ? pulled : PULL_FAILED;
}

bool sections_try(struct sections *sections, struct section section, struct error *error) {
    sections->section = section;
    sections->lines = 0;
    return try_section(sections, error);
}

void sections_pass_pair(struct sections *sections, unsigned prefix, unsigned suffix,
                        const struct big *lines) {
    struct big *start = tally_total(&sections->start);
    big_add(start, start, lines);
    sections->section = last_section_of_pair(sections, prefix, suffix);
    sections->lines = 0;
    if (big_is_zero(lines))
        return;
    sections->begins = BEGINS_NOTHING_KNOWN;
    if (sections->on_section)
        sections->on_section(sections->section_context, sections);
}

bool sections_return(struct sections *sections, const struct word *word, struct section section,
                     const struct big *start, struct error *error) {
    if (word && !open_word(sections, word, error))
        return false;
    sections->begins = BEGINS_NOTHING_KNOWN;
    tally_set(&sections->start, start);
    return sections_try(sections, section, error);
}

bool section_holds(struct sections *sections, const struct big *position, struct big *rank) {
    const struct big *start = tally_total(&sections->start);
    if (big_compare(position, start) < 0)
        return false;
    big_subtract(rank, position, start);
    return sections->lines == COUNT_HUGE ? big_compare(rank, &sections->huge.lines) < 0
                                         : big_clamp(rank) < sections->lines;
}

void section_lines(const struct sections *sections, struct big *lines) {
    if (sections->lines == COUNT_HUGE)
        big_copy(lines, &sections->huge.lines);
    else
        big_set(lines, sections->lines);
}

void section_end(struct sections *sections, struct big *position) {
    section_lines(sections, position);
    big_add(position, position, tally_total(&sections->start));
}
