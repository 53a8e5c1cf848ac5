#include "plan/printed.h"

#include "core/table.h"

enum { TRIED_MAX_BYTES = 32 << 20 };

struct search {
    struct subtree *tree;
    struct bytes text;
    bool has_backed_out;
    struct table tried; /* by the units left, which also fix the place in the text */
    const struct stop *stop;
    struct error *error;
};

static bool text_goes_on_with(const struct search *search, struct bytes unit) {
    const struct subtree *tree = search->tree;
    struct bytes rest = {search->text.data + tree->prefix_bytes,
                         search->text.size - tree->prefix_bytes};
    if (!bytes_start_with(rest, unit))
        return false;
    rest = (struct bytes){rest.data + unit.size, rest.size - unit.size};
    return tree->rest.stock.take > 1 ? bytes_start_with(rest, tree->join) : !rest.size;
}

static enum printed_search try_children(struct search *search);

/* A node can be reached twice only after a dead end. NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_node(struct search *search) {
    const struct stock *stock = &search->tree->rest.stock;
    if (!stock->take)
        return search->tree->prefix_bytes == search->text.size ? PRINTED_FOUND : PRINTED_ABSENT;
    if (!search->has_backed_out)
        return try_children(search);
    if (table_bytes(&search->tried) > TRIED_MAX_BYTES)
        return PRINTED_TOO_AMBIGUOUS;
    const struct bytes key = {(const uint8_t *)stock->kind, stock->kinds * sizeof *stock->kind};
    uint64_t *visits = table_at(&search->tried, key);
    if (!(visits ? stop_check(search->stop, search->error) : fail_memory(search->error)))
        return PRINTED_FAILED;
    return (*visits)++ ? PRINTED_ABSENT : try_children(search);
}

/* The depth is at most WORD_MAX_UNITS. NOLINTNEXTLINE(misc-no-recursion) */
static enum printed_search try_children(struct search *search) {
    struct subtree *tree = search->tree;
    const struct stock *stock = &tree->rest.stock;
    struct bytes last_tried = bytes_of(""); /* with --keep-duplicates, kinds can be equal */
    for (unsigned k = stock_next_kind(stock, 0); k < stock->kinds;
         k = stock_next_kind(stock, k + 1)) {
        const struct bytes unit = subtree_unit(tree, k);
        if (!text_goes_on_with(search, unit) || bytes_equal(unit, last_tried))
            continue;
        subtree_enter(tree, k);
        const enum printed_search result = try_node(search);
        if (result != PRINTED_ABSENT)
            return result;
        subtree_leave(tree);
        search->has_backed_out = true;
        last_tried = unit;
    }
    return PRINTED_ABSENT;
}

enum printed_search section_find_printed(struct sections *sections, struct bytes text,
                                         struct error *error) {
    struct subtree *tree = &sections->tree;
    struct search search = {tree, text, .stop = sections->stop, .error = error};
    section_rewind(sections);
    if (!bytes_start_with(text, (struct bytes){tree->prefix, tree->prefix_bytes}))
        return PRINTED_ABSENT;
    const enum printed_search result = try_node(&search);
    table_free(&search.tried);
    return result;
}
