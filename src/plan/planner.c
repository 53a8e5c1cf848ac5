#include "plan/planner.h"

#include "plan/cutter.h"
#include "plan/drawn.h"
#include "plan/ranks.h"
#include "plan/seek.h"

#include <stdlib.h>

/* Where the sections' node stands. */
enum standing {
    UNSOUGHT,     /* nowhere yet: the next line has to be sought */
    AT_NEXT_LINE, /* on the largest subtree that starts with the next line */
    PAST_SECTION, /* past the section's last line */
};

struct planner {
    struct sections *sections;
    const struct selection *selection;
    size_t chunk_size, room; /* as in a cutter */
    enum standing standing;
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
                                .room = chunk_size,
                                .ending = PULL_ITEM,
                                .draft = (struct chunk *)(planner + 1)};
    planner_jump(planner, &(struct big){0});
    return planner;
}

void planner_jump(struct planner *planner, const struct big *offset) {
    const struct selection *selection = planner->selection;
    struct big left;
    selection_lines(selection, &left);
    big_subtract(&left, &left, offset);
    planner->lines_left = selection->range.bounded ? big_clamp(&left) : UINT64_MAX;
    tally_set(&planner->offset, offset);
    planner->standing = UNSOUGHT;
}

void planner_limit(struct planner *planner, uint64_t lines) {
    planner->lines_left = MIN(planner->lines_left, lines);
}

bool planner_is_done(const struct planner *planner) {
    return !planner->lines_left;
}

void planner_set_chunk_size(struct planner *planner, size_t chunk_size) {
    planner->room = planner->chunk_size = chunk_size;
}

void planner_end_chunk_within(struct planner *planner, size_t room) {
    planner->room = MIN(room, planner->chunk_size);
}

const struct big *planner_offset(struct planner *planner) {
    return tally_total(&planner->offset);
}

static enum pull seek(struct planner *planner, struct big *rank) {
    struct sections *sections = planner->sections;
    struct big position;
    big_add(&position, &planner->selection->range.first, planner_offset(planner));
    const enum pull pulled = sections_seek(sections, &position, rank, &planner->failure);
    if (pulled != PULL_ITEM)
        return pulled;
    const bool found = stop_check(sections->stop, &planner->failure) &&
                       section_go_to(sections, rank, &planner->failure);
    return found ? PULL_ITEM : PULL_FAILED;
}

static struct cutter cutter_of(struct planner *planner) {
    return (struct cutter){planner->sections,
                           planner->draft,
                           planner->chunk_size,
                           planner->room,
                           MIN(planner->lines_left, planner->chunk_size),
                           &planner->failure};
}

void planner_jump_near(struct planner *planner, const struct big *offset) {
    planner_jump(planner, offset);
    if (planner->ending != PULL_ITEM)
        return;
    struct big rank, start;
    planner->ending = seek(planner, &rank);
    if (planner->ending != PULL_ITEM)
        return;
    const struct cutter cutter = cutter_of(planner);
    cutter_widen(&cutter);
    if (!section_rank_here(planner->sections, &start, &planner->failure)) {
        planner->ending = PULL_FAILED;
        return;
    }
    big_add(&start, &start, offset);
    big_subtract(&start, &start, &rank);
    planner_jump(planner, &start);
}

/* ---- Lines in order */

static struct piece *next_piece(const struct planner *planner) {
    return (struct piece *)((uint8_t *)planner->draft->plan + planner->draft->plan_bytes);
}

static void keep_piece(struct planner *planner) {
    struct chunk *draft = planner->draft;
    const struct piece *piece = next_piece(planner);
    draft->plan_bytes += (uint32_t)piece_stride(piece);
    draft->pieces++;
    draft->lines += piece->lines;
    draft->text_bytes += piece->text_bytes;
    draft->ragged |= piece->is_ragged;
    draft->has_spans |= piece_is_span(piece);
    tally_add(&planner->offset, piece->lines);
    planner->lines_left -= piece->lines;
}

/* False if the draft has no room for the next piece, or on failure. */
static bool add_subtree(struct planner *planner) {
    struct node *node = section_node(planner->sections);
    const struct cutter cutter = cutter_of(planner);
    struct planned_piece planned;
    if (!cutter_narrow(&cutter, &planned)) {
        planner->ending = PULL_FAILED;
        return false;
    }
    if (!cutter_has_room(&cutter, planned))
        return false;
    cutter_write(&cutter, planned, next_piece(planner));
    planner->standing = cutter_step(&cutter) ? AT_NEXT_LINE : PAST_SECTION;
    if (node_check(node, &planner->failure))
        keep_piece(planner);
    else
        planner->ending = PULL_FAILED;
    return !node->has_failed;
}

/* As add_subtree(), but a short word with no rules is quicker to take whole, with no node. */
static bool add_piece(struct planner *planner) {
    struct sections *sections = planner->sections;
    const struct cutter cutter = cutter_of(planner);
    if (sections->node_is_open || sections->lines > cutter.most_lines)
        return add_subtree(planner);
    const struct extent extent = {sections->lines, sections->lines * section_line_bytes(sections)};
    if (!extent.text_bytes || extent.text_bytes > planner->chunk_size)
        return add_subtree(planner);
    if (!cutter_has_room(&cutter, (struct planned_piece){extent, PLAIN_PIECE}))
        return false;
    section_to_piece(sections, extent, next_piece(planner));
    keep_piece(planner);
    planner->standing = PAST_SECTION;
    return true;
}

static void fill_draft(struct planner *planner) {
    const struct line_rules *rules = planner->sections->rules;
    planner->draft->varies_affixes = rules->prefixes.count > 1 || rules->suffixes.count > 1;
    while (planner->lines_left && planner->ending == PULL_ITEM) {
        if (planner->standing == AT_NEXT_LINE) {
            if (!add_piece(planner))
                return;
            continue;
        }
        struct big rank;
        const enum pull pulled = planner->standing == UNSOUGHT
                                     ? seek(planner, &rank)
                                     : sections_next(planner->sections, &planner->failure);
        if (pulled == PULL_ITEM)
            planner->standing = AT_NEXT_LINE;
        else if (pulled != PULL_WAITING)
            planner->ending = pulled;
        else if (planner->draft->pieces)
            return;
    }
}

/* ---- Chunks */

static void fill_drawn_draft(struct planner *planner) {
    if (!planner->lines_left)
        return;
    plan_drawn_chunk(planner->draft, planner->selection, planner_offset(planner),
                     planner->lines_left, planner->chunk_size);
    tally_add(&planner->offset, planner->draft->lines);
    planner->lines_left -= planner->draft->lines;
}

enum pull planner_next(struct planner *planner, struct chunk **chunk, struct error *error) {
    struct chunk *draft = planner->draft;
    memset(draft, 0, sizeof *draft);
    draft->offset = big_clamp(planner_offset(planner));
    if (selection_is_drawn(planner->selection))
        fill_drawn_draft(planner);
    else
        fill_draft(planner);
    if (!draft->lines) {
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
