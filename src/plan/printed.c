#include "plan/printed.h"

#include "core/table.h"
#include "tree/children.h"

enum { TRIED_MAX_BYTES = 64 << 20 };

struct search {
    struct node *node;
    /* What is looked for: one of these. */
    const struct printed_line *line;
    const struct phrase *units;
    enum matching loosest; /* for those units */
    /* For a pool: the spellings that the text has anywhere, so that no node looks at the rest. */
    struct buffer candidates;
    bool has_backed_out;
    struct table tried; /* by the node, and the place in the text */
    struct error *error;
    struct node_key key;
};

/* A part of a line, in the form that the text has. It lasts until the next call. */
static struct bytes as_compared(const struct printed_line *line, struct bytes part) {
    return line->matching == BY_BYTES ? part : unicode_normalise(part, NFD, line->room);
}

bool node_prints_as(const struct node *node, const struct printed_line *line) {
    return bytes_equal(as_compared(line, (struct bytes){node->text, node->text_bytes}), line->text);
}

/* Takes the part off the front of the rest of the text, if it is there. */
static bool take_part(const struct search *search, struct bytes *rest, struct bytes part) {
    part = as_compared(search->line, part);
    if (!bytes_start_with(*rest, part))
        return false;
    *rest = bytes_after(*rest, part.size);
    return true;
}

/* The same for the node's next unit, with the join or the end that has to follow. */
static bool take_unit(const struct search *search, struct bytes *rest, struct bytes unit) {
    const struct node *node = search->node;
    return take_part(search, rest, unit) &&
           (node->depth + 1 < node->section.take ? take_part(search, rest, node->join)
                                                 : !rest->size);
}

static enum printed_search try_children(struct search *search, struct bytes rest);

/* A node can be reached twice only after a dead end. NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_node(struct search *search, struct bytes rest) {
    const struct node *node = search->node;
    if (node_is_line(node))
        return rest.size ? PRINTED_ABSENT : PRINTED_FOUND;
    if (!search->has_backed_out)
        return try_children(search, rest);
    if (table_bytes(&search->tried) > TRIED_MAX_BYTES)
        return PRINTED_TOO_AMBIGUOUS;
    const struct bytes key = node_key(node, SAME_TAILS, &search->key);
    search->key.tag = (uint32_t)rest.size;
    uint64_t *visits = table_at(&search->tried, key);
    if (!(visits ? stop_check(node->stop, search->error) : fail_memory(search->error)))
        return PRINTED_FAILED;
    return (*visits)++ ? PRINTED_ABSENT : try_children(search, rest);
}

/* `last_tried` is the text of the child before, which led nowhere. With --keep-duplicates, an equal
 * one would do the same. NOLINTNEXTLINE(misc-no-recursion): at most WORD_MAX_UNITS deep */
static enum printed_search try_child(struct search *search, const struct children *children,
                                     uint32_t child, struct bytes rest, struct bytes *last_tried) {
    struct node *node = search->node;
    const struct bytes unit = tree_text(node->tree, child);
    if ((bytes_equal(unit, *last_tried) && !node->is_ordered &&
         tree_has_one_spelling_each(node->tree)) ||
        !children_include(children, child))
        return PRINTED_ABSENT;
    node_enter(node, child);
    const enum printed_search result = try_node(search, rest);
    if (result != PRINTED_ABSENT)
        return result;
    node_leave(node);
    search->has_backed_out = true;
    *last_tried = unit;
    return PRINTED_ABSENT;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_next_unit(struct search *search, const struct children *children) {
    const struct tree *tree = search->node->tree;
    const struct bytes unit = search->units->unit[search->node->depth], nothing = bytes_of("");
    struct bytes last_tried = nothing;
    enum printed_search result = PRINTED_ABSENT;
    for (enum matching matching = BY_BYTES; matching <= search->loosest; matching++)
        for (uint32_t child = 0; result == PRINTED_ABSENT &&
                                 (child = tree_find(tree, unit, matching, child)) < tree->spellings;
             child++)
            result = try_child(search, children, child, nothing, &last_tried);
    return result;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_children(struct search *search, struct bytes rest) {
    const struct tree *tree = search->node->tree;
    struct children children;
    children_start(&children, search->node);
    if (search->units)
        return try_next_unit(search, &children);
    struct bytes last_tried = bytes_of("");
    enum printed_search result = PRINTED_ABSENT;
    const uint32_t *candidate = (const uint32_t *)search->candidates.data;
    const size_t count =
        tree->groups ? search->candidates.size / sizeof *candidate : tree->spellings;
    for (uint32_t i = 0; result == PRINTED_ABSENT && i < count; i++) {
        const uint32_t child = tree->groups ? candidate[i] : i;
        struct bytes after = rest;
        if (take_unit(search, &after, tree_text(tree, child)))
            result = try_child(search, &children, child, after, &last_tried);
    }
    return result;
}

static void search_start(struct search *search, struct sections *sections, struct error *error) {
    memset(search, 0, offsetof(struct search, key));
    search->node = section_root(sections);
    search->error = error;
}

static enum printed_search search_end(struct search *search, enum printed_search result) {
    table_free(&search->tried);
    buffer_free(&search->candidates);
    return node_check(search->node, search->error) ? result : PRINTED_FAILED;
}

enum printed_search section_find_units(struct sections *sections, const struct phrase *units,
                                       enum matching loosest, struct error *error) {
    if (units->units != sections->section.take)
        return PRINTED_ABSENT;
    struct search search;
    search_start(&search, sections, error);
    search.units = units;
    search.loosest = loosest;
    const struct node *root = search.node;
    for (unsigned i = 0; i < root->depth; i++) {
        const uint32_t given = root->path[i];
        if (!bytes_equal(units->unit[i], tree_text(root->tree, given)) &&
            tree_find(root->tree, units->unit[i], loosest, given) != given)
            return PRINTED_ABSENT;
    }
    return search_end(&search, try_node(&search, bytes_of("")));
}

static bool list_candidates(struct search *search, struct bytes text) {
    enum { SPELLINGS_A_CHECK = 1 << 10 };
    const struct tree *tree = search->node->tree;
    for (uint32_t s = 0; tree->groups && s < tree->spellings; s++) {
        const struct bytes unit = as_compared(search->line, tree_text(tree, s));
        if (s % SPELLINGS_A_CHECK == 0 && !stop_check(search->node->stop, search->error))
            return false;
        if (memmem(text.data, text.size, unit.data, unit.size) &&
            !buffer_append(&search->candidates, &s, sizeof s))
            return fail_memory(search->error);
    }
    return true;
}

enum printed_search section_find_printed(struct sections *sections, const struct printed_line *line,
                                         struct error *error) {
    struct bytes text = line->text;
    const uint64_t line_bytes = line->matching == BY_BYTES ? section_line_bytes(sections) : 0;
    if (line_bytes && line_bytes != text.size + 1)
        return PRINTED_ABSENT;
    struct search search;
    search_start(&search, sections, error);
    search.line = line;
    const struct node *node = search.node;
    if (!take_part(&search, &text, (struct bytes){node->text, node->text_bytes}))
        return PRINTED_ABSENT;
    const struct bytes ending = node_ending(node);
    const struct bytes suffix = as_compared(line, (struct bytes){ending.data, ending.size - 1});
    if (text.size < suffix.size || !bytes_equal(bytes_after(text, text.size - suffix.size), suffix))
        return PRINTED_ABSENT;
    text.size -= suffix.size;
    return search_end(&search,
                      list_candidates(&search, text) ? try_node(&search, text) : PRINTED_FAILED);
}
