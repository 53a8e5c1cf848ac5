#include "zstd/fse.h"

/* The table cells that a symbol has. */
static uint32_t cells_of(const struct fse_distribution *distribution, unsigned symbol) {
    const int probability = distribution->probability[symbol];
    return probability == FSE_LESS_THAN_ONE ? 1 : (uint32_t)probability;
}

/* The symbol that gains most from one more cell: the gain is close to count / (cells + 1/2). */
static unsigned neediest_symbol(const int16_t *cells, const uint32_t *counts, struct bytes used) {
    unsigned best = *used.data;
    for (const uint8_t *s = used.data + 1; s < used.data + used.size; s++)
        if ((int64_t)counts[*s] * (2 * cells[best] + 1) >
            (int64_t)counts[best] * (2 * cells[*s] + 1))
            best = *s;
    return best;
}

/* Gives each symbol a cell, and its share of the rest, rounded down. Returns the few cells that are
 * left. */
static uint32_t share_cells(struct fse_distribution *distribution, const uint32_t *counts,
                            unsigned accuracy_log) {
    uint32_t total = 0, spare = 1U << accuracy_log, left = spare;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        total += counts[s];
        spare -= counts[s] != 0;
    }
    const uint64_t cells_a_count = ((uint64_t)spare << 32) / total;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        const uint32_t cells = (uint32_t)(counts[s] * cells_a_count >> 32) + (counts[s] != 0);
        distribution->probability[s] = (int16_t)cells;
        left -= cells;
    }
    distribution->accuracy_log = accuracy_log;
    return left;
}

void fse_normalise(struct fse_distribution *distribution, const uint32_t *counts,
                   unsigned accuracy_log) {
    uint8_t symbols[FSE_SYMBOLS];
    struct bytes used = {symbols, 0};
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        symbols[used.size] = (uint8_t)s;
        used.size += counts[s] != 0;
    }
    for (uint32_t left = share_cells(distribution, counts, accuracy_log); left; left--)
        distribution->probability[neediest_symbol(distribution->probability, counts, used)]++;
}

unsigned fse_commonest(const uint32_t *counts) {
    unsigned commonest = 0;
    for (unsigned s = 1; s < FSE_SYMBOLS; s++)
        commonest = counts[s] > counts[commonest] ? s : commonest;
    return commonest;
}

void fse_normalise_roughly(struct fse_distribution *distribution, const uint32_t *counts,
                           unsigned accuracy_log) {
    const uint32_t left = share_cells(distribution, counts, accuracy_log);
    const unsigned commonest = fse_commonest(counts);
    distribution->probability[commonest] =
        (int16_t)(distribution->probability[commonest] + (int)left);
}

/* In 65,536ths. Squaring a number doubles its logarithm, which moves the next bit into view. */
static uint32_t fixed_log2(uint32_t value) {
    uint32_t log = floor_log2(value);
    if (value == 1U << log)
        return log << 16;
    uint64_t mantissa = (uint64_t)value << (30 - log);
    for (int bit = 0; bit < 16; bit++) {
        mantissa = mantissa * mantissa >> 30;
        const unsigned overflowed = (unsigned)(mantissa >> 31);
        log = log << 1 | overflowed;
        mantissa >>= overflowed;
    }
    return log;
}

uint64_t fse_cost(const struct fse_distribution *distribution, const uint32_t *counts) {
    const uint32_t log = distribution->accuracy_log << 16;
    uint64_t cost = log; /* the initial state */
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        if (counts[s] && !distribution->probability[s])
            return UINT64_MAX;
        if (counts[s])
            cost += (uint64_t)counts[s] * (log - fixed_log2(cells_of(distribution, s)));
    }
    return cost;
}

/* Writes a value from 0 to `largest`. Where the field has codes to spare, small values save a
 * bit. */
static void put_bounded(struct bit_writer *writer, uint32_t value, uint32_t largest) {
    const unsigned bits = floor_log2(largest) + 1;
    const uint32_t spare = (1U << bits) - 1 - largest;
    if (value < spare)
        bits_put(writer, value, bits - 1);
    else
        bits_put(writer, value >> (bits - 1) ? value + spare : value, bits);
}

uint8_t *fse_describe(const struct fse_distribution *distribution, uint8_t *out) {
    struct bit_writer writer = {.out = out};
    bits_put(&writer, distribution->accuracy_log - FSE_MIN_LOG, 4); /* Accuracy_Log */
    unsigned symbol = 0;
    for (uint32_t remaining = 1U << distribution->accuracy_log; remaining;) {
        const uint32_t cells = cells_of(distribution, symbol);
        put_bounded(&writer, (uint32_t)(distribution->probability[symbol++] + 1), remaining + 1);
        remaining -= cells;
        /* A zero is followed by the number of further zeros, two bits at a time. */
        for (uint32_t zeros = 3; !cells && zeros == 3;) {
            for (zeros = 0; zeros < 3 && !distribution->probability[symbol]; zeros++)
                symbol++;
            bits_put(&writer, zeros, 2);
        }
    }
    return bits_finish(&writer);
}

/* Lays the symbols out over the table, exactly as the decoder will. */
static void spread(const struct fse_distribution *distribution, uint8_t *symbol_at) {
    const unsigned size = 1U << distribution->accuracy_log;
    unsigned ordinary = size, position = 0;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++)
        if (distribution->probability[s] == FSE_LESS_THAN_ONE)
            symbol_at[--ordinary] = (uint8_t)s;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        for (int i = 0; i < distribution->probability[s]; i++) {
            symbol_at[position] = (uint8_t)s;
            do
                position = (position + (size >> 1) + (size >> 3) + 3) & (size - 1);
            while (position >= ordinary);
        }
    }
}

void fse_build(struct fse_encoder *encoder, const struct fse_distribution *distribution) {
    const unsigned log = distribution->accuracy_log, size = 1U << log;
    uint32_t next_cell[FSE_SYMBOLS], cell = size;
    encoder->accuracy_log = log;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        const uint32_t cells = cells_of(distribution, s);
        next_cell[s] = cell;
        if (!cells)
            continue;
        /* Enough bits go to bring the state below twice `cells`: this many, or one fewer. */
        const size_t most_bits = log - floor_log2(cells);
        encoder->step[s] = (struct fse_step){(most_bits << 16) - ((size_t)cells << most_bits),
                                             encoder->next_states + cell - cells};
        cell += cells;
    }

    uint8_t symbol_at[1 << FSE_MAX_LOG] = {0};
    spread(distribution, symbol_at);
    for (unsigned position = 0; position < size; position++) {
        const unsigned symbol = symbol_at[position];
        encoder->first_state[symbol] = (uint16_t)(size + position);
        encoder->next_states[next_cell[symbol]++] = (uint16_t)(size + position);
    }
}

void fse_build_double(struct fse_double_encoder *twice, const struct fse_encoder *encoder,
                      const struct fse_distribution *distribution, unsigned second_symbol) {
    const size_t size = (size_t)1 << encoder->accuracy_log;
    twice->second_symbol = second_symbol;
    for (unsigned s = 0; s < FSE_SYMBOLS; s++) {
        const struct fse_step *step = &encoder->step[s];
        if (distribution->probability[s])
            twice->step[s] = (struct fse_double_step){
                step->bits_delta, twice->seconds + (step->next_state - encoder->next_states)};
    }
    for (size_t cell = size; cell < 2 * size; cell++)
        twice->seconds[cell] = fse_look_ahead(encoder, encoder->next_states[cell], second_symbol);
}
