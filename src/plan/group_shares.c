#include "plan/group_shares.h"

#include "tree/children.h"
#include "tree/groups.h"

enum { MOST_SPELLINGS = 4096, MOST_BYTES = 1 << 20 };

void group_shares_free(struct group_shares *known) {
    table_free(&known->starts);
    buffer_free(&known->shares);
}

bool suits_group_shares(const struct node *node, const struct big *lines) {
    return node->tree->groups && node->tree->spellings <= MOST_SPELLINGS &&
           big_clamp(lines) < COUNT_HUGE;
}

/* NULL if memory ran out. */
static uint64_t *shares_at(struct group_shares *known, const struct node *node) {
    if (known->shares.size + table_bytes(&known->starts) > MOST_BYTES) {
        table_clear(&known->starts);
        known->shares.size = 0;
    }
    uint64_t key[1 + WORD_MAX_UNITS];
    key[0] = (uint64_t)node->known_length << 32 | node->section.take << 16 | node->depth;
    const size_t key_bytes = (1 + node_describe_stock(node, true, key + 1)) * sizeof *key;
    uint64_t *start = table_at(&known->starts, (struct bytes){(const uint8_t *)key, key_bytes});
    if (start && !*start) {
        const size_t size = node->tree->groups->group_count * sizeof(uint64_t);
        void *shares = buffer_extend(&known->shares, size);
        if (shares)
            memset(shares, 0, size);
        *start = shares ? known->shares.size - size + 1 : 0;
    }
    return start && *start ? (uint64_t *)(known->shares.data + *start - 1) : NULL;
}

static uint64_t count_child(struct node *node, uint32_t child) {
    node_enter(node, child);
    const uint64_t lines = node_lines(node);
    node_leave(node);
    return lines;
}

bool enter_by_group_shares(struct group_shares *known, struct node *node, uint64_t *rank,
                           uint64_t *lines, struct error *error) {
    const struct tree *tree = node->tree;
    uint64_t *shares = shares_at(known, node), rest = *rank;
    if (!shares)
        return fail_memory(error);
    for (uint32_t child = 0; child < tree->spellings; child++) {
        if (!node_may_enter(node, child))
            continue;
        const uint32_t kind = tree->spelling[child].kind;
        uint64_t *share = node_has_exception(node, kind) ? &(uint64_t){0}
                                                         : &shares[tree->groups->group_of[child]];
        if (!*share)
            *share = count_child(node, child) + 1;
        if (rest < *share - 1) {
            *rank = rest;
            *lines = *share - 1;
            node_enter(node, child);
            break;
        }
        rest -= *share - 1;
    }
    return node_check(node, error);
}
