/* A descent goes down with numbers of any size, and moves its node. Most trees soon come to a node
 * from which the rest of the line can be spelled in proportion. */
#include "plan/unrank.h"

#include "plan/proportional.h"
#include "tree/children.h"

static bool may_spell_rest(const struct descent *descent) {
    return descent->is_proportional && may_spell_in_proportion(descent->node, &descent->lines);
}

bool unrank(struct descent *descent, const struct big *rank, struct bytes *line,
            struct error *error) {
    struct node *node = descent->node;
    struct big left;
    for (big_copy(&left, rank); !big_is_zero(&left) && !may_spell_rest(descent);)
        if (!descent_step(descent, descent_locate(descent, &left), error))
            return false;
    while (big_is_zero(&left) && !node_is_line(node))
        if (!node_enter_first(node, error))
            return false;
    uint8_t *end = node->text + node->text_bytes; /* there is room after the node's own text */
    end = node_is_line(node)
              ? put_bytes(end, node_suffix(node))
              : spell_in_proportion(node, big_to_wide(&descent->lines), big_to_wide(&left), end);
    *line = (struct bytes){node->text, (size_t)(end - node->text)};
    return true;
}
