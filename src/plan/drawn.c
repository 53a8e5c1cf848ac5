#include "plan/drawn.h"

#include "plan/ranks.h"

#include <assert.h>

/* The most lines in a chunk, where positions fit one limb. A line takes longer to find as they
 * grow, so a chunk then has fewer, and the first lines still come soon. */
enum { MOST_LINES = 1 << 17 };

/* A line that has to be counted can take a millisecond, so such chunks start small, and double. */
enum { FIRST_COUNTED_LINES = 64 };

/* In the chunk, the limbs of its first line's offset follow this. */
struct drawn_plan {
    const struct selection *selection;
    size_t limbs;
};

void plan_drawn_chunk(struct chunk *draft, const struct selection *selection,
                      const struct big *offset, uint64_t most_lines, size_t chunk_size) {
    const struct catalog *catalog = selection->catalog;
    const size_t limbs = catalog->lines.size;
    size_t room = MIN(chunk_size / catalog->widest_line, MOST_LINES / (limbs * limbs));
    if (catalog->needs_counting)
        room = MIN(room, MAX(big_clamp(offset), (uint64_t)FIRST_COUNTED_LINES));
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

/* The functions below return the end of the text, or NULL on failure. */

static uint8_t *write_wide_batch(struct catalog_reader *reader, const struct selection *selection,
                                 const struct big *first, size_t lines, uint8_t *out,
                                 struct error *error) {
    struct big offset, position, rank;
    for (big_copy(&offset, first); out && lines--; big_add_small(&offset, 1)) {
        selection_position(selection, &offset, &position);
        out = catalog_go_to(reader, &position, &rank, error)
                  ? section_write_line(reader->sections, &rank, out, error)
                  : NULL;
    }
    return out;
}

struct wide_range {
    __uint128_t start, lines;
};

static bool go_to_section(struct catalog_reader *reader, __uint128_t position,
                          struct wide_range *section, struct error *error) {
    struct big wanted, rank, lines;
    big_set_wide(&wanted, position);
    if (!catalog_go_to(reader, &wanted, &rank, error))
        return false;
    section_lines(reader->sections, &lines);
    *section = (struct wide_range){position - big_to_wide(&rank), big_to_wide(&lines)};
    return true;
}

/* Lines that follow each other in one section need one search. */
static uint8_t *write_in_turn(struct catalog_reader *reader, __uint128_t *position, size_t lines,
                              uint8_t *out, struct error *error) {
    for (size_t done = 0, end = 0; out && done < lines; done = end) {
        struct wide_range section;
        if (!go_to_section(reader, position[done], &section, error))
            return NULL;
        for (; end < lines && position[end] - section.start < section.lines; end++)
            position[end] -= section.start;
        out = section_write_lines(reader->sections, position + done, end - done, out, error);
    }
    return out;
}

/* Where a shuffle keeps changing between a few sections, each one's lines are found together, and
 * then all are put in order. */
static uint8_t *write_by_section(struct catalog_reader *reader, const __uint128_t *position,
                                 size_t lines, uint8_t *out, struct error *error) {
    static_assert(POSITION_BATCH <= 64, "each line has a bit");
    struct bytes line[POSITION_BATCH];
    if (!buffer_reserve(&reader->lines, lines * reader->catalog->widest_line + VECTOR_SLACK))
        return fail_memory(error), NULL;
    uint8_t *next = reader->lines.data;
    for (size_t i = 0; i < lines; i++)
        line[i] = (struct bytes){next, 0};
    for (uint64_t left = UINT64_MAX >> (64 - lines); left;) {
        struct wide_range section;
        __uint128_t rank[POSITION_BATCH];
        uint8_t index[POSITION_BATCH];
        size_t count = 0;
        if (!go_to_section(reader, position[__builtin_ctzll(left)], &section, error))
            return NULL;
        for (uint64_t rest = left; rest; rest &= rest - 1) {
            index[count] = (uint8_t)__builtin_ctzll(rest);
            rank[count] = position[index[count]] - section.start;
            count += rank[count] < section.lines;
        }
        if (!section_write_lines(reader->sections, rank, count, next, error))
            return NULL;
        for (size_t i = 0; i < count; next += line[index[i++]].size) {
            line[index[i]] = (struct bytes){next, catalog_size_of_line(reader->catalog, next)};
            left &= ~((uint64_t)1 << index[i]);
        }
    }
    for (size_t i = 0; i < lines; i++)
        out = put_blocks(out, line[i]);
    return out;
}

static uint8_t *write_narrow_batch(struct catalog_reader *reader, const struct selection *selection,
                                   const struct big *first, size_t lines, uint8_t *out,
                                   struct error *error) {
    const uint64_t sections = reader->catalog->sections;
    __uint128_t positions[POSITION_BATCH];
    selection_positions(selection, big_to_wide(first), lines, positions);
    return selection->is_shuffled && sections > 1 && sections <= POSITION_BATCH
               ? write_by_section(reader, positions, lines, out, error)
               : write_in_turn(reader, positions, lines, out, error);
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
