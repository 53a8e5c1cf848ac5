#include "tree/jump.h"

void jumper_free(struct jumper *jumper) {
    graph_free(&jumper->graph);
    for (struct lane *lane = jumper->lane; lane < jumper->lane + JUMP_LANES; lane++) {
        buffer_free(&lane->moves);
        buffer_free(&lane->edges);
        buffer_free(&lane->path);
    }
}

/* ---- Draws */

/* A draw moves each spelling of its kind down one edge. */
struct move {
    uint32_t spelling, from;
};

/* `drawn` is how often the kind had been drawn before. False if memory ran out. */
static inline bool add_moves(const struct graph *graph, struct lane *lane, uint32_t child,
                             uint32_t drawn) {
    if (graph_next_of_kind(graph, child) == NEVER_MOVES)
        return true;
    if (!buffer_reserve(&lane->moves, MOST_SPELLINGS_IN_A_CLASS * sizeof(struct move)))
        return false;
    struct move *move = (struct move *)(lane->moves.data + lane->moves.size);
    uint32_t s = child;
    do
        *move++ = (struct move){s, graph_full_edge(graph, s) - drawn};
    while ((s = graph_next_of_kind(graph, s)) != child);
    lane->moves.size = (size_t)((uint8_t *)move - lane->moves.data);
    return true;
}

/* Takes in the draws that led to the node. */
static bool start_lane(const struct graph *graph, struct lane *lane, const struct node *node,
                       uint32_t state) {
    lane->state = state;
    lane->moves.size = lane->block = 0;
    memset(lane->before, 0, sizeof lane->before);
    lane->edges_block = UINT32_MAX;
    bool has_memory = buffer_reserve(&lane->edges, sizeof(uint32_t) << graph->block_bits) &&
                      buffer_reserve(&lane->path, node->section.take * sizeof(uint32_t));
    for (unsigned i = 0; i < node->touched_kinds; i++) {
        const uint32_t first = first_spelling(node->tree, node->touched_kind[i]);
        const uint32_t draws = graph_full_edge(graph, first) - graph_edge_now(graph, node, first);
        for (uint32_t drawn = 0; drawn < draws; drawn++)
            has_memory = has_memory && add_moves(graph, lane, first, drawn);
    }
    return has_memory;
}

/* ---- A step. `limbs` is a constant where it is small, so that the numbers stay in registers. */

#define BY_LIMBS(step, graph, lane, last)                                                          \
    (state_limbs(graph, (lane)->state) == 1 ? step(graph, lane, 1, last)                           \
     : state_limbs(graph, (lane)->state) == 2                                                      \
         ? step(graph, lane, 2, last)                                                              \
         : step(graph, lane, state_limbs(graph, (lane)->state), last))

/* A state's sums take no kind to have been drawn, so they are too large by what the lane's moves
 * have taken from the children before the block. This adds as much to the lane's rank. */
static ALWAYS_INLINE void rank_as_if_undrawn(const struct graph *graph, const struct lane *lane,
                                             size_t limbs, uint32_t block, uint64_t *rank) {
    const uint64_t *edge_lines = state_edge_lines(graph, lane->state, limbs);
    const uint32_t end = block << graph->block_bits;
    limbs_copy(rank, lane->rank, limbs);
    const struct move *move = (const struct move *)lane->moves.data;
    for (size_t left = end ? lane->moves.size / sizeof *move : 0; left--; move++) {
        limbs_add_scaled(rank, edge_lines + move->from * limbs, 1, limbs);
        /* With no branch: a spelling that is not before the block moves nowhere. */
        limbs_subtract(rank, edge_lines + (move->from - (move->spelling < end)) * limbs, limbs);
    }
}

/* The binary searches take turns, so that their loads overlap. */
static ALWAYS_INLINE void find_slices(const struct graph *graph, struct lane *lanes, size_t count,
                                      const uint64_t *const *rank) {
    const uint64_t *first[JUMP_LANES];
    size_t limbs[JUMP_LANES], most_limbs = 1;
    uint32_t slice[JUMP_LANES] = {0};
    for (size_t i = 0; i < count; i++) {
        limbs[i] = state_limbs(graph, lanes[i].state);
        first[i] = state_slices(graph, lanes[i].state, limbs[i]);
        most_limbs = MAX(most_limbs, limbs[i]);
    }
    for (uint32_t left = graph->slices; left > 1; left -= left / 2) {
        const uint32_t half = left / 2;
        for (size_t i = 0; most_limbs == 1 && i < count; i++)
            slice[i] += half & -(uint32_t)(*rank[i] >= first[i][slice[i] + half]);
        for (size_t i = 0; most_limbs > 1 && i < count; i++)
            slice[i] += half & -(uint32_t)!limbs_are_below(
                                   rank[i], first[i] + (slice[i] + half) * limbs[i], limbs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        lanes[i].block = slice[i] << graph->slice_bits;
        if (graph->slice_bits)
            __builtin_prefetch(
                members_before_block(graph, lanes[i].block + (1U << graph->slice_bits) / 2));
    }
}

/* From the start of a slice, goes on as far as the sums can tell that the rank does. That is seldom
 * short of the right block. */
static ALWAYS_INLINE void find_block(const struct graph *graph, struct lane *lane, size_t limbs,
                                     const uint64_t *rank) {
    uint64_t before[GRAPH_MAX_LIMBS], sum[GRAPH_MAX_LIMBS];
    uint32_t block = lane->block;
    limbs_copy(before,
               state_slices(graph, lane->state, limbs) + (block >> graph->slice_bits) * limbs,
               limbs);
    for (uint32_t step = (1U << graph->slice_bits) / 2; step; step /= 2) {
        lines_before_block(graph, state_edge_lines(graph, lane->state, limbs), limbs, block + step,
                           sum);
        const uint64_t is_passed = -(uint64_t)!limbs_are_below(rank, sum, limbs);
        block += step & (uint32_t)is_passed;
        for (size_t i = 0; i < limbs; i++)
            before[i] ^= (before[i] ^ sum[i]) & is_passed;
    }
    lane->block = block;
    limbs_copy(lane->before, before, limbs);
    for (size_t at = 0; graph->block_bits && at <= 1U << LEAST_BLOCK_BITS; at += 16)
        __builtin_prefetch((const uint32_t *)graph->edge_of.data + (block << graph->block_bits) +
                           at);
}

static inline const uint32_t *edges_of_block(const struct graph *graph, struct lane *lane) {
    const uint32_t first = lane->block << graph->block_bits, size = 1U << graph->block_bits;
    uint32_t *edge = (uint32_t *)lane->edges.data;
    if (lane->edges_block != lane->block) {
        memcpy(edge, (const uint32_t *)graph->edge_of.data + first,
               MIN(size, graph->tree->spellings - first) * sizeof *edge);
        lane->edges_block = lane->block;
        lane->edges_moves = 0;
    }
    const struct move *move = (const struct move *)lane->moves.data;
    const size_t moves = lane->moves.size / sizeof *move;
    for (size_t i = lane->edges_moves; i < moves; i++)
        edge[(move[i].spelling - first) & (size - 1)] -= move[i].spelling - first < size;
    lane->edges_moves = moves;
    return edge;
}

/* For a rank that turns out to lie beyond the lane's block. Each search takes in more moves. */
static void find_later_block(const struct graph *graph, struct lane *lane, size_t limbs) {
    uint64_t rank[GRAPH_MAX_LIMBS];
    rank_as_if_undrawn(graph, lane, limbs, lane->block + 1, rank);
    find_slices(graph, lane, 1, &(const uint64_t *){rank});
    find_block(graph, lane, limbs, rank);
}

/* Returns the child that holds the rank, sets its edge, and makes the rank relative to it. */
static ALWAYS_INLINE uint32_t find_child(const struct graph *graph, struct lane *lane, size_t limbs,
                                         uint32_t *edge) {
    const uint64_t *edge_lines = state_edge_lines(graph, lane->state, limbs);
    if (!graph->block_bits) { /* the search has found it */
        limbs_subtract(lane->rank, lane->before, limbs);
        *edge = graph_full_edge(graph, lane->block);
        return lane->block;
    }
    for (;; find_later_block(graph, lane, limbs)) {
        const uint32_t *edges = edges_of_block(graph, lane);
        uint64_t rank[GRAPH_MAX_LIMBS];
        rank_as_if_undrawn(graph, lane, limbs, lane->block, rank);
        limbs_subtract(rank, lane->before, limbs);
        for (const uint32_t *next = edges, *end = next + (1U << graph->block_bits); next < end;
             next++) {
            if (limbs_are_below(rank, edge_lines + *next * limbs, limbs)) {
                limbs_copy(lane->rank, rank, limbs);
                *edge = *next;
                return (lane->block << graph->block_bits) + (uint32_t)(next - edges);
            }
            limbs_subtract(rank, edge_lines + *next * limbs, limbs);
        }
    }
}

/* For the last child on a lane's path, whose edge has no state yet. */
static uint32_t add_child_state(struct graph *graph, const struct lane *lane, struct node *node,
                                unsigned level) {
    const unsigned depth = node->depth;
    const uint64_t clearings = graph->clearings;
    for (unsigned i = 0; i <= level; i++)
        node_enter(node, ((const uint32_t *)lane->path.data)[i]);
    const uint32_t state = graph_state_of(graph, node);
    node_rewind(node, depth);
    if (graph->clearings == clearings)
        state_edge_states(graph, lane->state, state_limbs(graph, lane->state))[lane->edge] = state;
    return state;
}

/* For the child that the lane has just found, which is no line. */
static bool enter_child(struct graph *graph, struct lane *lane, struct node *node, unsigned level) {
    const uint32_t child = ((const uint32_t *)lane->path.data)[level];
    if (!add_moves(graph, lane, child, graph_full_edge(graph, child) - lane->edge))
        return node_run_out_of_memory(node);
    const uint32_t state =
        state_edge_states(graph, lane->state, state_limbs(graph, lane->state))[lane->edge];
    if (graph->is_shared) {
        const size_t limbs = state_limbs(graph, state);
        limbs_add_scaled(lane->rank, state_lines(graph, state), 1, limbs);
        limbs_subtract(lane->rank, state_edge_lines(graph, lane->state, limbs) + lane->edge * limbs,
                       limbs);
    }
    lane->state = state ? state : add_child_state(graph, lane, node, level);
    return lane->state != 0;
}

/* Each lane asks for the memory that it needs next, and gets it while the others take a turn. */
static void find_children(const struct graph *graph, struct lane *lanes, size_t count,
                          unsigned level) {
    if (graph->blocks > 1) {
        const uint64_t *rank[JUMP_LANES];
        for (size_t i = 0; i < count; i++)
            rank[i] = lanes[i].rank;
        find_slices(graph, lanes, count, rank);
        for (struct lane *lane = lanes; lane < lanes + count; lane++)
            BY_LIMBS(find_block, graph, lane, lane->rank);
    }
    for (struct lane *lane = lanes; lane < lanes + count; lane++) {
        const uint32_t child = BY_LIMBS(find_child, graph, lane, &lane->edge);
        ((uint32_t *)lane->path.data)[level] = child;
        __builtin_prefetch((const uint32_t *)graph->next_of_kind.data + child);
        __builtin_prefetch(&graph->tree->spelling[child]);
    }
}

/* ---- Lines */

/* For lanes that have their ranks. False on failure, or if the graph has had to start afresh while
 * other lanes had states in it. */
static bool find_paths(struct jumper *jumper, struct node *node, size_t count) {
    struct graph *graph = &jumper->graph;
    const uint32_t root = graph_state_of(graph, node);
    const uint64_t clearings = graph->clearings;
    for (size_t i = 0; i < count; i++)
        if (!root ||
            !(start_lane(graph, &jumper->lane[i], node, root) || node_run_out_of_memory(node)))
            return false;
    for (unsigned level = 0;; level++) {
        find_children(graph, jumper->lane, count, level);
        if (node->depth + level + 1 == node->section.take)
            return true;
        for (size_t i = 0; i < count; i++)
            if (!enter_child(graph, &jumper->lane[i], node, level) ||
                (count > 1 && graph->clearings != clearings))
                return false;
    }
}

static void prefetch_text(const struct lane *lane, const struct node *node) {
    for (unsigned i = 0; i < node->section.take - node->depth; i++)
        __builtin_prefetch(tree_text(node->tree, ((const uint32_t *)lane->path.data)[i]).data);
}

static inline uint8_t *spell_path(const struct lane *lane, const struct node *node, uint8_t *out) {
    const uint32_t *path = (const uint32_t *)lane->path.data;
    const struct bytes join = node->join;
    out = put_bytes(out, (struct bytes){node->text, node->text_bytes});
    for (unsigned i = 0, places = node->section.take - node->depth; i < places; i++)
        out = put_blocks(i ? put_bytes(out, join) : out, tree_text(node->tree, path[i]));
    return put_bytes(out, node_ending(node));
}

uint8_t *jump_to_line(struct jumper *jumper, struct node *node, const struct big *rank,
                      uint8_t *out) {
    for (size_t i = 0; i < GRAPH_MAX_LIMBS; i++)
        jumper->lane->rank[i] = i < rank->size ? rank->limb[i] : 0;
    return find_paths(jumper, node, 1) ? spell_path(jumper->lane, node, out) : NULL;
}

uint8_t *jump_to_lines(struct jumper *jumper, struct node *node, const __uint128_t *rank,
                       size_t count, uint8_t *out) {
    for (size_t done = 0, most = JUMP_LANES; done < count && !node->has_failed;) {
        const size_t lanes = MIN(count - done, most);
        for (size_t i = 0; i < lanes; i++) {
            memset(jumper->lane[i].rank, 0, sizeof jumper->lane[i].rank);
            jumper->lane[i].rank[0] = (uint64_t)rank[done + i];
            jumper->lane[i].rank[1] = (uint64_t)(rank[done + i] >> 64);
        }
        if (!find_paths(jumper, node, lanes)) {
            most = 1;
            continue;
        }
        for (size_t i = 0; jumper->graph.blocks > 1 && jumper->graph.block_bits && i < lanes; i++)
            prefetch_text(&jumper->lane[i], node);
        for (size_t i = 0; i < lanes; i++)
            out = spell_path(&jumper->lane[i], node, out);
        done += lanes;
    }
    return node->has_failed ? NULL : out;
}
