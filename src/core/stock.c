#include "core/stock.h"

static uint64_t saturate(__uint128_t count) {
    return count < COUNT_HUGE ? (uint64_t)count : COUNT_HUGE;
}

static uint64_t binomial(unsigned n, unsigned k) {
    if (k == 2) /* by far the most common, and worth having without a division */
        return (uint64_t)n * (n - 1) / 2;
    uint64_t ways = 1;
    for (unsigned i = 1; i <= MIN(k, n - k) && ways < COUNT_HUGE; i++)
        ways = ways * (n - i + 1) / i;
    return saturate(ways);
}

bool stock_has_repeats(const struct stock *stock) {
    for (unsigned k = 0; k < stock->kinds; k++)
        if (stock->kind[k].count > 1)
            return true;
    return false;
}

bool stock_is_proportional(const struct stock *stock) {
    return stock->take == stock->units || !stock_has_repeats(stock);
}

bool stock_is_ragged(const struct stock *stock) {
    if (stock->take == stock->units || stock->take == 0)
        return false;
    const unsigned first = stock_next_kind(stock, 0);
    for (unsigned k = first; k < stock->kinds; k++)
        if (stock->kind[k].count && stock->kind[k].width != stock->kind[first].width)
            return true;
    return false;
}

unsigned stock_bytes(const struct stock *stock) {
    unsigned bytes = 0;
    for (unsigned k = 0; k < stock->kinds; k++)
        bytes += (unsigned)stock->kind[k].count * stock->kind[k].width;
    return bytes;
}

unsigned stock_line_bytes(const struct stock *stock) {
    if (stock->take == stock->units)
        return stock_bytes(stock);
    return stock->take * stock->kind[stock_next_kind(stock, 0)].width;
}

static uint64_t lines_of_all_units(const struct stock *stock) {
    uint64_t lines = 1;
    unsigned placed = 0;
    for (unsigned k = 0; k < stock->kinds && lines < COUNT_HUGE; k++) {
        const unsigned count = stock->kind[k].count;
        placed += count;
        lines = saturate((__uint128_t)lines * (count == 1 ? placed : binomial(placed, count)));
    }
    return lines;
}

/* Adds a kind to ways[j], the number of lines of j units made from `placed` earlier units: put i of
 * it among the j positions, and the earlier kinds in the rest. */
static void add_kind(uint64_t *ways, unsigned take, unsigned placed, unsigned count) {
    for (unsigned j = MIN(take, placed + count); j > 0; j--) {
        __uint128_t sum = 0;
        for (unsigned i = j > placed ? j - placed : 0; i <= MIN(count, j) && sum < COUNT_HUGE; i++)
            sum += (__uint128_t)binomial(j, i) * ways[j - i];
        ways[j] = saturate(sum);
    }
}

static uint64_t lines_of_some_units(const struct stock *stock, unsigned take) {
    unsigned placed = 0;
    for (unsigned k = 0; k < stock->kinds; k++)
        placed += stock->kind[k].count == 1;

    uint64_t ways[WORD_MAX_UNITS + 1];
    ways[0] = 1;
    for (unsigned j = 1; j <= take; j++)
        ways[j] = j > placed ? 0 : saturate((__uint128_t)ways[j - 1] * (placed - j + 1));
    for (unsigned k = 0; k < stock->kinds; k++) {
        if (stock->kind[k].count < 2)
            continue;
        add_kind(ways, take, placed, stock->kind[k].count);
        placed += stock->kind[k].count;
    }
    return ways[take];
}

unsigned stock_lasting_kinds(const struct stock *stock) {
    unsigned lasting = 0;
    for (unsigned k = 0; k < stock->kinds; k++) {
        if (stock->kind[k].count && stock->kind[k].count < stock->take)
            return 0;
        lasting += stock->kind[k].count != 0;
    }
    return lasting;
}

static uint64_t power(unsigned base, unsigned exponent) {
    uint64_t product = 1;
    while (exponent-- && product < COUNT_HUGE)
        product *= base;
    return saturate(product);
}

uint64_t stock_lines(const struct stock *stock) {
    if (stock->take == stock->units)
        return lines_of_all_units(stock);
    const unsigned lasting = stock_lasting_kinds(stock);
    if (lasting)
        return power(lasting, stock->take);
    /* A larger take never gives fewer lines, so a cheap count of a small take may settle it. */
    enum { SHORT_TAKE = 48 };
    if (stock->take > SHORT_TAKE && lines_of_some_units(stock, SHORT_TAKE) == COUNT_HUGE)
        return COUNT_HUGE;
    return lines_of_some_units(stock, stock->take);
}

static uint64_t work_out_share(struct stock *stock, uint64_t lines, unsigned kind) {
    if (stock->take == 1 || stock->units <= 1)
        return 1;
    if (stock_is_proportional(stock))
        return lines * stock->kind[kind].count / stock->units;
    stock_draw(stock, kind);
    lines = stock_lines(stock);
    stock_put_back(stock, kind);
    return lines;
}

uint64_t share(struct shares *shares, unsigned kind) {
    const unsigned count = MIN(shares->stock->kind[kind].count, shares->stock->take);
    if (count >= LENGTH_OF(shares->by_count))
        return work_out_share(shares->stock, shares->lines, kind);
    if (count && !shares->by_count[count])
        shares->by_count[count] = work_out_share(shares->stock, shares->lines, kind);
    return shares->by_count[count];
}

uint64_t stock_text_bytes(struct stock *stock, uint64_t lines) {
    if (!stock_is_ragged(stock))
        return lines * stock_line_bytes(stock);
    /* By symmetry, every position holds each kind as often as the first does. */
    struct shares shares = shares_of(stock, lines);
    uint64_t first_position = 0;
    for (unsigned k = 0; k < stock->kinds; k++)
        first_position += share(&shares, k) * stock->kind[k].width;
    return first_position * stock->take;
}

static void put_back_path(struct stock *stock, const uint16_t *path, unsigned depth) {
    while (depth)
        stock_put_back(stock, path[--depth]);
}

uint64_t stock_rank(struct stock *stock, uint64_t lines, const uint16_t *path, unsigned depth) {
    uint64_t rank = 0;
    for (unsigned at = 0; at < depth; at++) {
        struct shares shares = shares_of(stock, lines);
        for (unsigned k = 0; k < path[at]; k++)
            rank += share(&shares, k);
        lines = share(&shares, path[at]);
        stock_draw(stock, path[at]);
    }
    put_back_path(stock, path, depth);
    return rank;
}

void stock_unrank(struct stock *stock, uint64_t lines, uint64_t rank, uint16_t *order) {
    unsigned depth = 0;
    while (rank) {
        struct shares shares = shares_of(stock, lines);
        unsigned kind = 0;
        while (rank >= (lines = share(&shares, kind))) {
            rank -= lines;
            kind++;
        }
        order[depth++] = (uint16_t)kind;
        stock_draw(stock, kind);
    }
    /* At rank 0 the rest is sorted. */
    uint16_t *next = order + depth;
    for (unsigned k = 0; k < stock->kinds; k++)
        for (unsigned i = 0; i < stock->kind[k].count; i++)
            *next++ = (uint16_t)k;
    put_back_path(stock, order, depth);
}
