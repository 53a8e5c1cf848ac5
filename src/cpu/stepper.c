#include "cpu/stepper.h"

/* Rewrites the line from position `from` on. */
static void spell(struct stepper *stepper, unsigned from) {
    const struct units *units = &stepper->units;
    const unsigned take = units->stock.take;
    const struct bytes join = stepper->join;
    uint8_t *end = stepper->text + stepper->column[from];
    for (unsigned at = from; at < take; at++) {
        const unsigned kind = stepper->order[at];
        stepper->column[at] = (uint32_t)(end - stepper->text);
        end = put_bytes(
            end, (struct bytes){stepper->unit_text + units->start[kind], units->kind[kind].width});
        if (at + 1 < take)
            end = put_bytes(end, join);
    }
    end = put_bytes(end, stepper->ending);
    stepper->line = (struct bytes){stepper->text, (size_t)(end - stepper->text)};
}

void stepper_start(struct stepper *stepper, const struct piece *piece, const uint8_t *labels) {
    units_of_piece(&stepper->units, piece);
    stock_unrank(&stepper->units.stock, piece->lines, 0, stepper->order);
    stepper->unit_text = labels + piece->prefix_bytes;
    stepper->join = (struct bytes){labels + piece_join_label(piece), piece->join_bytes};
    stepper->ending = (struct bytes){labels + piece_suffix_label(piece), piece->suffix_bytes + 1U};
    stepper->column[0] = piece->prefix_bytes;
    memcpy(stepper->text, labels, piece->prefix_bytes);
    spell(stepper, 0);
}

static void swap(uint16_t *a, uint16_t *b) {
    const uint16_t was = *a;
    *a = *b;
    *b = was;
}

static void reverse(uint16_t *from, uint16_t *to) {
    while (from + 1 < to)
        swap(from++, --to);
}

/* Swaps `unit` with the least of the sorted units after it that is larger. They stay sorted. */
static void raise_unit(uint16_t *unit, uint16_t *end) {
    uint16_t *low = unit + 1, *high = end - 1;
    while (low < high) {
        uint16_t *middle = low + (high - low) / 2;
        if (*middle > *unit)
            high = middle;
        else
            low = middle + 1;
    }
    swap(unit, low);
}

bool stepper_next(struct stepper *stepper) {
    const struct stock *stock = &stepper->units.stock;
    if (!stock->take)
        return false;
    uint16_t *const order = stepper->order, *const end = order + stock->units;
    uint16_t *pivot = order + stock->take - 1;
    if (*pivot >= end[-1]) {
        /* The last position has had its largest unit, so an earlier one must rise. */
        reverse(pivot + 1, end);
        while (pivot > order && pivot[-1] >= pivot[0])
            pivot--;
        if (pivot == order)
            return false;
        reverse(pivot--, end);
    }
    raise_unit(pivot, end);
    spell(stepper, (unsigned)(pivot - order));
    return true;
}
