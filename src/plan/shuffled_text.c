#include "plan/shuffled_text.h"

#include "plan/ranks.h"

/* For positions of one limb. A line takes longer to find as they grow, so a chunk then has fewer,
 * and the first lines still come soon. */
enum { MOST_LINES = 1 << 17 };

/* The plan, which the limbs of the first line's offset follow. */
struct shuffled_plan {
    const struct selection *selection;
    size_t limbs;
};

void plan_shuffled_chunk(struct chunk *draft, const struct selection *selection,
                         const struct big *offset, uint64_t most_lines, size_t chunk_size) {
    const struct catalog *catalog = selection->shuffled;
    const size_t limbs = catalog->lines.size;
    const size_t room = MIN(chunk_size / catalog->widest_line, MOST_LINES / (limbs * limbs));
    struct big first;
    big_add(&first, &selection->range.first, offset);
    const struct shuffled_plan plan = {selection, first.size};
    memcpy(draft->plan, &plan, sizeof plan);
    memcpy((uint8_t *)draft->plan + sizeof plan, first.limb, first.size * sizeof *first.limb);
    draft->plan_bytes = (uint32_t)(sizeof plan + first.size * sizeof *first.limb);
    draft->lines = (uint32_t)MIN(most_lines, MAX(room, 1));
    draft->text_bytes = (uint32_t)(draft->lines * catalog->widest_line);
    draft->is_shuffled = draft->ragged = true;
}

static struct shuffled_plan plan_of(const struct chunk *chunk) {
    struct shuffled_plan plan;
    memcpy(&plan, chunk->plan, sizeof plan);
    return plan;
}

const struct catalog *shuffled_catalog(const struct chunk *chunk) {
    return plan_of(chunk).selection->shuffled;
}

/* Returns the end, or NULL on failure. */
static uint8_t *write_line(struct catalog_reader *reader, const struct big *position, uint8_t *out,
                           struct error *error) {
    struct big rank;
    struct bytes line;
    if (!catalog_go_to(reader, position, &rank, error) ||
        !section_line_at(reader->sections, &rank, &line, error))
        return NULL;
    out = put_blocks(out, line);
    *out = '\n';
    return out + 1;
}

static uint8_t *write_batch(struct catalog_reader *reader, const struct shuffle *shuffle,
                            struct big *offset, size_t lines, uint8_t *out, struct error *error) {
    uint64_t narrow[SHUFFLE_BATCH];
    const bool is_narrow = shuffle->lines.size == 1;
    if (is_narrow)
        shuffle_positions(shuffle, big_clamp(offset), lines, narrow);
    for (size_t i = 0; out && i < lines; i++, big_add_small(offset, 1)) {
        struct big position;
        if (is_narrow)
            big_set(&position, narrow[i]);
        else
            shuffle_position(shuffle, offset, &position);
        out = write_line(reader, &position, out, error);
    }
    return out;
}

bool write_shuffled_text(struct catalog_reader *reader, const struct chunk *chunk, uint8_t *out,
                         size_t *size, struct error *error) {
    const struct shuffled_plan plan = plan_of(chunk);
    struct big offset;
    offset.size = plan.limbs;
    memcpy(offset.limb, (const uint8_t *)chunk->plan + sizeof plan,
           plan.limbs * sizeof *offset.limb);
    uint8_t *end = out;
    for (size_t done = 0; done < chunk->lines; done += SHUFFLE_BATCH) {
        end = write_batch(reader, &plan.selection->shuffle, &offset,
                          MIN(chunk->lines - done, (size_t)SHUFFLE_BATCH), end, error);
        if (!end || !stop_check(reader->sections->stop, error))
            return false;
    }
    *size = (size_t)(end - out);
    return true;
}
