#include "plan/sampled_pieces.h"

#include "plan/proportional.h"
#include "plan/unrank.h"
#include "tree/piece_reader.h"
#include "tree/pieces.h"

enum { LINES_A_CHECK = 64 };

struct sampling {
    const struct selection *selection;
    size_t first; /* of the sample's lines */
    size_t start_limbs;
};

static uint8_t *record_end(const struct piece *piece) {
    return (uint8_t *)piece + piece_record(piece).size;
}

/* ---- The planner's side */

bool section_may_be_sampled_piece(struct sections *sections) {
    return section_counter_bytes(sections) <= PIECE_READER_BYTES / 2;
}

void section_to_sampled_piece(struct sections *sections, const struct selection *selection,
                              size_t first, size_t lines, struct piece *piece) {
    const size_t line_bytes = section_most_line_bytes(sections);
    const struct node *node = section_root(sections);
    node_to_ruled_piece(node, (struct span){0, node->tree->spellings},
                        (struct extent){lines, lines * line_bytes}, piece);

    const struct big *start = tally_total(&sections->start);
    const struct sampling sampling = {selection, first, start->size};
    const size_t start_bytes = start->size * sizeof *start->limb;
    const size_t size = MAX(piece_record(piece).size + start_bytes + sizeof sampling,
                            lines * line_piece_stride(line_bytes));
    piece->label_count = (uint32_t)(size - piece_shape(piece).size);
    uint8_t *const at_sampling = record_end(piece) - sizeof sampling;
    memcpy(at_sampling, &sampling, sizeof sampling);
    memcpy(at_sampling - start_bytes, start->limb, start_bytes);
}

/* ---- A worker's side */

void expander_destroy(struct expander *expander) {
    descent_free(&expander->descent);
    piece_reader_free(expander->reader);
}

static struct sampling read_sampling(const struct piece *piece, struct big *start) {
    struct sampling sampling;
    const uint8_t *const at_sampling = record_end(piece) - sizeof sampling;
    memcpy(&sampling, at_sampling, sizeof sampling);
    const size_t start_bytes = sampling.start_limbs * sizeof *start->limb;
    start->size = sampling.start_limbs;
    memcpy(start->limb, at_sampling - start_bytes, start_bytes);
    return sampling;
}

static struct piece *end_of_plan(struct chunk *chunk) {
    return (struct piece *)((uint8_t *)chunk->plan + chunk->plan_bytes);
}

static void keep_line(struct chunk *chunk) {
    const struct piece *piece = end_of_plan(chunk);
    chunk->text_bytes += piece->text_bytes;
    chunk->plan_bytes += (uint32_t)piece_stride(piece);
    chunk->pieces++;
}

/* A sampled piece, once it has been read. */
struct sampled_lines {
    struct sampling sampling;
    size_t count;
    struct node *root;
    struct big start; /* the section's position */
    struct amount section;
};

static void find_rank(const struct sampled_lines *lines, size_t index, struct big *rank) {
    selection_sampled(lines->sampling.selection, lines->sampling.first + index, rank);
    big_subtract(rank, rank, &lines->start);
}

static bool add_lines_in_proportion(const struct sampled_lines *lines, struct chunk *chunk,
                                    struct error *error) {
    _Static_assert(LINES_A_CHECK % LANES == 0, "no check is stepped over");
    struct node *root = lines->root;
    struct proportion proportion;
    proportion_start(&proportion, root, big_to_wide(&lines->section.lines));
    for (size_t done = 0, count; done < lines->count; done += count) {
        if (done % LINES_A_CHECK == 0 && !stop_check(root->stop, error))
            return false;
        __uint128_t ranks[LANES];
        count = MIN(lines->count - done, (size_t)LANES);
        for (size_t lane = 0; lane < count; lane++) {
            struct big rank;
            find_rank(lines, done + lane, &rank);
            ranks[lane] = big_to_wide(&rank);
        }
        proportion_find(&proportion, ranks, count);
        for (size_t lane = 0; lane < count; lane++) {
            const uint8_t *end = proportion_spell(&proportion, lane, root->text + root->text_bytes);
            line_to_piece((struct bytes){root->text, (size_t)(end - root->text)},
                          end_of_plan(chunk));
            keep_line(chunk);
        }
    }
    return true;
}

static bool add_counted_lines(const struct sampled_lines *lines, struct descent *descent,
                              struct chunk *chunk, struct error *error) {
    struct node *node = descent->node = lines->root;
    const unsigned root_depth = node->depth;
    for (size_t i = 0; i < lines->count; i++) {
        struct big rank;
        find_rank(lines, i, &rank);
        node_rewind(node, root_depth);
        descent_start(descent, &lines->section.lines);
        struct bytes line;
        if ((i % LINES_A_CHECK == 0 && !stop_check(node->stop, error)) ||
            !unrank(descent, &rank, &line, error))
            return false;
        line_to_piece(line, end_of_plan(chunk));
        keep_line(chunk);
    }
    return true;
}

/* The lines overwrite the piece, so all that it says is read first. */
static bool expand_piece(struct expander *expander, const struct piece *piece, struct chunk *chunk,
                         struct error *error) {
    struct sampled_lines lines;
    struct span span;
    lines.sampling = read_sampling(piece, &lines.start);
    lines.count = piece->lines;
    lines.root = piece_reader_open(expander->reader, piece, NULL, &span, error);
    if (!lines.root)
        return false;
    node_count(lines.root, false, &lines.section);
    if (!node_check(lines.root, error))
        return false;
    if (!node_is_proportional(lines.root) ||
        !may_spell_in_proportion(lines.root, &lines.section.lines))
        return add_counted_lines(&lines, &expander->descent, chunk, error);
    return add_lines_in_proportion(&lines, chunk, error);
}

bool expand_chunk(struct expander *expander, struct chunk *chunk, const struct stop *stop,
                  struct error *error) {
    if (!chunk->has_sampled_pieces)
        return true;
    if (!expander->reader)
        expander->reader = piece_reader_new(stop);
    if (!expander->reader)
        return fail_memory(error);

    const uint8_t *next = (const uint8_t *)chunk->plan, *const end = next + chunk->plan_bytes;
    chunk->text_bytes = chunk->plan_bytes = chunk->pieces = 0;
    chunk->has_sampled_pieces = chunk->ragged = chunk->is_cut = false;
    while (next < end) {
        const struct piece *piece = (const struct piece *)next;
        next += piece_stride(piece);
        if (!piece->is_ruled) {
            memmove(end_of_plan(chunk), piece, piece_stride(piece));
            keep_line(chunk);
        } else if (!expand_piece(expander, piece, chunk, error)) {
            return false;
        }
    }
    return true;
}
