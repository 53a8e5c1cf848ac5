#include "encode/common_ends.h"

/* Each kind has at least one byte more. */
struct common_ends {
    uint32_t front, back;
};

static struct common_ends common_ends_of(const struct piece *piece) {
    if (!piece_is_whole(piece) || piece->kinds < 2)
        return (struct common_ends){0};
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const first = piece_labels(piece) + piece->prefix_bytes, *unit = first;
    unsigned room = kind->width - 1U, front = room, back = room;
    for (unsigned k = 0; (front || back) && k < piece->kinds; unit += kind[k++].width) {
        room = MIN(room, kind[k].width - 1U);
        unsigned at = 0;
        while (at < MIN(front, room) && unit[at] == first[at])
            at++;
        front = at;
        at = 0;
        while (at < MIN(back, room) && unit[kind[k].width - 1 - at] == first[kind->width - 1 - at])
            at++;
        back = at;
    }
    return (struct common_ends){front, MIN(back, room - front)};
}

/* The ends leave two kinds or more, and come back only twice, so the record does not grow. */
const struct piece *without_common_ends(const struct piece *piece, struct buffer *scratch) {
    const struct common_ends ends = common_ends_of(piece);
    if (!ends.front && !ends.back)
        return piece;
    scratch->size = 0;
    struct piece *bare = buffer_extend(scratch, piece_record(piece).size);
    if (!bare)
        return NULL;
    const struct kind *kind = piece_kinds(piece);
    const uint8_t *const labels = piece_labels(piece), *unit = labels + piece->prefix_bytes;
    const struct bytes front = {unit, ends.front},
                       back = {unit + kind->width - ends.back, ends.back},
                       join = {labels + piece_join_label(piece), piece->join_bytes},
                       ending = {labels + piece_suffix_label(piece), piece->suffix_bytes + 1};

    struct kind *bare_kind = (struct kind *)(bare + 1);
    uint8_t *const start = (uint8_t *)(bare_kind + piece->kinds);
    uint8_t *end = put_bytes(put_bytes(start, (struct bytes){labels, piece->prefix_bytes}), front);
    for (unsigned k = 0; k < piece->kinds; unit += kind[k++].width) {
        const uint16_t width = (uint16_t)(kind[k].width - ends.front - ends.back);
        bare_kind[k] = (struct kind){kind[k].count, width};
        end = put_bytes(end, (struct bytes){unit + ends.front, width});
    }
    *bare = *piece;
    if (piece->take > 1) {
        end = put_bytes(put_bytes(put_bytes(end, back), join), front);
        bare->join_bytes = (uint16_t)(back.size + join.size + front.size);
    }
    end = put_bytes(put_bytes(end, back), ending);
    bare->prefix_bytes += ends.front;
    bare->suffix_bytes += ends.back;
    bare->label_count = (uint32_t)(end - start);
    return bare;
}
