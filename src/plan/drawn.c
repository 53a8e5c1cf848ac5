#include "plan/drawn.h"

#include "plan/proportional.h"
#include "plan/ranks.h"

/* The most lines in a chunk, where positions fit one limb. A line takes longer to find as they
 * grow, so a chunk then has fewer, and the first lines still come soon. */
enum { MOST_LINES = 1 << 17 };

/* In the chunk, the limbs of its first line's offset follow this. */
struct drawn_plan {
    const struct selection *selection;
    size_t limbs;
};

void plan_drawn_chunk(struct chunk *draft, const struct selection *selection,
                      const struct big *offset, uint64_t most_lines, size_t chunk_size) {
    const struct catalog *catalog = selection->catalog;
    const size_t limbs = catalog->lines.size;
    const size_t room = MIN(chunk_size / catalog->widest_line, MOST_LINES / (limbs * limbs));
    const struct drawn_plan plan = {selection, offset->size};
    memcpy(draft->plan, &plan, sizeof plan);
    memcpy((uint8_t *)draft->plan + sizeof plan, offset->limb, offset->size * sizeof *offset->limb);
    draft->plan_bytes = (uint32_t)(sizeof plan + offset->size * sizeof *offset->limb);
    draft->lines = (uint32_t)MIN(most_lines, MAX(room, 1));
    draft->text_bytes = (uint32_t)(draft->lines * catalog->widest_line);
    draft->is_drawn = draft->ragged = true;
}

static struct drawn_plan plan_of(const struct chunk *chunk) {
    struct drawn_plan plan;
    memcpy(&plan, chunk->plan, sizeof plan);
    return plan;
}

const struct catalog *drawn_catalog(const struct chunk *chunk) {
    return plan_of(chunk).selection->catalog;
}

/* The rank is within the reader's section. Returns the end, or NULL on failure. */
static uint8_t *write_line(struct catalog_reader *reader, const struct big *rank, uint8_t *out,
                           struct error *error) {
    struct bytes line;
    if (!section_line_at(reader->sections, rank, &line, error))
        return NULL;
    out = put_blocks(out, line);
    *out = '\n';
    return out + 1;
}

static uint8_t *write_counted_lines(struct catalog_reader *reader, const __uint128_t *ranks,
                                    size_t count, uint8_t *out, struct error *error) {
    for (size_t i = 0; out && i < count; i++) {
        struct big rank;
        big_set_wide(&rank, ranks[i]);
        out = write_line(reader, &rank, out, error);
    }
    return out;
}

static uint8_t *write_wide_batch(struct catalog_reader *reader, const struct selection *selection,
                                 const struct big *first, size_t lines, uint8_t *out,
                                 struct error *error) {
    struct big offset, position, rank;
    for (big_copy(&offset, first); out && lines--; big_add_small(&offset, 1)) {
        selection_position(selection, &offset, &position);
        out = catalog_go_to(reader, &position, &rank, error) ? write_line(reader, &rank, out, error)
                                                             : NULL;
    }
    return out;
}

static uint8_t *write_lines_in_proportion(const struct node *root, __uint128_t section_size,
                                          const __uint128_t *ranks, size_t count, uint8_t *out) {
    struct proportion proportion;
    proportion_start(&proportion, root, section_size);
    for (size_t i = 0; i < count; i++) {
        if (i % LANES == 0)
            proportion_find(&proportion, ranks + i, MIN(count - i, (size_t)LANES));
        out = put_bytes(out, (struct bytes){root->text, root->text_bytes});
        out = proportion_spell(&proportion, i % LANES, out);
        *out++ = '\n';
    }
    return out;
}

/* Turns positions into ranks, for as long as they are in the section. Returns how many. */
static size_t rank_within(__uint128_t start, __uint128_t section_size, __uint128_t *position,
                          size_t count) {
    size_t ranked = 0;
    for (; ranked < count && position[ranked] - start < section_size; ranked++)
        position[ranked] -= start;
    return ranked;
}

/* While positions fit 128 bits, lines of a proportional section need no descent, and those that
 * follow each other need one search. */
static uint8_t *write_narrow_batch(struct catalog_reader *reader, const struct selection *selection,
                                   const struct big *first, size_t lines, uint8_t *out,
                                   struct error *error) {
    __uint128_t positions[POSITION_BATCH];
    selection_positions(selection, big_to_wide(first), lines, positions);
    for (size_t done = 0, count; out && done < lines; done += count) {
        __uint128_t *next = positions + done;
        struct big position, rank, size;
        big_set_wide(&position, *next);
        if (!catalog_go_to(reader, &position, &rank, error))
            return NULL;
        section_lines(reader->sections, &size);
        const struct node *root = section_root(reader->sections);
        count = rank_within(*next - big_to_wide(&rank), big_to_wide(&size), next, lines - done);
        out = node_is_proportional(root) && may_spell_in_proportion(root, &size)
                  ? write_lines_in_proportion(root, big_to_wide(&size), next, count, out)
                  : write_counted_lines(reader, next, count, out, error);
    }
    return out;
}

bool write_drawn_text(struct catalog_reader *reader, const struct chunk *chunk, uint8_t *out,
                      size_t *size, struct error *error) {
    const struct drawn_plan plan = plan_of(chunk);
    struct big offset;
    offset.size = plan.limbs;
    memcpy(offset.limb, (const uint8_t *)chunk->plan + sizeof plan,
           plan.limbs * sizeof *offset.limb);
    uint8_t *end = out;
    for (size_t done = 0; done < chunk->lines; done += POSITION_BATCH) {
        end = (selection_is_narrow(plan.selection) ? write_narrow_batch : write_wide_batch)(
            reader, plan.selection, &offset, MIN(chunk->lines - done, (size_t)POSITION_BATCH), end,
            error);
        big_add_small(&offset, POSITION_BATCH);
        if (!end || !stop_check(reader->sections->stop, error))
            return false;
    }
    *size = (size_t)(end - out);
    return true;
}
