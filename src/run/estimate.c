#include "run/estimate.h"

#include "plan/seek.h"
#include "run/worker.h"

#include <stdlib.h>

enum { SPOTS = 16, FEW_CHUNKS = 128, SPOT_STAMP_BYTES = 8 << 20, ENDING_BYTES = 300 };

/* ---- The rough guess */

static unsigned guess_bits_a_line(const struct job *job, const struct size_row *row) {
    const double lines_a_word = big_to_double(row_lines(row)) / (double)row->words;
    if (job->selection.is_shuffled)
        return (unsigned)(4 * big_to_double(row_text_bytes(row)) /
                          MAX(big_to_double(row_lines(row)), 1));
    if (!job->output.allows_direct || job->selection.is_sampled || lines_a_word < 1e3)
        return 10; /* libzstd's, or no better */
    return lines_a_word < 1e5 ? 4 : 1;
}

void text_bytes_up_to(const struct sizes *sizes, uint64_t length, struct big *bytes) {
    big_set(bytes, 0);
    for (size_t i = 1; i <= MIN(length, sizes->longest_word); i++)
        big_add(bytes, bytes, row_text_bytes(&sizes->row[i]));
}

void guess_bits_up_to(const struct job *job, const struct sizes *sizes, uint64_t length,
                      struct big *bits) {
    big_set(bits, 0);
    for (size_t i = 1; i <= MIN(length, sizes->longest_word); i++)
        if (sizes->row[i].words)
            big_add_scaled(bits, row_lines(&sizes->row[i]), guess_bits_a_line(job, &sizes->row[i]));
}

/* ---- Finding the spots' lines */

struct spot {
    unsigned length; /* of its word */
    /* The lines of that length from the last such spot, or the current section, to its line. */
    struct big lines_ahead;
    struct big offset; /* of its line in the selection, once that is found */
};

struct estimator {
    const struct selection *selection;
    struct big total_bits; /* by the guess; each spot stands for an equal share */
    struct spot spots[SPOTS];
    uint8_t next_spot[WORD_MAX_UNITS + 1]; /* by length; a spot of another length means none */

    unsigned bits_a_line[WORD_MAX_UNITS + 1]; /* the guess, by length */

    /* The end of the current section: its offset in the selection, and the guessed bits before
     * it. */
    struct big section_offset, section_bits;
    unsigned section_length;
    struct spot *in_order[SPOTS]; /* those whose lines are found */
    size_t found;
    uint64_t tried;

    struct pass pass;
    struct stamp_cache stamps;
    struct worker worker;
    struct output_buffer buffer;
};

static void place_spots(struct estimator *estimator, const struct job *job,
                        const struct sizes *sizes) {
    for (unsigned length = 1; length <= sizes->longest_word; length++)
        if (sizes->row[length].words)
            estimator->bits_a_line[length] = guess_bits_a_line(job, &sizes->row[length]);
    struct big row_start = {0}, row_end = {0}, point, rank, last_rank = {0};
    unsigned length = 0, bits = 0;
    for (unsigned i = 0; i < SPOTS; i++) {
        big_scale(&point, &estimator->total_bits, 2 * i + 1, 2 * (uint64_t)SPOTS);
        while (big_compare(&point, &row_end) >= 0) {
            const struct size_row *row = &sizes->row[++length];
            bits = estimator->bits_a_line[length];
            row_start = row_end;
            big_add_scaled(&row_end, row_lines(row), bits);
            big_set(&last_rank, 0);
            estimator->next_spot[length] = (uint8_t)i;
        }
        struct spot *spot = &estimator->spots[i];
        spot->length = length;
        big_subtract(&rank, &point, &row_start);
        big_scale(&rank, &rank, 1, bits);
        big_subtract(&spot->lines_ahead, &rank, &last_rank);
        last_rank = rank;
    }
}

/* Called with every section, those that the planner reaches too. */
static void find_spots(void *self, struct sections *sections) {
    struct estimator *estimator = self;
    const unsigned length = section_row(sections);
    struct big offset, lines;
    big_copy(&offset, &estimator->section_offset);
    section_lines(sections, &lines);
    big_add(&lines, &lines, tally_total(&sections->start));
    selection_lines_before(estimator->selection, &lines, &estimator->section_offset);
    big_subtract(&lines, &estimator->section_offset, &offset);
    big_add_scaled(&estimator->section_bits, &lines, estimator->bits_a_line[length]);
    estimator->section_length = length;

    for (uint8_t *next = &estimator->next_spot[length];
         *next < SPOTS && estimator->spots[*next].length == length; ++*next) {
        struct spot *spot = &estimator->spots[*next];
        big_subtract(&lines, &estimator->section_offset, &offset);
        if (big_compare(&spot->lines_ahead, &lines) >= 0) {
            big_subtract(&spot->lines_ahead, &spot->lines_ahead, &lines);
            return;
        }
        big_add(&offset, &offset, &spot->lines_ahead);
        big_copy(&spot->offset, &offset);
        estimator->in_order[estimator->found++] = spot;
    }
}

/* ---- Trying them */

static bool expect_more(enum pull pulled, struct error *error) {
    return pulled == PULL_ITEM || (pulled != PULL_FAILED && fail_input_changed(error));
}

/* Adds the size of the chunk's frame, and of its entry in the index. */
static bool encode_and_free(struct estimator *estimator, struct chunk *chunk, uint64_t *bytes,
                            struct error *error) {
    estimator->buffer.counts = (struct output_counts){0};
    const bool done =
        worker_add(&estimator->worker, chunk, &estimator->buffer, error) == OUTPUT_WRITTEN;
    *bytes += estimator->buffer.counts.bytes + FRAME_ENTRY_BYTES;
    free(chunk);
    return done;
}

/* The guessed bits before the planner's next line, which is in the current section or just
 * after. */
static void bits_before_planner(struct estimator *estimator, struct big *bits) {
    big_subtract(bits, &estimator->section_offset, planner_offset(estimator->pass.planner));
    big_scale(bits, bits, estimator->bits_a_line[estimator->section_length], 1);
    big_subtract(bits, &estimator->section_bits, bits);
}

/* As far as the next spot of this word's length. A pool's lines are of many lengths. */
static bool skip_pairs(struct estimator *estimator, struct error *error) {
    struct sections *sections = estimator->pass.sections;
    if (!sections_may_skip(sections, BEGINS_PAIR) || sections->word->pool)
        return true;
    const unsigned length = section_row(sections), next = estimator->next_spot[length];
    if (next == SPOTS || estimator->spots[next].length != length)
        return sections_skip_pairs(sections, NULL, NULL, error);
    struct big position;
    big_add(&position, &estimator->section_offset, &estimator->spots[next].lines_ahead);
    big_add(&position, &position, &estimator->selection->range.first);
    return sections_skip_pairs(sections, &position, NULL, error);
}

static bool jump_to_next_spot(struct estimator *estimator, struct error *error) {
    while (estimator->found == estimator->tried)
        if (!skip_pairs(estimator, error) ||
            !expect_more(sections_next(estimator->pass.sections, error), error))
            return false;
    planner_jump_near(estimator->pass.planner, &estimator->in_order[estimator->tried]->offset);
    return true;
}

/* Plans the next chunk. If it holds the lines of any spots, it is encoded, and its size beside its
 * guess corrects their shares. */
static bool try_next_chunk(struct estimator *estimator, struct big *bytes, struct error *error) {
    struct planner *planner = estimator->pass.planner;
    struct chunk *chunk;
    struct big start, guessed, share;
    bits_before_planner(estimator, &start);
    if (!expect_more(planner_next(planner, &chunk, error), error))
        return false;
    bits_before_planner(estimator, &guessed);
    big_subtract(&guessed, &guessed, &start);

    uint64_t spots = 0;
    while (estimator->tried + spots < estimator->found &&
           big_compare(&estimator->in_order[estimator->tried + spots]->offset,
                       planner_offset(planner)) < 0)
        spots++;
    uint64_t size = 0;
    if (!spots)
        free(chunk);
    else if (!encode_and_free(estimator, chunk, &size, error))
        return false;
    big_scale(&share, &estimator->total_bits, spots * size, MAX(big_clamp(&guessed), 1) * SPOTS);
    big_add(bytes, bytes, &share);
    estimator->tried += spots;
    return stop_check(estimator->worker.stop, error);
}

static bool try_spots(struct estimator *estimator, const struct job *job, const struct sizes *sizes,
                      bool jumps, struct big *bytes, struct error *error) {
    guess_bits_up_to(job, sizes, last_row(job), &estimator->total_bits);
    place_spots(estimator, job, sizes);
    estimator->pass.sections->on_section = find_spots;
    estimator->pass.sections->section_context = estimator;
    caller_begin_phase(estimator->pass.caller, PERMGEN_ESTIMATING, &estimator->tried, SPOTS);
    while (estimator->tried < SPOTS)
        if ((jumps && !jump_to_next_spot(estimator, error)) ||
            !try_next_chunk(estimator, bytes, error))
            return false;
    return true;
}

/* Drawn lines are slow to find, and are all much alike, so each spot takes only some of a chunk. */
static bool try_drawn_lines(struct estimator *estimator, const struct big *lines, struct big *bytes,
                            struct error *error) {
    enum { LINES_A_SPOT = 8192 };
    struct planner *planner = estimator->pass.planner;
    uint64_t tried_lines = 0, tried_bytes = 0;
    caller_begin_phase(estimator->pass.caller, PERMGEN_ESTIMATING, &estimator->tried, SPOTS);
    for (; estimator->tried < SPOTS && tried_lines < big_clamp(lines); estimator->tried++) {
        struct big offset;
        struct chunk *chunk;
        big_scale(&offset, lines, estimator->tried, SPOTS);
        planner_jump(planner, &offset);
        planner_limit(planner, LINES_A_SPOT);
        if (!expect_more(planner_next(planner, &chunk, error), error))
            return false;
        tried_lines += chunk->lines;
        if (!encode_and_free(estimator, chunk, &tried_bytes, error))
            return false;
    }
    struct big all;
    big_scale(&all, lines, tried_bytes, MAX(tried_lines, 1));
    big_add(bytes, bytes, &all);
    return true;
}

/* A single frame does not start afresh at each chunk. */
static size_t full_chunk_size(const struct job *job) {
    return job->output.form == FORM_FRAMES ? job->output.chunk_size : CHUNK_MAX_BYTES;
}

/* No chunk is larger than a part. */
static size_t trial_chunk_size(const struct job *job, const struct sizes *sizes) {
    if (job->output.form != FORM_FRAMES)
        return full_chunk_size(job);
    const uint64_t lines = MIN(job->split.lines, job->output.chunk_size);
    const uint64_t part_bytes =
        lines ? lines * big_quotient(&sizes->text_bytes, &sizes->lines) : job->split.bytes;
    return part_bytes ? MIN(part_bytes, job->output.chunk_size) : job->output.chunk_size;
}

bool estimate_file_bytes(const struct job *job, const struct preflight *preflight,
                         struct big *bytes) {
    const struct selection *selection = &preflight->selection;
    const struct sizes *sizes = preflight->sizes;
    struct caller *caller = preflight->caller;
    text_bytes_up_to(sizes, last_row(job), bytes);
    if (job->output.form == FORM_TEXT)
        return true;
    if (big_is_zero(bytes)) {
        big_set(bytes, ENDING_BYTES);
        return true;
    }
    const size_t chunk_size = MAX(trial_chunk_size(job, sizes), 1);
    /* Where a chunk starts can decide its encoder. That matters if there are few, so then they are
     * all planned as in a real run. */
    const bool jumps = big_clamp(bytes) / chunk_size > FEW_CHUNKS;
    big_set(bytes, ENDING_BYTES * MAX(preflight->split.parts, 1));

    struct estimator *estimator = calloc(1, sizeof *estimator);
    if (!estimator)
        return fail_memory(&caller->error);
    const struct output_rules trial = {.form = FORM_FRAMES,
                                       .allows_direct = job->output.allows_direct,
                                       .level = MIN(job->output.level, DEFAULT_LEVEL),
                                       .chunk_size = full_chunk_size(job)};
    estimator->selection = selection;
    estimator->buffer.capacity = output_bound(chunk_text_bound(chunk_size));
    stamp_cache_init(&estimator->stamps, SPOT_STAMP_BYTES);
    worker_init(&estimator->worker, &trial, &estimator->stamps, &caller->stop);
    const bool done = pass_open(&estimator->pass, job, caller, PASS_AGAIN) &&
                      pass_plan(&estimator->pass, selection, chunk_size, &caller->error) &&
                      (selection_is_drawn(selection)
                           ? try_drawn_lines(estimator, &sizes->lines, bytes, &caller->error)
                           : try_spots(estimator, job, sizes, jumps, bytes, &caller->error));
    pass_close(&estimator->pass);
    worker_destroy(&estimator->worker);
    stamp_cache_destroy(&estimator->stamps);
    free(estimator->buffer.data);
    free(estimator);
    return done;
}
