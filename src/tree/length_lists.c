#include "tree/length_lists.h"

#include <assert.h>

static const struct length_list *list_for(struct length_lists *lists, const struct tree *tree,
                                          unsigned least, unsigned most) {
    _Static_assert(LENGTH_LISTS <= 8 * sizeof lists->filled, "each list has a bit");
    const unsigned slot = (least + most) % LENGTH_LISTS;
    struct length_list *list = &lists->list[slot];
    if (lists->filled >> slot & 1 && list->least_length == least && list->most_length == most)
        return list;
    unsigned units = 0;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        const struct spelling spelling = tree->spelling[s];
        list->unit[units] = row_unit(s, spelling.width);
        units += (spelling.length >= least) & (spelling.length <= most);
    }
    list->least_length = least;
    list->most_length = most;
    list->units = units;
    lists->filled |= 1U << slot;
    return list;
}

unsigned length_lists_row(struct length_lists *lists, const struct children *children,
                          uint32_t *unit) {
    const struct tree *tree = children->node->tree;
    assert(tree->spellings <= ROW_MAX_LINES);
    const struct kind *kind = children->node->stock.kind;
    const struct length_list *list =
        list_for(lists, tree, MAX(children->least_length, tree->shortest),
                 MIN(children->most_length, tree->longest));
    unsigned lines = 0;
    for (const uint32_t *next = list->unit, *end = next + list->units; next < end; next++) {
        unit[lines] = *next;
        lines += kind[tree->spelling[unit_spelling(*next)].kind].count != 0;
    }
    return lines;
}
