#include "core/piece.h"

void units_load(struct units *units, const struct kind *kind, unsigned kinds, unsigned take) {
    unsigned count = 0, start = 0;
    for (unsigned k = 0; k < kinds; k++) {
        units->kind[k] = kind[k];
        units->start[k] = (uint16_t)start;
        start += kind[k].width;
        count += kind[k].count;
    }
    units->stock = (struct stock){units->kind, kinds, count, take};
}
