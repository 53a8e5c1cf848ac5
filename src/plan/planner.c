#include "plan/planner.h"

#include <stdlib.h>

/* Where the sections' tree stands. */
enum place {
    UNPLACED,     /* nowhere yet: the next line has to be sought */
    AT_NEXT_LINE, /* on the largest subtree that starts with the next line */
    PAST_SECTION, /* past the section's last line */
};

struct planner {
    struct sections *sections;
    const struct selection *selection;
    size_t chunk_size;
    enum place place;
    struct tally offset;  /* of the next line, within the selection */
    uint64_t lines_left;  /* clamped, since no run will write 2^64 lines */
    enum pull ending;     /* PULL_ITEM until the input has ended or failed */
    struct error failure; /* reported once the lines before it have been handed out */
    struct chunk *draft;  /* the chunk being filled, in the memory just past this struct */
};

struct planner *planner_new(struct sections *sections, const struct selection *selection,
                            size_t chunk_size) {
    struct planner *planner = malloc(sizeof *planner + sizeof(struct chunk) +
                                     chunk_plan_limit(chunk_size) + PIECE_MAX_BYTES + VECTOR_SLACK);
    if (!planner)
        return NULL;
    *planner = (struct planner){.sections = sections,
                                .selection = selection,
                                .chunk_size = chunk_size,
                                .ending = PULL_ITEM,
                                .draft = (struct chunk *)(planner + 1)};
    planner_jump(planner, &(struct big){0});
    return planner;
}

void planner_jump(struct planner *planner, const struct big *offset) {
    const struct selection *selection = planner->selection;
    struct big left = selection->range.lines;
    if (selection->is_sampled)
        big_set(&left, selection->sample.count);
    big_subtract(&left, &left, offset);
    planner->lines_left = selection->range.bounded ? big_clamp(&left) : UINT64_MAX;
    planner->offset = (struct tally){.carried = *offset};
    planner->place = UNPLACED;
}

const struct big *planner_offset(struct planner *planner) {
    return tally_total(&planner->offset);
}

static unsigned root_depth(const struct planner *planner) {
    return planner->sections->rules->starts_with->units;
}

/* Goes up for as long as the subtree still starts with the same line. */
static void widen(struct planner *planner) {
    struct subtree *tree = &planner->sections->tree;
    while (tree->depth > root_depth(planner) &&
           stock_next_kind(&tree->rest.stock, 0) >= tree->path[tree->depth - 1])
        subtree_leave(tree);
}

static enum pull seek(struct planner *planner) {
    const struct selection *selection = planner->selection;
    struct big position, rank;
    if (selection->is_sampled)
        selection_sampled(selection, big_clamp(planner_offset(planner)), &position);
    else
        big_add(&position, &selection->range.first, planner_offset(planner));

    const enum pull pulled = sections_seek(planner->sections, &position, &rank, &planner->failure);
    if (pulled != PULL_ITEM)
        return pulled;
    if (!stop_check(planner->sections->stop, &planner->failure) ||
        !section_go_to(planner->sections, &rank, &planner->failure))
        return PULL_FAILED;
    if (!selection->is_sampled)
        widen(planner);
    return PULL_ITEM;
}

/* How many lines the subtree in hand is from the start of the largest piece that holds it. */
static uint64_t lines_into_piece(struct planner *planner) {
    struct subtree *tree = &planner->sections->tree;
    const unsigned depth = tree->depth;
    uint64_t rank = 0;
    while (tree->depth > root_depth(planner)) {
        subtree_leave(tree);
        const uint64_t lines = stock_lines(&tree->rest.stock);
        if (lines > planner->chunk_size || subtree_text_bytes(tree, lines) > planner->chunk_size)
            break;
        rank = stock_rank(&tree->rest.stock, lines, tree->path + tree->depth, depth - tree->depth);
    }
    return rank;
}

void planner_jump_near(struct planner *planner, const struct big *offset) {
    planner_jump(planner, offset);
    if (planner->selection->is_sampled || planner->ending != PULL_ITEM)
        return;
    planner->ending = seek(planner);
    struct big start;
    big_set(&start, planner->ending == PULL_ITEM ? lines_into_piece(planner) : 0);
    big_subtract(&start, offset, &start);
    planner_jump(planner, &start);
}

/* Moves to the subtree that follows the current one. */
static enum place step(struct planner *planner) {
    struct subtree *tree = &planner->sections->tree;
    if (planner->selection->is_sampled)
        return UNPLACED;
    while (tree->depth > root_depth(planner)) {
        const unsigned sibling = stock_next_kind(&tree->rest.stock, subtree_leave(tree) + 1);
        if (sibling < tree->rest.stock.kinds) {
            subtree_enter(tree, sibling);
            return AT_NEXT_LINE;
        }
    }
    return PAST_SECTION;
}

/* Goes down to the first subtree that may be a piece. One line always may. */
static struct extent narrow(struct planner *planner) {
    struct subtree *tree = &planner->sections->tree;
    uint64_t lines = tree->depth == root_depth(planner) ? planner->sections->lines
                                                        : stock_lines(&tree->rest.stock);
    for (;;) {
        if (lines <= MIN(planner->lines_left, planner->chunk_size)) {
            const uint64_t text_bytes = subtree_text_bytes(tree, lines);
            if (text_bytes <= planner->chunk_size || lines == 1)
                return (struct extent){lines, text_bytes};
        }
        subtree_enter(tree, stock_next_kind(&tree->rest.stock, 0));
        lines = stock_lines(&tree->rest.stock);
    }
}

/* False if the draft has no room for the next piece. */
static bool add_piece(struct planner *planner) {
    struct chunk *draft = planner->draft;
    const struct subtree *tree = &planner->sections->tree;
    const struct extent extent = narrow(planner);
    if (draft->pieces && (draft->text_bytes + extent.text_bytes > planner->chunk_size ||
                          draft->plan_bytes > chunk_plan_limit(planner->chunk_size)))
        return false;

    struct piece *piece = (struct piece *)((uint8_t *)draft->plan + draft->plan_bytes);
    subtree_to_piece(tree, extent.lines, extent.text_bytes, piece);
    draft->plan_bytes += (uint32_t)piece_stride(piece);
    draft->pieces++;
    draft->lines += piece->lines;
    draft->text_bytes += piece->text_bytes;
    draft->ragged |= stock_is_ragged(&tree->rest.stock);

    tally_add(&planner->offset, extent.lines);
    planner->lines_left -= extent.lines;
    planner->place = step(planner);
    return true;
}

static void fill_draft(struct planner *planner) {
    while (planner->lines_left && planner->ending == PULL_ITEM) {
        if (planner->place == AT_NEXT_LINE) {
            if (!add_piece(planner))
                return;
            continue;
        }
        const enum pull pulled = planner->place == UNPLACED
                                     ? seek(planner)
                                     : sections_next(planner->sections, &planner->failure);
        if (pulled == PULL_ITEM)
            planner->place = AT_NEXT_LINE;
        else if (pulled != PULL_WAITING)
            planner->ending = pulled;
        else if (planner->draft->pieces)
            return;
    }
}

enum pull planner_next(struct planner *planner, struct chunk **chunk, struct error *error) {
    struct chunk *draft = planner->draft;
    memset(draft, 0, sizeof *draft);
    fill_draft(planner);
    if (!draft->pieces) {
        if (planner->ending != PULL_FAILED)
            return PULL_END;
        fail_with(error, &planner->failure);
        return PULL_FAILED;
    }
    *chunk = malloc(chunk_memory(draft));
    if (!*chunk) {
        fail_memory(error);
        return PULL_FAILED;
    }
    memcpy(*chunk, draft, chunk_memory(draft));
    return PULL_ITEM;
}
