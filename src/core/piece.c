#include "core/piece.h"

void units_of_piece(struct units *units, const struct piece *piece) {
    const struct kind *kind = piece_kinds(piece);
    unsigned count = 0, start = 0;
    for (unsigned k = 0; k < piece->kinds; k++) {
        units->kind[k] = kind[k];
        units->start[k] = (uint16_t)start;
        start += kind[k].width;
        count += kind[k].count;
    }
    units->stock = (struct stock){units->kind, piece->kinds, count, piece->take};
}

/* Whatever no line will use is left out, so that equal subtrees get equal records: kinds that are
 * used up, and copies of a unit beyond the places that are left. */
void piece_write(struct piece *piece, const struct stock *stock, const struct piece_text *text,
                 struct extent extent) {
    const struct stock rest = *stock;
    const unsigned kinds = rest.take ? rest.kinds : 0;
    const struct bytes join = {text->join.data, rest.take > 1 ? text->join.size : 0};

    struct kind *const first_kind = (struct kind *)(piece + 1), *kind = first_kind;
    unsigned units = 0;
    bool widths_differ = false;
    for (unsigned k = 0; k < kinds; k++) {
        const uint16_t count = (uint16_t)MIN(rest.kind[k].count, rest.take);
        units += count;
        if (!count)
            continue;
        *kind++ = (struct kind){count, rest.kind[k].width};
        widths_differ |= rest.kind[k].width != first_kind->width;
    }

    uint8_t *const labels = (uint8_t *)kind;
    uint8_t *end = put_bytes(labels, text->prefix);
    const uint8_t *unit = text->units;
    for (unsigned k = 0; k < kinds; unit += rest.kind[k++].width)
        if (rest.kind[k].count)
            end = put_bytes(end, (struct bytes){unit, rest.kind[k].width});
    end = put_bytes(put_bytes(end, join), text->ending);

    *piece = (struct piece){
        .lines = (uint32_t)extent.lines,
        .text_bytes = (uint32_t)extent.text_bytes,
        .prefix_bytes = (uint32_t)text->prefix.size,
        .ending_bytes = (uint32_t)text->ending.size,
        .label_count = (uint32_t)(end - labels),
        .take = (uint16_t)rest.take,
        .units = (uint16_t)units,
        .kinds = (uint16_t)(kind - first_kind),
        .join_bytes = (uint16_t)join.size,
        .is_ragged = rest.take < units && widths_differ,
    };
}
