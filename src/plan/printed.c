#include "plan/printed.h"

#include "core/table.h"
#include "tree/children.h"

enum { TRIED_MAX_BYTES = 64 << 20 };

struct search {
    struct node *node;
    struct bytes text; /* without the suffix */
    /* For a pool: the spellings that the text has anywhere, so that no node looks at the rest. */
    struct buffer candidates;
    bool has_backed_out;
    struct table tried; /* by the place in the line and in the text, and the stock */
    uint64_t key[1 + WORD_MAX_UNITS];
    struct error *error;
};

static bool text_goes_on_with(const struct search *search, struct bytes unit) {
    const struct node *node = search->node;
    struct bytes rest = {search->text.data + node->text_bytes,
                         search->text.size - node->text_bytes};
    if (!bytes_start_with(rest, unit))
        return false;
    rest = (struct bytes){rest.data + unit.size, rest.size - unit.size};
    return node->depth + 1 < node->section.take ? bytes_start_with(rest, node->tree->rules->join)
                                                : !rest.size;
}

static enum printed_search try_children(struct search *search);

/* A node can be reached twice only after a dead end. NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_node(struct search *search) {
    const struct node *node = search->node;
    if (node_is_line(node))
        return node->text_bytes == search->text.size ? PRINTED_FOUND : PRINTED_ABSENT;
    if (!search->has_backed_out)
        return try_children(search);
    if (table_bytes(&search->tried) > TRIED_MAX_BYTES)
        return PRINTED_TOO_AMBIGUOUS;
    search->key[0] = (uint64_t)node->text_bytes << 16 | node->depth;
    const size_t entries = 1 + node_describe_stock(node, false, search->key + 1);
    uint64_t *visits = table_at(&search->tried, (struct bytes){(const uint8_t *)search->key,
                                                               entries * sizeof *search->key});
    if (!(visits ? stop_check(node->stop, search->error) : fail_memory(search->error)))
        return PRINTED_FAILED;
    return (*visits)++ ? PRINTED_ABSENT : try_children(search);
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_children(struct search *search) {
    struct node *node = search->node;
    const struct tree *tree = node->tree;
    struct children children;
    children_start(&children, node);
    const uint32_t *candidate = (const uint32_t *)search->candidates.data;
    const size_t count =
        tree->groups ? search->candidates.size / sizeof *candidate : tree->spellings;
    struct bytes last_tried = bytes_of(""); /* with --keep-duplicates, kinds can be equal */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t child = tree->groups ? candidate[i] : i;
        const struct bytes unit = tree_text(tree, child);
        if (!text_goes_on_with(search, unit) || bytes_equal(unit, last_tried) ||
            !children_include(&children, child))
            continue;
        node_enter(node, child);
        const enum printed_search result = try_node(search);
        if (result != PRINTED_ABSENT)
            return result;
        node_leave(node);
        search->has_backed_out = true;
        last_tried = unit;
    }
    return PRINTED_ABSENT;
}

static bool list_candidates(struct search *search) {
    enum { SPELLINGS_A_CHECK = 1 << 10 };
    const struct tree *tree = search->node->tree;
    for (uint32_t s = 0; tree->groups && s < tree->spellings; s++) {
        const struct bytes unit = tree_text(tree, s);
        if (s % SPELLINGS_A_CHECK == 0 && !stop_check(search->node->stop, search->error))
            return false;
        if (memmem(search->text.data, search->text.size, unit.data, unit.size) &&
            !buffer_append(&search->candidates, &s, sizeof s))
            return fail_memory(search->error);
    }
    return true;
}

enum printed_search section_find_printed(struct sections *sections, struct bytes text,
                                         struct error *error) {
    const uint64_t line_bytes = section_line_bytes(sections);
    if (line_bytes && line_bytes != text.size + 1)
        return PRINTED_ABSENT;
    struct node *node = section_root(sections);
    const struct bytes suffix = node_suffix(node);
    if (text.size < node->text_bytes + suffix.size ||
        !bytes_start_with(text, (struct bytes){node->text, node->text_bytes}) ||
        !bytes_equal((struct bytes){text.data + text.size - suffix.size, suffix.size}, suffix))
        return PRINTED_ABSENT;
    struct search search;
    memset(&search, 0, offsetof(struct search, key));
    search.node = node;
    search.text = (struct bytes){text.data, text.size - suffix.size};
    search.error = error;
    const enum printed_search result =
        list_candidates(&search) ? try_node(&search) : PRINTED_FAILED;
    table_free(&search.tried);
    buffer_free(&search.candidates);
    return node_check(node, error) ? result : PRINTED_FAILED;
}
