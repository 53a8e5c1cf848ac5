#include "tree/graph.h"

#include "tree/children.h"
#include "tree/row.h"

#include <assert.h>

enum {
    LEAST_SLICES = 64,
    MOST_SLICES = 2048,
    FEW_STOCKS = 4096,
    MOST_FILLED_EDGES = 1 << 23, /* about a second's work */
};

void graph_free(struct graph *graph) {
    buffer_free(&graph->full_edges);
    buffer_free(&graph->edge_of);
    buffer_free(&graph->next_of_kind);
    buffer_free(&graph->members_before);
    buffer_free(&graph->states);
    table_free(&graph->known);
}

static void forget_states(struct graph *graph) {
    table_clear(&graph->known);
    graph->states.size = 0;
    graph->clearings++;
}

static bool is_laid_out_for(const struct graph *graph, const struct node *node) {
    return graph->tree == node->tree && graph->loads == node->loads;
}

static unsigned most_take(const struct node *node) {
    return MAX(node->last_take, node->section.take);
}

static size_t bytes_of_state(size_t edges, size_t slices, size_t limbs) {
    return (1 + (1 + edges + slices) * limbs + DIVIDE_UP(edges, 2)) * sizeof(uint64_t);
}

/* ---- Chains */

/* Enough for the lines of any take. With no --repeat they are at most those of kinds that share the
 * spellings evenly, by Maclaurin's inequality. */
static size_t chain_limbs(const struct tree *tree, unsigned least_take, unsigned take) {
    const double evenly = (double)tree->spellings / tree->kinds;
    double lines = 1, most = 1;
    for (unsigned i = 1; i <= take; i++) {
        lines *= tree->rules->repeat ? tree->spellings : evenly * (tree->kinds - i + 1) / i;
        most = i >= least_take ? MAX(most, 2 * lines) : most; /* doubled, for any rounding */
    }
    size_t limbs = 1;
    for (; most >= 0x1p64 && limbs < GRAPH_MAX_LIMBS; limbs++)
        most /= 0x1p64;
    return limbs;
}

/* Shared states are made all at once, and are never forgotten, so those of every take must fit.
 * Each has an edge for each kind, and a slice for each spelling. */
static bool may_share_states(const struct graph *graph, const struct node *node) {
    const struct tree *tree = node->tree;
    if (tree->rules->order != IN_ORDER || tree->demanded_kinds || tree->rules->limits_length)
        return false;
    const unsigned take = most_take(node),
                   least_take = tree->rules->take_min ? tree->rules->take_min : take;
    const size_t limbs = chain_limbs(tree, least_take, take);
    const size_t states = (size_t)take * (take - least_take + 1);
    return limbs < GRAPH_MAX_LIMBS &&
           states * bytes_of_state(tree->kinds, tree->spellings, limbs) <= graph->most_bytes;
}

bool graph_has_room_for(const struct graph *graph, const struct node *node) {
    const struct tree *tree = node->tree;
    return !node->is_ordered ||
           (is_laid_out_for(graph, node) ? graph->is_shared : may_share_states(graph, node)) ||
           order_states(tree, &node->section) *
                   (double)bytes_of_state(tree->kinds, tree->kinds, 1) <=
               (double)graph->most_bytes;
}

/* ---- Columns */

/* Whether there are so few states, with every kind told apart, that no draw need move an edge. */
static bool has_few_stocks(const struct tree *tree) {
    uint64_t stocks = tree->rules->limits_length ? tree->longest - tree->shortest + 1 : 1;
    for (uint32_t kind = 0; kind < tree->kinds && stocks <= FEW_STOCKS; kind++)
        stocks *= tree_count(tree, kind) + 1;
    return stocks <= FEW_STOCKS && tree->spellings <= FEW_SPELLINGS;
}

/* Sets each spelling's entry in `edge_of` to its column. A state knows only the classes of its
 * kinds, so a group would not do as the key: "cat horse" and "bird fish" share no group. */
static bool find_columns(struct graph *graph, uint32_t *column_of) {
    const struct tree *tree = graph->tree;
    const bool is_by_kind = graph->likeness == SAME_TAILS;
    for (uint32_t s = 0; s < tree->spellings; s++) {
        const struct spelling spelling = tree->spelling[s];
        const uint32_t first = is_by_kind ? s : first_of_group(tree, s);
        if (first < s) {
            column_of[s] = column_of[first];
            continue;
        }
        const uint64_t key = (is_by_kind ? spelling.kind : line_class_key(tree, spelling.kind))
                                 << 16 |
                             (tree->rules->limits_length ? spelling.length : 0U);
        uint64_t *number =
            table_at(&graph->known, (struct bytes){(const uint8_t *)&key, sizeof key});
        if (!number)
            return false;
        if (!*number) {
            const uint32_t full_edge = graph->edges + graph_most_draws(graph, spelling.kind);
            if (!buffer_append(&graph->full_edges, &full_edge, sizeof full_edge))
                return false;
            graph->edges = full_edge + 1;
            *number = ++graph->columns;
        }
        column_of[s] = (uint32_t)*number - 1;
    }
    return true;
}

/* More slices make a step quicker, but a state larger. They get half of the memory, shared among as
 * many states as there are multisets of columns for a path to draw. */
static uint32_t most_slices(const struct graph *graph, const struct node *node) {
    uint64_t slices = graph->most_bytes / 2 / sizeof(uint64_t);
    for (unsigned drawn = 1; drawn < most_take(node); drawn++)
        slices = slices * drawn / (graph->columns + drawn);
    return (uint32_t)MIN(MAX(slices, LEAST_SLICES), MOST_SLICES);
}

static unsigned ceiling_log2(uint32_t value) {
    return floor_log2(2 * value - 1);
}

/* Blocks grow with the columns, so that their counts take no more than a number for each spelling.
 * A small tree is one block or, if no edge moves, has a slice a spelling, as a chain does. */
static void cut_into_blocks(struct graph *graph, const struct node *node) {
    const uint32_t spellings = graph->tree->spellings;
    const bool has_slice_each =
        graph->is_shared || (graph->edges == graph->columns && spellings <= 4 * FEW_SPELLINGS);
    graph->block_bits = has_slice_each ? 0
                        : spellings <= FEW_SPELLINGS
                            ? ceiling_log2(spellings)
                            : MAX(ceiling_log2(graph->columns), (unsigned)LEAST_BLOCK_BITS);
    graph->blocks = ((spellings - 1) >> graph->block_bits) + 1;
    graph->slice_bits =
        has_slice_each ? 0 : ceiling_log2(DIVIDE_UP(graph->blocks, most_slices(graph, node)));
    graph->slices = ((graph->blocks - 1) >> graph->slice_bits) + 1;
}

/* A slice for each spelling needs no members. */
static bool count_members(struct graph *graph, const struct node *node, const uint32_t *column_of) {
    const uint32_t spellings = graph->tree->spellings, columns = graph->columns;
    cut_into_blocks(graph, node);
    if (!graph->block_bits)
        return true;
    uint32_t *members = buffer_extend(&graph->members_before,
                                      (graph->blocks + 1) * (size_t)columns * sizeof *members);
    if (!members)
        return false;
    memset(members, 0, columns * sizeof *members);
    for (uint32_t s = 0; s < spellings; s++) {
        if (s % (1U << graph->block_bits) == 0)
            members = memcpy(members + columns, members, columns * sizeof *members);
        members[column_of[s]]++;
    }
    return true;
}

static bool link_kinds(struct graph *graph) {
    const struct tree *tree = graph->tree;
    uint32_t *next = buffer_extend(&graph->next_of_kind, tree->spellings * sizeof *next);
    for (uint32_t s = 0; next && s < tree->spellings; s++) {
        const uint32_t kind = tree->spelling[s].kind;
        next[s] = !graph_most_draws(graph, kind)             ? NEVER_MOVES
                  : next_spelling(tree, s) < tree->spellings ? next_spelling(tree, s)
                                                             : first_spelling(tree, kind);
    }
    return next != NULL;
}

static bool need_columns(struct graph *graph, struct node *node) {
    if (is_laid_out_for(graph, node))
        return true;
    graph->tree = node->tree;
    graph->likeness = node->is_ordered || has_few_stocks(node->tree) ? SAME_TAILS : SAME_LINES;
    graph->is_shared = may_share_states(graph, node);
    graph->columns = graph->edges = 0;
    graph->full_edges.size = graph->edge_of.size = graph->next_of_kind.size =
        graph->members_before.size = 0;
    forget_states(graph);
    uint32_t *edge_of = buffer_extend(&graph->edge_of, node->tree->spellings * sizeof *edge_of);
    const bool is_ready = edge_of && find_columns(graph, edge_of) &&
                          count_members(graph, node, edge_of) && link_kinds(graph);
    for (uint32_t s = 0; is_ready && s < node->tree->spellings; s++)
        edge_of[s] = ((const uint32_t *)graph->full_edges.data)[edge_of[s]];
    table_free(&graph->known); /* a chain may have left it large */
    graph->loads = is_ready ? node->loads : 0;
    return is_ready || node_run_out_of_memory(node);
}

/* ---- States */

struct builder {
    struct graph *graph;
    struct node *node;
    bool is_whole;
    uint64_t edges_left; /* that a whole graph may still look at */
};

enum { NOT_COUNTED = 0, COUNTED = UINT32_MAX }; /* as an edge's state, while its own is built */

static size_t state_bytes(const struct graph *graph, size_t limbs) {
    return bytes_of_state(graph->edges, graph->slices, limbs);
}

static bool has_room(const struct graph *graph, size_t limbs) {
    return graph->states.size + table_bytes(&graph->known) + state_bytes(graph, limbs) <=
           graph->most_bytes;
}

static struct bytes state_key(struct graph *graph, const struct node *node) {
    const struct bytes key = node_key(node, graph->likeness, &graph->key);
    if (graph->is_shared)
        graph->key.order = node->section.take; /* in place of how far along the chain it is */
    return key;
}

/* Not inlined, since a struct big in each frame of the recursion would overflow the stack. */
static __attribute__((noinline)) void copy_lines(const struct graph *graph, uint32_t state,
                                                 struct node *node, size_t limbs, uint64_t *out) {
    struct big lines;
    if (!state) {
        node_exact_lines(node, &lines);
    } else {
        const size_t own_limbs = state_limbs(graph, state);
        uint64_t own[GRAPH_MAX_LIMBS];
        limbs_copy(own, state_lines(graph, state), own_limbs);
        if (graph->is_shared) {
            const uint32_t first = spellings_before(node->tree, node_order(node)->first);
            limbs_subtract(own, state_slices(graph, state, own_limbs) + first * own_limbs,
                           own_limbs);
        }
        big_from_limbs(&lines, own, own_limbs);
    }
    limbs_copy(out, big_padded(&lines, limbs), limbs);
}

static uint32_t add_state(struct builder *builder, size_t limbs);

/* The lines below the node, which is a child. Returns its state, or COUNTED if it needs none yet.
 * NOLINTNEXTLINE(misc-no-recursion): once for each place */
static uint32_t count_child(struct builder *builder, size_t limbs, uint64_t *lines) {
    struct graph *graph = builder->graph;
    struct node *node = builder->node;
    if (node_is_line(node) || node_is_dead_end(node)) {
        lines[0] = !node_is_dead_end(node);
        return COUNTED;
    }
    uint32_t state = (uint32_t)table_get(&graph->known, state_key(graph, node));
    if (!state && builder->is_whole && !(state = add_state(builder, limbs)))
        return NOT_COUNTED;
    copy_lines(graph, state, node, limbs, lines);
    return state ? state : COUNTED;
}

/* A kind that has a unit for every free place is as good as a full one, so all its edges from there
 * up are equal. NOLINTNEXTLINE(misc-no-recursion) */
static bool fill_edge(struct builder *builder, uint32_t state, size_t limbs, uint32_t spelling) {
    struct graph *graph = builder->graph;
    struct node *node = builder->node;
    uint32_t first = graph_edge_now(graph, node, spelling), last = first;
    if (!node_may_enter(node, spelling) || state_edge_states(graph, state, limbs)[first])
        return true;
    const unsigned most_draws = graph_most_draws(graph, node->tree->spelling[spelling].kind);
    const uint32_t lasting = graph_full_edge(graph, spelling) - most_draws + node->stock.take;
    if (most_draws && first >= lasting) {
        first = lasting;
        last = graph_full_edge(graph, spelling);
    }
    uint64_t lines[GRAPH_MAX_LIMBS] = {0};
    node_enter(node, spelling);
    const uint32_t child = count_child(builder, limbs, lines);
    node_leave(node);
    for (uint32_t edge = first; child && edge <= last; edge++) {
        limbs_copy(state_edge_lines(graph, state, limbs) + edge * limbs, lines, limbs);
        state_edge_states(graph, state, limbs)[edge] = child;
    }
    return child && !node->has_failed;
}

/* Every edge is some child's, and a pool has too many children to try. So it tries an untouched one
 * of each group, and then the touched ones. NOLINTNEXTLINE(misc-no-recursion) */
static bool fill_edges(struct builder *builder, uint32_t state, size_t limbs) {
    const struct node *node = builder->node;
    const struct graph *graph = builder->graph;
    const struct tree *tree = node->tree;
    bool going = true;
    const bool by_groups = tree->groups && graph->likeness == SAME_LINES;
    for (uint32_t i = 0; going && i < (by_groups ? tree->groups->group_count : tree->spellings);
         i++)
        going = fill_edge(builder, state, limbs, by_groups ? node_usual_member(node, i) : i);
    for (unsigned i = 0; by_groups && i < node->touched_kinds; i++)
        for (uint32_t s = first_spelling(tree, node->touched_kind[i]);
             going && s < tree->spellings && graph_most_draws(graph, node->touched_kind[i]);
             s = next_spelling(tree, s))
            going = fill_edge(builder, state, limbs, s);
    return going;
}

/* An edge that no child has gets the lines of the one below it, so that they never fall as they
 * go up a column. */
static void fill_gaps(const struct graph *graph, uint32_t state, size_t limbs) {
    uint64_t *edge_lines = state_edge_lines(graph, state, limbs);
    uint32_t *edge_state = state_edge_states(graph, state, limbs);
    const uint32_t *full_edge = (const uint32_t *)graph->full_edges.data;
    for (uint32_t column = 0, first = 0; column < graph->columns; first = full_edge[column++] + 1) {
        for (uint32_t edge = first; edge <= full_edge[column]; edge++) {
            if (edge > first && edge_state[edge] == NOT_COUNTED)
                limbs_copy(edge_lines + edge * limbs, edge_lines + (edge - 1) * limbs, limbs);
            edge_state[edge] = edge_state[edge] == COUNTED ? 0 : edge_state[edge];
        }
    }
}

static void add_up(const struct builder *builder, uint32_t state, size_t limbs) {
    const struct graph *graph = builder->graph;
    const struct node *node = builder->node;
    const uint64_t *edge_lines = state_edge_lines(graph, state, limbs);
    uint64_t *sum = state_slices(graph, state, limbs) + limbs;
    for (uint32_t slice = 1; slice < graph->slices; slice++, sum += limbs) {
        if (!graph->block_bits) {
            limbs_copy(sum, sum - limbs, limbs);
            limbs_add_scaled(sum, edge_lines + graph_full_edge(graph, slice - 1) * limbs, 1, limbs);
        } else if (limbs == 1) {
            lines_before_block(graph, edge_lines, 1, slice << graph->slice_bits, sum);
        } else {
            lines_before_block(graph, edge_lines, limbs, slice << graph->slice_bits, sum);
        }
    }
    uint64_t *lines = state_lines(graph, state);
    if (!graph->block_bits) {
        limbs_copy(lines, sum - limbs, limbs);
        limbs_add_scaled(lines, edge_lines + graph_full_edge(graph, graph->slices - 1) * limbs, 1,
                         limbs);
    } else {
        lines_before_block(graph, edge_lines, limbs, graph->blocks, lines);
    }
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        for (uint32_t s = first_spelling(node->tree, node->touched_kind[i]);
             s < node->tree->spellings && graph_most_draws(graph, node->touched_kind[i]);
             s = next_spelling(node->tree, s)) {
            limbs_add_scaled(lines, edge_lines + graph_edge_now(graph, node, s) * limbs, 1, limbs);
            limbs_subtract(lines, edge_lines + graph_full_edge(graph, s) * limbs, limbs);
        }
    }
}

/* 0 on failure, or if a whole graph is too large. NOLINTNEXTLINE(misc-no-recursion) */
static uint32_t add_state(struct builder *builder, size_t limbs) {
    struct graph *graph = builder->graph;
    struct node *node = builder->node;
    if (builder->is_whole && (!has_room(graph, limbs) || builder->edges_left < graph->edges))
        return 0;
    builder->edges_left -= graph->edges;
    node->has_failed |= !stop_check(node->stop, &node->failure);
    const size_t unused = graph->states.size ? 0 : sizeof(uint64_t); /* so that no state is 0 */
    const uint32_t state = (uint32_t)((graph->states.size + unused) / sizeof(uint64_t));
    void *memory = buffer_extend(&graph->states, unused + state_bytes(graph, limbs));
    if (!memory)
        return node_run_out_of_memory(node);
    memset(memory, 0, unused + state_bytes(graph, limbs));
    state_lines(graph, state)[-1] = limbs;
    if (node->has_failed || !fill_edges(builder, state, limbs))
        return 0;
    fill_gaps(graph, state, limbs);
    add_up(builder, state, limbs);
    uint64_t *known = table_at(&graph->known, state_key(graph, node));
    return known ? (uint32_t)(*known = state) : node_run_out_of_memory(node);
}

/* Those of the first node at each depth, from the bottom up, so that each finds its children's. */
static uint32_t add_shared_states(struct graph *graph, struct node *root, size_t limbs) {
    struct builder builder = {graph, root, .is_whole = false};
    assert(!root->depth);
    while (root->depth + 1 < root->section.take)
        node_enter(root, spellings_before(root->tree, node_order(root)->first));
    uint32_t state;
    while ((state = add_state(&builder, limbs)) && root->depth)
        node_leave(root);
    node_rewind(root, 0);
    return state;
}

uint32_t graph_state_of(struct graph *graph, struct node *node) {
    if (!need_columns(graph, node))
        return 0;
    const uint64_t known = table_get(&graph->known, state_key(graph, node));
    if (known)
        return (uint32_t)known;
    struct big lines;
    node_exact_lines(node, &lines);
    /* A sum may count the node's lines again for each spelling that has been drawn from. */
    big_scale(&lines, &lines, 1 + (uint64_t)node->touched_kinds * MOST_SPELLINGS_IN_A_CLASS, 1);
    const size_t limbs = MAX(lines.size, 1);
    if (graph->is_shared)
        return add_shared_states(graph, node, limbs);
    if (!has_room(graph, limbs))
        forget_states(graph);
    return add_state(&(struct builder){graph, node, .is_whole = false}, limbs);
}

uint32_t graph_fill(struct graph *graph, struct node *root) {
    if (!graph_suits(root, &(struct big){0}) || !need_columns(graph, root))
        return 0;
    forget_states(graph);
    return graph->is_shared ? add_shared_states(graph, root, 1)
                            : add_state(&(struct builder){graph, root, true, MOST_FILLED_EDGES}, 1);
}
