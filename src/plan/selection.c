#include "plan/selection.h"

#include "core/bounds.h"
#include "plan/catalog.h"

void range_fit(struct range *range, const struct big *total) {
    struct big available;
    big_subtract(&available, total, &range->first);
    if (!range->bounded || big_compare(&available, &range->lines) < 0)
        range->lines = available;
    range->bounded = true;
}

void range_shard(struct range *range, uint64_t index, uint64_t parts) {
    struct big from, to;
    big_scale(&from, &range->lines, index - 1, parts);
    big_scale(&to, &range->lines, index, parts);
    big_add(&range->first, &range->first, &from);
    big_subtract(&range->lines, &to, &from);
}

void selection_sampled(const struct selection *selection, size_t index, struct big *position) {
    const struct sample *sample = &selection->sample;
    struct big one;
    big_set(&one, 1);
    big_from_limbs(position, sample->values + index * sample->limbs, sample->limbs);
    big_subtract(position, position, &one);
    big_add(position, position, &selection->range.first);
}

void selection_position(const struct selection *selection, const struct big *offset,
                        struct big *position) {
    struct big in_range;
    if (selection->is_sampled) {
        selection_sampled(selection, big_clamp(offset), position);
    } else if (selection->is_shuffled) {
        big_add(&in_range, &selection->range.first, offset);
        shuffle_position(&selection->shuffle, &in_range, position);
    } else {
        big_add(position, &selection->range.first, offset);
    }
}

bool selection_is_narrow(const struct selection *selection) {
    return selection->is_shuffled ? shuffle_is_narrow(&selection->shuffle)
                                  : selection->catalog->lines.size <= 2;
}

void selection_positions(const struct selection *selection, __uint128_t first, size_t count,
                         __uint128_t *position) {
    if (selection->is_shuffled) {
        shuffle_positions(&selection->shuffle, big_to_wide(&selection->range.first) + first, count,
                          position);
        return;
    }
    const struct sample *sample = &selection->sample;
    const __uint128_t before_first = big_to_wide(&selection->range.first) - 1;
    const uint64_t *value = sample->values + (size_t)first * sample->limbs;
    for (size_t i = 0; i < count; i++, value += sample->limbs)
        position[i] =
            before_first + ((__uint128_t)(sample->limbs > 1 ? value[1] : 0) << 64 | value[0]);
}

static bool is_before(const struct selection *selection, size_t index, const struct big *position) {
    struct big sampled;
    selection_sampled(selection, index, &sampled);
    return big_compare(&sampled, position) < 0;
}

/* For a result that is known to lie from `low` to `high`. */
static size_t sampled_before(const struct selection *selection, const struct big *position,
                             size_t low, size_t high) {
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (is_before(selection, middle, position))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void selection_lines_before(const struct selection *selection, const struct big *position,
                            struct big *lines) {
    big_subtract(lines, position, &selection->range.first);
    if (selection->range.bounded && big_compare(lines, &selection->range.lines) > 0)
        big_copy(lines, &selection->range.lines);
}

/* The search widens from `first`, since most sections of a long list have few lines or none. */
size_t selection_sampled_until(const struct selection *selection, size_t first,
                               const struct big *end) {
    size_t reach = 1;
    while (first + reach < selection->sample.count && is_before(selection, first + reach - 1, end))
        reach *= 2;
    return sampled_before(selection, end, first + reach / 2,
                          MIN(first + reach, selection->sample.count)) -
           first;
}
