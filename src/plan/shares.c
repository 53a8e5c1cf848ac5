#include "plan/shares.h"

#include "tree/children.h"
#include "tree/groups.h"

enum { DESCENT_SHARES_MAX_BYTES = 2 << 20 };

void descent_free(struct descent *descent) {
    table_free(&descent->share_starts);
    buffer_free(&descent->shares);
    buffer_free(&descent->exceptions);
}

static void forget_shares(struct descent *descent) {
    table_clear(&descent->share_starts);
    descent->shares.size = 0;
}

void descent_start(struct descent *descent, const struct big *lines) {
    big_copy(&descent->lines, lines);
    descent->is_proportional = node_is_proportional(descent->node);
    forget_shares(descent);
}

/* ---- One child */

static unsigned weight_of(const struct node *node, uint32_t child) {
    return node->tree->rules->repeat ? 1 : node->stock.kind[node->tree->spelling[child].kind].count;
}

static void lines_in_proportion(const struct descent *descent, uint32_t child, struct big *lines) {
    const struct node *node = descent->node;
    if (node->placed[node->depth])
        big_copy(lines, &descent->lines);
    else
        big_scale(lines, &descent->lines, weight_of(node, child), node_weight(node));
}

static void count_child(struct descent *descent, uint32_t child, bool with_bytes,
                        struct amount *share) {
    struct node *node = descent->node;
    if (descent->is_proportional)
        lines_in_proportion(descent, child, &share->lines);
    big_set(&share->bytes, 0);
    node_enter(node, child);
    if (descent->is_proportional) {
        if (with_bytes)
            node_proportional_bytes(node, &share->lines, &share->bytes);
    } else if (big_clamp(&descent->lines) < COUNT_HUGE) {
        const uint64_t lines = node_lines(node);
        big_set(&share->lines, lines);
        big_set(&share->bytes, with_bytes && lines ? node_text_bytes(node, lines) : 0);
    } else {
        node_count(node, with_bytes, share);
    }
    node_leave(node);
}

enum share_sort {
    BY_COUNT, /* of its kind: nothing else matters */
    BY_CLASS,
    BY_CLASS_WITH_SWAP,
    LINES_FROM_LINK, /* all of a chain's children from the kind `class` on */
    BYTES_FROM_LINK,
};

/* Children with equal keys have equal shares. */
struct share_key {
    uint64_t class;
    uint16_t sort;
    uint16_t count, length, width;
};

static struct share_key key_of(const struct node *node, uint32_t child, bool with_bytes) {
    const struct tree *tree = node->tree;
    const struct spelling spelling = tree->spelling[child];
    const uint16_t count = node->stock.kind[spelling.kind].count;
    if (!with_bytes && !node->limits_may_cut && !node->is_ordered && !tree->role[spelling.kind])
        return (struct share_key){.sort = BY_COUNT, .count = count};
    const bool swaps =
        tree->rules->order == BY_SWAPS && node->order.place_of[spelling.kind] != node->depth;
    return (struct share_key){
        tree->rules->order == IN_ORDER ? spelling.kind : class_key(tree, spelling.kind),
        swaps ? BY_CLASS_WITH_SWAP : BY_CLASS, count, node->limits_may_cut ? spelling.length : 0,
        with_bytes ? spelling.width : 0};
}

static size_t stored_size(const struct big *number) {
    return offsetof(struct big, limb) + number->size * sizeof *number->limb;
}

static const uint8_t *load_number(const uint8_t *stored, struct big *number) {
    memcpy(&number->size, stored, sizeof number->size);
    memcpy(number, stored, stored_size(number));
    return stored + stored_size(number);
}

/* If memory runs out, the share is just not kept. */
static void recall_share(struct descent *descent, struct share_key key, uint32_t child,
                         bool with_bytes, struct amount *share) {
    struct buffer *shares = &descent->shares;
    if (shares->size + table_bytes(&descent->share_starts) > DESCENT_SHARES_MAX_BYTES)
        forget_shares(descent);
    uint64_t *start =
        table_at(&descent->share_starts, (struct bytes){(const uint8_t *)&key, sizeof key});
    if (start && *start) {
        load_number(load_number(shares->data + *start - 1, &share->lines), &share->bytes);
        return;
    }
    if (key.sort >= LINES_FROM_LINK)
        node_count_from_link(descent->node, child, with_bytes, share);
    else
        count_child(descent, child, with_bytes, share);
    const size_t offset = shares->size;
    if (start && buffer_append(shares, &share->lines, stored_size(&share->lines)) &&
        buffer_append(shares, &share->bytes, stored_size(&share->bytes)))
        *start = offset + 1;
}

static void find_share(struct descent *descent, uint32_t child, bool with_bytes,
                       struct amount *share) {
    recall_share(descent, key_of(descent->node, child, with_bytes), child, with_bytes, share);
}

static void add_share(struct descent *descent, uint32_t child, uint32_t times, bool with_bytes,
                      struct amount *sum) {
    if (!node_may_enter(descent->node, child))
        return;
    struct amount share;
    find_share(descent, child, with_bytes, &share);
    big_add_scaled(&sum->lines, &share.lines, times);
    if (with_bytes)
        big_add_scaled(&sum->bytes, &share.bytes, times);
}

bool descent_step(struct descent *descent, uint32_t child, struct error *error) {
    struct node *node = descent->node;
    if (!node_check(node, error))
        return false;
    if (descent->is_proportional) { /* the rest then takes less than a millisecond */
        lines_in_proportion(descent, child, &descent->lines);
        node_enter(node, child);
        forget_shares(descent);
        return true;
    }
    struct amount share;
    find_share(descent, child, false, &share);
    node_enter(node, child);
    descent_start(descent, &share.lines);
    return node_check(node, error) && stop_check(node->stop, error);
}

/* ---- Many children */

/* Whether going through the groups is quicker than going through the spellings. */
static bool is_long(const struct tree *tree, struct span span) {
    return tree->groups && span.end - span.first > 2 * tree->groups->group_count + 16;
}

static uint32_t *exceptions_of(struct descent *descent) {
    const size_t size = descent->node->tree->groups->group_count * sizeof(uint32_t);
    if (!descent->exceptions.size && buffer_extend(&descent->exceptions, size))
        memset(descent->exceptions.data, 0, size);
    return (uint32_t *)descent->exceptions.data;
}

/* The spellings of kinds that the path has drawn from are added one by one. One of the others then
 * stands for all the rest of its group. */
static void add_by_groups(struct descent *descent, struct span span, uint32_t *exceptions,
                          bool with_bytes, struct amount *sum) {
    const struct node *node = descent->node;
    const struct tree *tree = node->tree;
    const struct groups *groups = tree->groups;
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        const uint32_t kind = node->touched_kind[i];
        for (uint32_t s = first_spelling(tree, kind);
             node_has_exception(node, kind) && s < span.end; s = next_spelling(tree, s)) {
            if (s < span.first)
                continue;
            add_share(descent, s, 1, with_bytes, sum);
            exceptions[groups->group_of[s]]++;
        }
    }
    for (uint32_t g = 0; g < groups->group_count; g++) {
        const struct group group = groups->group[g];
        const uint32_t before = group_members_before(groups, group, span.first);
        const uint32_t alike =
            group_members_before(groups, group, span.end) - before - exceptions[g];
        exceptions[g] = 0;
        if (!alike)
            continue;
        const uint32_t *member = groups->member + group.first_member + before;
        while (node_has_exception(node, tree->spelling[*member].kind))
            member++;
        add_share(descent, *member, alike, with_bytes, sum);
    }
}

static void add_unordered(struct descent *descent, struct span span, bool with_bytes,
                          struct amount *sum) {
    uint32_t *exceptions = is_long(descent->node->tree, span) ? exceptions_of(descent) : NULL;
    if (exceptions) {
        add_by_groups(descent, span, exceptions, with_bytes, sum);
        return;
    }
    for (uint32_t s = span.first; s < span.end; s++)
        add_share(descent, s, 1, with_bytes, sum);
}

/* The kinds of the chain from `first` up to `end`, as a difference of two sums. */
static void add_links(struct descent *descent, uint32_t first, uint32_t end, bool with_bytes,
                      struct amount *sum) {
    const struct order_state *state = node_order(descent->node);
    struct share_key key = {MAX(first, state->first),
                            .sort = with_bytes ? BYTES_FROM_LINK : LINES_FROM_LINK};
    struct amount share;
    if (key.class >= MIN(end, state->end))
        return;
    recall_share(descent, key, (uint32_t)key.class, with_bytes, &share);
    big_add(&sum->lines, &sum->lines, &share.lines);
    if (with_bytes)
        big_add(&sum->bytes, &sum->bytes, &share.bytes);
    if (end >= state->end)
        return;
    key.class = end;
    recall_share(descent, key, end, with_bytes, &share);
    big_subtract(&sum->lines, &sum->lines, &share.lines);
    if (with_bytes)
        big_subtract(&sum->bytes, &sum->bytes, &share.bytes);
}

/* In an ordered tree, a group's members count alike only within one kind. */
static void add_kind(struct descent *descent, uint32_t kind, struct span span, bool with_bytes,
                     struct amount *sum) {
    const struct tree *tree = descent->node->tree;
    span.first = MAX(span.first, spellings_before(tree, kind));
    span.end = MIN(span.end, spellings_before(tree, kind + 1));
    if (span.first < span.end && node_may_enter(descent->node, span.first))
        add_unordered(descent, span, with_bytes, sum);
}

static void add_span(struct descent *descent, struct span span, bool with_bytes,
                     struct amount *sum) {
    const struct tree *tree = descent->node->tree;
    if (!descent->node->is_ordered || span.first == span.end) {
        add_unordered(descent, span, with_bytes, sum);
        return;
    }
    uint32_t first = tree->spelling[span.first].kind, end = tree->spelling[span.end - 1].kind + 1;
    if (tree->rules->order == BY_SWAPS) {
        for (uint32_t kind = first; kind < end; kind++)
            add_kind(descent, kind, span, with_bytes, sum);
        return;
    }
    if (span.first > spellings_before(tree, first))
        add_kind(descent, first++, span, with_bytes, sum);
    if (first < end && span.end < spellings_before(tree, end))
        add_kind(descent, --end, span, with_bytes, sum);
    add_links(descent, first, end, with_bytes, sum);
    for (unsigned i = 0; i < tree->demanded_kinds; i++) {
        const uint32_t kind = tree->demanded_kind[i];
        if (kind >= first && kind < end && !is_in_chain(tree, kind))
            add_kind(descent, kind, span, with_bytes, sum);
    }
}

void descent_add_children(struct descent *descent, uint32_t end, bool with_bytes,
                          struct amount *sum) {
    add_span(descent, (struct span){0, end}, with_bytes, sum);
}

/* ---- Finding the child that holds a rank */

/* The child that has the weight's `index`-th part, and the weight before that child. */
static uint32_t child_at_weight(const struct node *node, uint32_t index, uint32_t *weight_before) {
    const struct tree *tree = node->tree;
    uint32_t child = index;
    *weight_before = index;
    if (tree->rules->repeat)
        return child;
    if (tree->kinds <= WORD_MAX_UNITS) {
        for (child = *weight_before = 0; *weight_before + weight_of(node, child) <= index; child++)
            *weight_before += weight_of(node, child);
        return child;
    }
    /* A pool with no repeats: each unit that is gone puts the later ones a place further on. */
    for (uint32_t last = UINT32_MAX; child != last;) {
        last = child;
        child = index;
        for (unsigned i = 0; i < node->touched_kinds; i++)
            child += node->touched_kind[i] <= last;
    }
    return child;
}

/* One division finds it, however many children there are. */
static uint32_t locate_in_proportion(const struct descent *descent, struct big *rank) {
    const struct node *node = descent->node;
    if (node->placed[node->depth])
        return first_spelling(node->tree, node->placed[node->depth] - 1);
    struct big scaled;
    uint32_t weight_before;
    big_scale(&scaled, rank, node_weight(node), 1);
    const uint32_t child =
        child_at_weight(node, (uint32_t)big_quotient(&scaled, &descent->lines), &weight_before);
    big_scale(&scaled, &descent->lines, weight_before, node_weight(node));
    big_subtract(rank, rank, &scaled);
    return child;
}

static void span_lines(struct descent *descent, struct span span, struct amount *sum) {
    big_set(&sum->lines, 0);
    add_span(descent, span, false, sum);
}

static uint32_t locate_from_start(struct descent *descent, struct span span, struct big *rank) {
    for (; span.first + 1 < span.end; span.first++) {
        struct amount share;
        span_lines(descent, (struct span){span.first, span.first + 1}, &share);
        if (big_compare(rank, &share.lines) < 0)
            break;
        big_subtract(rank, rank, &share.lines);
    }
    return span.first;
}

/* `lines` are the span's, and become those before the child. */
static uint32_t locate_from_end(struct descent *descent, struct span span, struct big *lines,
                                struct big *rank) {
    for (; span.end > span.first && big_compare(lines, rank) > 0; span.end--) {
        struct amount share;
        span_lines(descent, (struct span){span.end - 1, span.end}, &share);
        big_subtract(lines, lines, &share.lines);
    }
    big_subtract(rank, rank, lines);
    return span.end;
}

/* Those that may be children. */
static struct span candidates(const struct node *node) {
    const struct tree *tree = node->tree;
    if (!node->is_ordered || node_order(node)->loose)
        return (struct span){0, tree->spellings};
    return (struct span){spellings_before(tree, node_order(node)->first),
                         spellings_before(tree, node_order(node)->end)};
}

uint32_t descent_locate(struct descent *descent, struct big *rank) {
    if (descent->is_proportional)
        return locate_in_proportion(descent, rank);
    const struct node *node = descent->node;
    struct span span = candidates(node);
    /* Most of a chain's lines go on with one of its first few kinds, and far ones cost more. */
    const uint32_t most_step =
        node->is_ordered ? (span.end - span.first) / node->stock.take + 1 : UINT32_MAX;
    struct big lines;
    struct amount half;
    big_copy(&lines, &descent->lines);
    while (node->is_ordered ? span.end - span.first > 1 : is_long(node->tree, span)) {
        const uint32_t middle = span.first + MIN((span.end - span.first) / 2, most_step);
        span_lines(descent, (struct span){span.first, middle}, &half);
        if (big_compare(rank, &half.lines) < 0) {
            span.end = middle;
            big_copy(&lines, &half.lines);
        } else {
            span.first = middle;
            big_subtract(rank, rank, &half.lines);
            big_subtract(&lines, &lines, &half.lines);
        }
    }
    /* A share can take a pass over a series, so go from the nearer end. */
    big_scale(&half.lines, &lines, 1, 2);
    return big_compare(rank, &half.lines) < 0 ? locate_from_start(descent, span, rank)
                                              : locate_from_end(descent, span, &lines, rank);
}

uint32_t descent_locate_byte(struct descent *descent, struct big *offset, struct big *lines) {
    struct span span = candidates(descent->node);
    while (span.end - span.first > 1) {
        const uint32_t middle = span.first + (span.end - span.first) / 2;
        struct amount half;
        big_set(&half.lines, 0);
        big_set(&half.bytes, 0);
        add_span(descent, (struct span){span.first, middle}, true, &half);
        if (big_compare(offset, &half.bytes) < 0) {
            span.end = middle;
        } else {
            span.first = middle;
            big_subtract(offset, offset, &half.bytes);
            big_add(lines, lines, &half.lines);
        }
    }
    return span.first;
}
