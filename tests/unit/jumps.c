/* Jumps by the graph of counts, against a descent, which counts afresh at each node. The pools are
 * too large for the reference to list, and the graph gets plenty of memory, little or none. */
#include "api/handle.h"
#include "plan/ranks.h"
#include "plan/seek.h"
#include "run/pass.h"
#include "support/jobs.h"
#include "tree/children.h"

#include <stdlib.h>

static struct error error;
static struct text description;
static struct {
    size_t one_limb, two_limbs, more_limbs, with_blocks_in_slices, cleared, shared;
} reached;

static void give(permgen_job *job, const char *option, const char *value) {
    char text[100];
    set(job, option, value);
    text_add(&description, text,
             (size_t)snprintf(text, sizeof text, " --%s=%s", option, value ? value : ""));
}

static void give_number(permgen_job *job, const char *option, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", number);
    give(job, option, digits);
}

/* Line n has the spelling "n". Its others are longer, and one line may have very many. */
static permgen_job *draw_pool(size_t lines) {
    const size_t most_spellings = 1 + random_below(3), most_padding = 1 + random_below(5);
    const size_t heavy_line = random_below(3 * lines), repeats = random_below(3) * random_below(40);
    struct text list = {0};
    for (size_t i = 0; i < lines + repeats; i++) {
        const size_t line = i < lines ? i : random_below(MIN(lines, 4)) * (lines / 4);
        const size_t spellings = line == heavy_line ? 70 : 1 + line * 7 % most_spellings;
        for (size_t s = 0; s < spellings; s++) {
            char text[40];
            const int size =
                s ? snprintf(text, sizeof text, " %c%zu-%zu%.*s", 'a' + (int)(line * s % 26), line,
                             s, (int)(line * 13 % most_padding), "xxxxx")
                  : snprintf(text, sizeof text, "%zu", line);
            text_add(&list, text, (size_t)size);
        }
        text_add(&list, "\n", 1);
    }
    permgen_job *job = job_on(list.data);
    text_free(&list);
    return job;
}

static permgen_job *draw_job(bool is_chain) {
    static const size_t sizes[] = {5, 9, 30, 100, 700, 9000};
    const size_t lines = PICK(sizes),
                 take = 2 + random_below(MIN(lines - 1, random_below(2) ? 4 : 14));
    permgen_job *job = draw_pool(lines);
    text_free(&description);
    give(job, "pool", NULL);
    give(job, "tokens", NULL);
    give(job, "join", " ");
    give_number(job, "take", take);
    if (random_below(5) == 0)
        give(job, "repeat", NULL);
    if (is_chain) {
        give(job, "in-order", NULL);
        return job;
    }
    if (random_below(2))
        give_number(job, "max-length", take * (4 + random_below(4)));
    for (size_t required = random_below(2) * random_below(4); required--;)
        give_number(job, "require", random_below(lines));
    if (random_below(4) == 0)
        give(job, "place", "-2:1");
    return job;
}

/* The first and the last rank, and then any. */
static void draw_rank(const struct big *lines, size_t index, struct big *rank) {
    big_scale(rank, lines, index ? random_below(UINT64_MAX) : 0, UINT64_MAX);
    if (index == 1)
        big_subtract(rank, lines, &(struct big){1, {1}});
}

static void add_line_by_descent(struct sections *sections, const struct big *rank,
                                struct text *out) {
    REQUIRE(section_go_to(sections, rank, &error));
    struct node *node = section_node(sections);
    while (!node_is_line(node))
        REQUIRE(node_enter_first(node, &error));
    text_add(out, node->text, node->text_bytes);
    text_add(out, "\n", 1);
}

static bool jumps_agree(struct sections *sections, size_t graph_bytes) {
    enum { JUMPS = 2 * JUMP_LANES + 3 };
    static uint8_t made[JUMPS * 300];
    struct jumper *jumper = calloc(1, sizeof *jumper);
    REQUIRE(jumper);
    jumper->graph.most_bytes = graph_bytes;
    struct text expected = {0};
    struct big lines, rank;
    __uint128_t narrow_rank[JUMPS];
    section_lines(sections, &lines);
    uint8_t *end = made;
    for (size_t i = 0; end && i < JUMPS; i++) {
        draw_rank(&lines, i, &rank);
        narrow_rank[i] = big_to_wide(&rank);
        add_line_by_descent(sections, &rank, &expected);
        end = jump_to_line(jumper, section_root(sections), &rank, end);
    }
    bool passed = end && same_text(made, (size_t)(end - made), &expected);
    if (passed && lines.size <= 2) {
        end = jump_to_lines(jumper, section_root(sections), narrow_rank, JUMPS, made);
        passed = end && same_text(made, (size_t)(end - made), &expected);
    }
    /* From below the root, the draws so far have to be taken in. */
    struct node *node = section_root(sections);
    if (passed && node->section.take > 2) {
        REQUIRE(node_enter_first(node, &error));
        node_exact_lines(node, &rank);
        draw_rank(&rank, 2, &rank);
        end = jump_to_line(jumper, node, &rank, made);
        expected.size = 0;
        add_line_by_descent(sections, &rank, &expected);
        passed = end && same_text(made, (size_t)(end - made), &expected);
    }
    (*(lines.size == 1   ? &reached.one_limb
       : lines.size == 2 ? &reached.two_limbs
                         : &reached.more_limbs))++;
    reached.with_blocks_in_slices += jumper->graph.slice_bits != 0;
    reached.shared += jumper->graph.is_shared;
    reached.cleared += jumper->graph.clearings > JUMPS;
    text_free(&expected);
    jumper_free(jumper);
    free(jumper);
    return passed;
}

static bool random_jobs(size_t graph_bytes, bool are_chains) {
    bool passed = true;
    for (int round = 0; passed && round < (is_quick() ? 25 : 100); round++) {
        permgen_job *job = draw_job(are_chains);
        struct pass pass;
        REQUIRE(call_begin(job, CALL_ITERATE, NULL) &&
                pass_open(&pass, job->resolved, &job->caller, PASS_ONCE));
        const enum pull pulled = sections_next(pass.sections, &error);
        passed =
            pulled == PULL_END || (pulled == PULL_ITEM && jumps_agree(pass.sections, graph_bytes));
        if (!passed)
            diagnose("round %d:%s %s", round, description.data, error.message);
        pass_close(&pass);
        call_end(job);
        permgen_free(job);
    }
    return passed;
}

int main(void) {
    seed_random(1);
    ok(random_jobs(16 * MIB, false), "a jump finds the line that a descent does");
    ok(random_jobs(40 * KIB, false), "so it does when the graph keeps starting afresh");
    ok(random_jobs(0, false), "and when it has room for no state but the one in hand");
    ok(random_jobs(16 * MIB, true) && reached.shared, "and in chains, whose nodes share states");
    ok(reached.one_limb && reached.two_limbs && reached.more_limbs &&
           reached.with_blocks_in_slices && reached.cleared,
       "they reach numbers of one limb, two and more, slices of several blocks, and clearings");
    text_free(&description);
    return done_testing();
}
