#include "run/pass.h"

#include <stdlib.h>

static bool open_reader(struct pass *pass, const struct job *job, enum pass_kind kind,
                        struct pool_builder *pool) {
    struct caller *caller = pass->caller;
    const struct reader_setup setup = {
        .lists = job->lists,
        .list_count = job->list_count,
        .rules = &job->input,
        .pool = pool,
        .stop = &caller->stop,
        .oddities = &caller->oddities,
        .again = kind == PASS_AGAIN,
        .announce_waits = kind == PASS_PROMPTLY,
    };
    pass->reader = reader_new(&setup);
    if (!pass->reader)
        return fail_memory(&caller->error);
    caller_begin_phase(caller, PERMGEN_COUNTING, &reader_report(pass->reader)->words, 0);
    return true;
}

/* One line of spellings that may repeat is an alphabet, and is meant. So are those that an option
 * asks for. */
static void note_pool_of_one(const struct job *job, struct caller *caller) {
    const struct word *pool = &job->pool->word;
    if (pool->units == 1 && !job->input.has_one_of && !job->input.cases &&
        !(job->lines.repeat && pool->pool->spellings > 1))
        note_oddity(&(struct oddity_site){&caller->oddities, &job->input, pool->origin},
                    ODDITY_POOL_OF_ONE);
}

/* Where each unit has a place of its own, it does not matter what they share. */
static bool note_shared_spellings(const struct job *job, struct pool_builder *builder,
                                  struct caller *caller) {
    const struct line_rules *rules = &job->lines;
    bool units_move = rules->order != IN_ORDER || rules->take_min || rules->repeat;
    for (unsigned i = 0; i < rules->demands; i++)
        units_move |= rules->demand[i].place == ANYWHERE;
    struct oddity_site site = {&caller->oddities, .rules = &job->input};
    if (units_move && !pool_find_shared(builder, &site.origin, &caller->error))
        return false;
    if (site.origin.list)
        note_oddity(&site, ODDITY_SHARED_SPELLING);
    return true;
}

/* A phrase that is written on one line looks right in the output, and yet is one unit. */
static void note_whole_phrase(const struct job *job, struct caller *caller) {
    const struct pool *pool = &job->pool->pool;
    const struct bytes join = job->lines.joins.each->text;
    for (uint32_t s = 0; job->lines.order != ANY_ORDER && join.size && s < pool->spellings; s++) {
        const struct spelling piece = pool->spelling[s];
        if ((!pool->spellings_of_kind || pool->spellings_of_kind[piece.kind] == 1) &&
            piece.width > join.size &&
            memmem(pool->text + piece.start, piece.width, join.data, join.size)) {
            caller_note(caller, true,
                        "piece %u holds the join, and is still one piece; if it is several, put "
                        "each on a line of its own",
                        piece.kind + 1);
            return;
        }
    }
}

bool pass_read_pool(const struct job *job, struct caller *caller) {
    struct kept_pool *kept = job->pool;
    if (!kept || kept->is_read)
        return true;
    struct pass pass = {.caller = caller};
    struct pool_builder *builder = pool_builder_new(&job->input);
    kept->is_read =
        (builder || fail_memory(&caller->error)) && open_reader(&pass, job, PASS_ONCE, builder) &&
        reader_drain(pass.reader, &caller->error) && note_shared_spellings(job, builder, caller) &&
        pool_finish(builder, &kept->pool, &kept->word, &caller->error);
    if (kept->is_read) {
        kept->report = *reader_report(pass.reader);
        kept->hash = keys_hash_pool(&kept->pool);
        note_pool_of_one(job, caller);
        note_whole_phrase(job, caller);
    }
    pass_close(&pass);
    pool_builder_free(builder);
    return kept->is_read;
}

static enum pull pull_pool(void *self, const struct word **word, struct error *error) {
    struct pass *pass = self;
    (void)error;
    if (pass->has_given_pool || !pass->pool->word.kinds)
        return PULL_END;
    pass->has_given_pool = true;
    *word = &pass->pool->word;
    return PULL_ITEM;
}

bool pass_open(struct pass *pass, const struct job *job, struct caller *caller,
               enum pass_kind kind) {
    *pass = (struct pass){.caller = caller, .pool = job->pool};
    if (!(job->pool ? pass_read_pool(job, caller) : open_reader(pass, job, kind, NULL)))
        return false;
    if (job->pool)
        caller_begin_phase(caller, PERMGEN_COUNTING, &job->pool->report.words, 0);
    const struct word_source source =
        job->pool ? (struct word_source){pull_pool, pass} : reader_source(pass->reader);
    pass->sections = sections_new(&job->lines, source, &caller->stop);
    return pass->sections || fail_memory(&caller->error);
}

bool pass_open_catalog(struct pass *pass, const struct catalog *catalog, struct caller *caller) {
    *pass = (struct pass){.caller = caller,
                          .catalog_reader = catalog_reader_new(catalog, &caller->stop)};
    if (!pass->catalog_reader)
        return fail_memory(&caller->error);
    pass->sections = pass->catalog_reader->sections;
    return true;
}

bool pass_plan(struct pass *pass, const struct selection *selection, size_t chunk_size,
               struct error *error) {
    pass->planner = planner_new(pass->sections, selection, chunk_size);
    return pass->planner || fail_memory(error);
}

bool pass_hash_words(struct pass *pass, struct words_hash *hash) {
    if (!pass->pool && !reader_drain(pass->reader, &pass->caller->error))
        return false;
    *hash = pass->pool ? pass->pool->hash : reader_hash(pass->reader);
    return true;
}

void pass_close(struct pass *pass) {
    if (pass->caller)
        caller_end_phase(pass->caller);
    free(pass->planner);
    if (pass->catalog_reader)
        catalog_reader_free(pass->catalog_reader);
    else
        sections_free(pass->sections);
    reader_free(pass->reader);
    *pass = (struct pass){0};
}

void pass_findings(const struct pass *pass, struct findings *findings) {
    findings->input = pass->pool ? pass->pool->report : *reader_report(pass->reader);
    findings->is_pool = pass->pool != NULL;
    findings->is_in_order = pass->sections->rules->order == IN_ORDER;
    findings->unused = pass->sections->unused;
}
