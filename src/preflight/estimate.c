#include "preflight/estimate.h"

#include "pipeline/worker.h"

#include <stdlib.h>

enum { PROBES = 16, FEW_CHUNKS = 128, PROBE_STAMP_BYTES = 8 << 20, ENDING_BYTES = 300 };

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

/* ---- Finding the probes' lines */

struct probe {
    unsigned length; /* of its word */
    /* The lines of that length from the last such probe, or the current section, to its line. */
    struct big lines_ahead;
    struct big offset; /* of its line in the selection, once that is found */
};

struct prober {
    const struct selection *selection;
    struct big total_bits; /* by the guess; each probe stands for an equal share */
    struct probe probes[PROBES];
    uint8_t next_probe[WORD_MAX_UNITS + 1]; /* by length; a probe of another length means none */

    unsigned bits_a_line[WORD_MAX_UNITS + 1]; /* the guess, by length */

    /* The end of the current section: its offset in the selection, and the guessed bits before
     * it. */
    struct big section_offset, section_bits;
    unsigned section_length;
    struct probe *in_order[PROBES]; /* those whose lines are found */
    size_t found;
    uint64_t tried;

    struct pass pass;
    struct stamp_cache stamps;
    struct worker worker;
    struct output_buffer buffer;
};

static void place_probes(struct prober *prober, const struct job *job, const struct sizes *sizes) {
    for (unsigned length = 1; length <= sizes->longest_word; length++)
        if (sizes->row[length].words)
            prober->bits_a_line[length] = guess_bits_a_line(job, &sizes->row[length]);
    struct big row_start = {0}, row_end = {0}, point, rank, last_rank = {0};
    unsigned length = 0, bits = 0;
    for (unsigned i = 0; i < PROBES; i++) {
        big_scale(&point, &prober->total_bits, 2 * i + 1, 2 * (uint64_t)PROBES);
        while (big_compare(&point, &row_end) >= 0) {
            const struct size_row *row = &sizes->row[++length];
            bits = prober->bits_a_line[length];
            row_start = row_end;
            big_add_scaled(&row_end, row_lines(row), bits);
            big_set(&last_rank, 0);
            prober->next_probe[length] = (uint8_t)i;
        }
        struct probe *probe = &prober->probes[i];
        probe->length = length;
        big_subtract(&rank, &point, &row_start);
        big_scale(&rank, &rank, 1, bits);
        big_subtract(&probe->lines_ahead, &rank, &last_rank);
        last_rank = rank;
    }
}

/* Called with every section, those that the planner reaches too. */
static void find_probes(void *self, struct sections *sections) {
    struct prober *prober = self;
    const unsigned length = section_row(sections);
    struct big offset, lines;
    big_copy(&offset, &prober->section_offset);
    section_lines(sections, &lines);
    big_add(&lines, &lines, tally_total(&sections->start));
    selection_lines_before(prober->selection, &lines, &prober->section_offset);
    big_subtract(&lines, &prober->section_offset, &offset);
    big_add_scaled(&prober->section_bits, &lines, prober->bits_a_line[length]);
    prober->section_length = length;

    for (uint8_t *next = &prober->next_probe[length];
         *next < PROBES && prober->probes[*next].length == length; ++*next) {
        struct probe *probe = &prober->probes[*next];
        big_subtract(&lines, &prober->section_offset, &offset);
        if (big_compare(&probe->lines_ahead, &lines) >= 0) {
            big_subtract(&probe->lines_ahead, &probe->lines_ahead, &lines);
            return;
        }
        big_add(&offset, &offset, &probe->lines_ahead);
        big_copy(&probe->offset, &offset);
        prober->in_order[prober->found++] = probe;
    }
}

/* ---- Trying them */

static bool expect_more(enum pull pulled, struct error *error) {
    return pulled == PULL_ITEM || (pulled != PULL_FAILED && fail_input_changed(error));
}

/* The guessed bits before the planner's next line, which is in the current section or just
 * after. */
static void bits_before_planner(struct prober *prober, struct big *bits) {
    big_subtract(bits, &prober->section_offset, planner_offset(prober->pass.planner));
    big_scale(bits, bits, prober->bits_a_line[prober->section_length], 1);
    big_subtract(bits, &prober->section_bits, bits);
}

static bool jump_to_next_probe(struct prober *prober, struct error *error) {
    while (prober->found == prober->tried)
        if (!expect_more(sections_next(prober->pass.sections, error), error))
            return false;
    planner_jump_near(prober->pass.planner, &prober->in_order[prober->tried]->offset);
    return true;
}

/* Plans the next chunk. If it holds the lines of any probes, it is encoded, and its size beside its
 * guess corrects their shares. */
static bool try_next_chunk(struct prober *prober, struct big *bytes, struct error *error) {
    struct planner *planner = prober->pass.planner;
    struct chunk *chunk;
    struct big start, guessed, share;
    bits_before_planner(prober, &start);
    if (!expect_more(planner_next(planner, &chunk, error), error))
        return false;
    bits_before_planner(prober, &guessed);
    big_subtract(&guessed, &guessed, &start);

    uint64_t probes = 0;
    while (prober->tried + probes < prober->found &&
           big_compare(&prober->in_order[prober->tried + probes]->offset, planner_offset(planner)) <
               0)
        probes++;
    prober->buffer.counts = (struct output_counts){0};
    const bool done =
        !probes || worker_add(&prober->worker, chunk, &prober->buffer, error) == CHUNK_ADDED;
    free(chunk);
    big_scale(&share, &prober->total_bits,
              probes * (prober->buffer.counts.bytes + FRAME_ENTRY_BYTES),
              MAX(big_clamp(&guessed), 1) * PROBES);
    big_add(bytes, bytes, &share);
    prober->tried += probes;
    return done && stop_check(prober->worker.stop, error);
}

static bool try_probes(struct prober *prober, const struct job *job, const struct sizes *sizes,
                       bool jumps, struct big *bytes, struct error *error) {
    guess_bits_up_to(job, sizes, last_row(job), &prober->total_bits);
    place_probes(prober, job, sizes);
    prober->pass.sections->on_section = find_probes;
    prober->pass.sections->section_context = prober;
    caller_begin_phase(prober->pass.caller, PERMGEN_ESTIMATING, &prober->tried, PROBES);
    while (prober->tried < PROBES)
        if ((jumps && !jump_to_next_probe(prober, error)) || !try_next_chunk(prober, bytes, error))
            return false;
    return true;
}

/* Any chunk of a shuffle is like any other, so the first will do. */
static bool try_first_chunk(struct prober *prober, const struct big *lines, struct big *bytes,
                            struct error *error) {
    struct chunk *chunk;
    if (!expect_more(planner_next(prober->pass.planner, &chunk, error), error))
        return false;
    const bool done = worker_add(&prober->worker, chunk, &prober->buffer, error) == CHUNK_ADDED;
    struct big all;
    big_scale(&all, lines, prober->buffer.counts.bytes + FRAME_ENTRY_BYTES, chunk->lines);
    big_add(bytes, bytes, &all);
    free(chunk);
    return done;
}

/* A single frame does not start afresh at each chunk, and no chunk is larger than a part. */
static size_t trial_chunk_size(const struct job *job, const struct sizes *sizes) {
    if (job->output.form != FORM_FRAMES)
        return CHUNK_MAX_BYTES;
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
     * all planned as in a real run, unless each line takes a jump of its own. */
    const bool jumps = big_clamp(bytes) / chunk_size > FEW_CHUNKS || selection->is_sampled;
    big_set(bytes, ENDING_BYTES * MAX(preflight->split.parts, 1));

    struct prober *prober = calloc(1, sizeof *prober);
    if (!prober)
        return fail_memory(&caller->error);
    const struct output_rules trial = {.form = FORM_FRAMES,
                                       .allows_direct = job->output.allows_direct,
                                       .level = MIN(job->output.level, DEFAULT_LEVEL),
                                       .chunk_size = chunk_size};
    prober->selection = selection;
    prober->buffer.capacity = output_bound(chunk_text_bound(trial.chunk_size));
    stamp_cache_init(&prober->stamps, PROBE_STAMP_BYTES);
    worker_init(&prober->worker, &trial, &prober->stamps, &caller->stop);
    const bool done =
        pass_open(&prober->pass, job, caller, PASS_AGAIN) &&
        pass_plan(&prober->pass, selection, trial.chunk_size, &caller->error) &&
        (selection->shuffled ? try_first_chunk(prober, &sizes->lines, bytes, &caller->error)
                             : try_probes(prober, job, sizes, jumps, bytes, &caller->error));
    pass_close(&prober->pass);
    worker_destroy(&prober->worker);
    stamp_cache_destroy(&prober->stamps);
    free(prober->buffer.data);
    free(prober);
    return done;
}
