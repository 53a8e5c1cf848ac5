#include "tree/chain_sums.h"

enum { LEAST_SPACING = 4 }; /* copying a mark takes about as long as a step */

static struct series *mark_at(const struct chain_sums *sums, uint32_t link) {
    return (struct series *)sums->memory.data + link / sums->spacing;
}

static void go_to_end(struct chain_sums *sums) {
    series_set_empty(sums->rest);
    sums->at = sums->links.count;
}

static void step_to(struct chain_sums *sums, uint32_t link) {
    while (sums->at != link && !sums->space->is_halted) {
        const bool adds = link < sums->at;
        sums->links.load(sums->links.self, adds ? --sums->at : sums->at++);
        series_step_chain(sums->space, sums->rest, adds ? PLUS : MINUS, sums->links.may_repeat);
    }
}

bool chain_sums_start(struct chain_sums *sums, struct series_space *space, struct series *rest,
                      struct links links) {
    const size_t mark_bytes = sizeof(struct series) + series_bytes(space);
    const size_t most_marks = MAX(CHAIN_MARK_BYTES / mark_bytes, 1);
    const uint32_t spacing = MAX((uint32_t)DIVIDE_UP(links.count, most_marks), LEAST_SPACING);
    const uint32_t marks = DIVIDE_UP(links.count, spacing);
    *sums = (struct chain_sums){space, links, rest, .spacing = spacing, .memory = sums->memory};
    sums->memory.size = 0;
    uint8_t *terms = buffer_extend(&sums->memory, marks * mark_bytes);
    if (!terms)
        return false;
    terms += marks * sizeof(struct series);
    const uint64_t work_before = space->work;
    for (go_to_end(sums); sums->at && !space->is_halted;) {
        step_to(sums, sums->at - 1);
        /* The terms only grow, so the links that are left cost no less than those so far. */
        series_foresee(space, (space->work - work_before) / (links.count - sums->at) * sums->at);
        if (sums->at % spacing == 0) {
            *mark_at(sums, sums->at) = series_claim(space, &terms);
            series_shift(space, mark_at(sums, sums->at), rest, 0, 0);
        }
    }
    return true;
}

static uint32_t distance(uint32_t a, uint32_t b) {
    return a < b ? b - a : a - b;
}

const struct series *chain_sums_from(struct chain_sums *sums, uint32_t link) {
    const uint32_t nearest = (link + sums->spacing / 2) / sums->spacing * sums->spacing;
    if (sums->space->is_halted) /* some marks may not have been made */
        return sums->rest;
    if (nearest >= sums->links.count) {
        if (sums->links.count - link < distance(sums->at, link))
            go_to_end(sums);
    } else if (distance(nearest, link) + 1 < distance(sums->at, link)) {
        series_shift(sums->space, sums->rest, mark_at(sums, nearest), 0, 0);
        sums->at = nearest;
    }
    step_to(sums, link);
    return sums->rest;
}
