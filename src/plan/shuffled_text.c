#include "plan/shuffled_text.h"

#include "plan/proportional.h"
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

static uint8_t *write_wide_batch(struct catalog_reader *reader, const struct shuffle *shuffle,
                                 const struct big *first, size_t lines, uint8_t *out,
                                 struct error *error) {
    struct big offset, position;
    for (big_copy(&offset, first); out && lines--; big_add_small(&offset, 1)) {
        shuffle_position(shuffle, &offset, &position);
        out = write_line(reader, &position, out, error);
    }
    return out;
}

/* While positions fit 128 bits, a line of a proportional section needs no descent, and one of the
 * same section as the last needs no search. */
static uint8_t *write_narrow_batch(struct catalog_reader *reader, const struct shuffle *shuffle,
                                   const struct big *first, size_t lines, uint8_t *out,
                                   struct error *error) {
    __uint128_t positions[SHUFFLE_BATCH], start = 0, section_size = 0;
    const struct node *root = NULL; /* unless NULL, it is proportional */
    shuffle_positions(shuffle, big_to_wide(first), lines, positions);
    for (const __uint128_t *next = positions; out && next < positions + lines; next++) {
        struct big position, number;
        big_set_wide(&position, *next);
        if (*next - start >= section_size) {
            if (!catalog_go_to(reader, &position, &number, error))
                return NULL;
            start = *next - big_to_wide(&number);
            section_lines(reader->sections, &number);
            section_size = big_to_wide(&number);
            root = section_root(reader->sections);
            root =
                node_is_proportional(root) && may_spell_in_proportion(root, &number) ? root : NULL;
        }
        if (!root) {
            out = write_line(reader, &position, out, error);
            continue;
        }
        out = put_bytes(out, (struct bytes){root->text, root->text_bytes});
        out = spell_in_proportion(root, section_size, *next - start, out);
        *out++ = '\n';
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
        const struct shuffle *shuffle = &plan.selection->shuffle;
        end = (shuffle_is_narrow(shuffle) ? write_narrow_batch : write_wide_batch)(
            reader, shuffle, &offset, MIN(chunk->lines - done, (size_t)SHUFFLE_BATCH), end, error);
        big_add_small(&offset, SHUFFLE_BATCH);
        if (!end || !stop_check(reader->sections->stop, error))
            return false;
    }
    *size = (size_t)(end - out);
    return true;
}
