#include "input/reader.h"

#include "input/anagrams.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

struct words_hash keys_digest(const XXH3_state_t *state) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    struct words_hash hash;
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

struct words_hash keys_hash_pool(const struct pool *pool) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (uint32_t s = 0; s < pool->spellings; s++) {
        const struct spelling spelling = pool->spelling[s];
        uint8_t numbers[8];
        put_le(put_le(put_le(numbers, spelling.kind, 4), pool->kind[spelling.kind].count, 2),
               spelling.width, 2);
        XXH3_128bits_update(&state, numbers, sizeof numbers);
        XXH3_128bits_update(&state, pool->text + spelling.start, spelling.width);
    }
    for (unsigned i = 0; i < pool->one_ofs; i++) { /* an option may name them */
        uint8_t kind[4];
        put_le(kind, pool->kind_of_one_of[i], sizeof kind);
        XXH3_128bits_update(&state, kind, sizeof kind);
    }
    return keys_digest(&state);
}

enum { KEY_BATCH_BYTES = 4096 }; /* hashing one short key at a time would be slow */

/* A line that is too long to hold comes in parts. */
enum line_state {
    AT_LINE_START,
    IN_COMMENT,
    IN_SPELLINGS, /* of a pool, which has taken the earlier parts */
    IN_BAD_LINE,  /* which is read on only to be left out */
};

struct reader { /* NOLINT(clang-analyzer-optin.performance.Padding): the hash is aligned to 64 */
    XXH3_state_t hash;
    struct reader_setup setup; /* its rules are those of the list in hand */
    const struct input_rules *job_rules;
    struct input_rules one_of_rules;
    size_t next_list;
    struct list *list; /* NULL between lists */
    uint64_t line_number;
    enum line_state state;
    struct line_units so_far; /* in the earlier parts of the line */
    struct origin first_word;
    bool may_be_plain;  /* the rules allow the quick way for plain words */
    bool has_long_word; /* one of more than one unit */
    bool has_separator; /* in any line */
    struct anagrams anagrams;
    size_t prefetched_lines; /* those ahead that `anagrams` has been told of */
    size_t key_bytes;        /* of the keys that wait in `keys` to be hashed */
    struct input_report report;

    /* Large, and not zeroed. */
    struct word word, sorted_word;
    struct phrase phrase;
    struct line_splitter lines;
    struct splitter splitter;
    uint8_t keys[KEY_BATCH_BYTES + KEY_MAX_BYTES];
};

struct reader *reader_new(const struct reader_setup *setup) {
    struct reader *reader = aligned_alloc(_Alignof(struct reader), sizeof *reader);
    if (!reader)
        return NULL;
    memset(reader, 0, offsetof(struct reader, word));
    reader->setup = *setup;
    reader->job_rules = setup->rules;
    reader->one_of_rules = rules_for_one_of(setup->rules);
    reader->word.pool = NULL;
    reader->splitter.site = (struct oddity_site){.log = setup->oddities, .rules = setup->rules};
    reader->may_be_plain =
        !setup->rules->comments.size && !setup->rules->pool && !setup->rules->keep_order;
    XXH3_128bits_reset(&reader->hash);
    return reader;
}

static void close_list(struct reader *reader) {
    if (reader->list) {
        decoder_finish(&reader->lines.decoder);
        list_close(reader->list);
    }
    reader->list = NULL;
}

void reader_free(struct reader *reader) {
    if (reader) {
        close_list(reader);
        anagrams_free(&reader->anagrams);
    }
    free(reader);
}

static bool open_next_list(struct reader *reader, struct error *error) {
    const struct reader_setup *setup = &reader->setup;
    reader->list = &setup->lists[reader->next_list++];
    reader->line_number = 0;
    reader->setup.rules = reader->splitter.site.rules =
        reader->list->is_one_of ? &reader->one_of_rules : reader->job_rules;
    decoder_start(&reader->lines.decoder, reader->list, setup->rules, setup->stop);
    lines_start(&reader->lines, setup->announce_waits);
    return list_open(reader->list, setup->again, error);
}

static struct origin current_origin(const struct reader *reader) {
    return (struct origin){reader->list->name,
                           reader->list->type == LIST_WORD ? 0 : reader->line_number};
}

static const char *too_long_message(const struct input_rules *rules) {
    if (rules->pool && rules->tokens)
        return "has a spelling of over 4,096 bytes; leave the line out with --skip-bad-lines";
    if (rules->pool)
        return "is over 4,096 bytes, and a pool takes a whole line as one unit; put each piece on "
               "a line of its own, or leave it out with --max-word-length or --skip-bad-lines";
    if (rules->tokens)
        return "the word is over 1,024 units or 4,096 bytes; leave it out with --max-word-length "
               "or --skip-bad-lines, or put each token on a line of its own and use --pool";
    return "the word is over 1,024 units or 4,096 bytes; leave it out with --max-word-length or "
           "--skip-bad-lines";
}

static void describe_fault(const struct reader *reader, enum line_fault fault,
                           struct error *error) {
    const struct decoder *decoder = &reader->lines.decoder;
    const struct input_rules *rules = reader->setup.rules;
    char where[PATH_MAX];
    origin_text(current_origin(reader), where, sizeof where);
    if (decoder->packed_with)
        fail_input(error, "%s: is packed with %s; unpack it first, as in %s FILE | permgen",
                   reader->list->name, decoder->packed_with->name, decoder->packed_with->unpacker);
    else if (fault == FAULT_TOO_LONG)
        fail_input(error, "%s: %s", where, too_long_message(rules));
    else if (fault == FAULT_HEX_BREAK)
        fail_input(error,
                   "%s: $HEX[...] spells a line end or a NUL, which no line can hold; leave it out "
                   "with --skip-bad-lines, or keep it as text with --verbatim",
                   where);
    else if (fault == FAULT_HEX_ENCODING)
        fail_input(error,
                   "%s: $HEX[...] spells bytes that are not valid UTF-8; use --bytes, or leave it "
                   "out with --skip-bad-lines",
                   where);
    else if (fault == FAULT_NUL)
        fail_input(error,
                   "%s: has a NUL byte; if the list is an archive, unpack it first, and if it is "
                   "UTF-16 or UTF-32 with no byte order mark, name which, and whether LE or BE, "
                   "with --encoding%s",
                   where, rules->bytes ? " in place of --bytes" : "");
    else if (reader->list->type == LIST_WORD)
        fail_input(error, "%s: not valid UTF-8; use --bytes to permute bytes", where);
    else if (decoder->is_converted)
        fail_input(error, "%s: not valid %s; check --encoding, or use --skip-bad-lines", where,
                   decoder->encoding);
    else
        fail_input(error,
                   "%s: not valid UTF-8; name the encoding that it was saved in with --encoding "
                   "(iconv -l lists them), or use --bytes",
                   where);
}

static void hash_keys(struct reader *reader) {
    XXH3_128bits_update(&reader->hash, reader->keys, reader->key_bytes);
    reader->key_bytes = 0;
}

static void note_at(const struct reader *reader, struct origin origin, enum oddity oddity) {
    note_oddity(&(struct oddity_site){reader->setup.oddities, reader->setup.rules, origin}, oddity);
}

enum verdict { ACCEPTED, PASSED_OVER, REFUSED };

static const struct word *sorted_word(struct reader *reader) {
    if (!reader->setup.rules->keep_order)
        return &reader->word;
    sort_phrase(&reader->phrase, false, &reader->sorted_word);
    return &reader->sorted_word;
}

/* Returns where the word is. */
static struct origin count_word(struct reader *reader) {
    const struct origin origin = current_origin(reader);
    reader->report.words++;
    if (!reader->first_word.list && !reader->list->is_one_of)
        reader->first_word = origin;
    return origin;
}

static enum verdict accept_word(struct reader *reader, struct error *error) {
    bool is_new = true;
    if (reader->setup.rules->skip_anagrams &&
        !anagrams_add(&reader->anagrams, sorted_word(reader), &is_new, reader->setup.stop, error))
        return REFUSED;
    if (!is_new) {
        reader->report.anagrams++;
        return PASSED_OVER;
    }
    const struct bytes key = key_write(&reader->word, reader->keys + reader->key_bytes);
    reader->key_bytes += key.size;
    if (reader->key_bytes > KEY_BATCH_BYTES)
        hash_keys(reader);
    reader->word.origin = count_word(reader);
    return ACCEPTED;
}

static enum verdict meet_bad_line(struct reader *reader, enum line_fault fault,
                                  struct error *error) {
    if (reader->setup.rules->skip_bad_lines && !reader->lines.decoder.packed_with) {
        if (!reader->report.bad_lines++)
            describe_fault(reader, fault, &reader->report.first_bad);
        return PASSED_OVER;
    }
    describe_fault(reader, fault, error);
    if (reader->list->type != LIST_WORD && !reader->lines.decoder.packed_with &&
        fault == FAULT_ENCODING)
        error_append(error, "; if it is compressed or an archive, unpack it first");
    return REFUSED;
}

static enum verdict filter_word(struct reader *reader, struct line_units split,
                                struct error *error) {
    const struct input_rules *rules = reader->setup.rules;
    struct input_report *report = &reader->report;
    if (split.fault == FAULT_TOO_LONG && split.units > rules->max_units)
        split.fault = FAULT_NONE;
    if (split.fault)
        return meet_bad_line(reader, split.fault, error);
    if (!split.units)
        return PASSED_OVER;
    reader->has_long_word |= split.units > 1;
    if (split.units < rules->min_units || split.units > rules->max_units) {
        report->wrong_length++;
        return PASSED_OVER;
    }
    if (!rules->pool)
        return accept_word(reader, error);
    return (reader->list->is_one_of ? pool_add_spellings : pool_add_line)(reader->setup.pool,
                                                                          count_word(reader), error)
               ? PASSED_OVER
               : REFUSED;
}

/* A unit may lie across two parts, so each part after the first is counted one short. */
static struct line_units add_part(struct line_units so_far, struct line_units part) {
    if (so_far.fault && part.units)
        part.units--;
    so_far.units += part.units;
    if (so_far.fault == FAULT_NONE || so_far.fault == FAULT_TOO_LONG)
        so_far.fault = part.fault ? part.fault : FAULT_TOO_LONG;
    return so_far;
}

/* A line of spellings may be as long as a pool, so it comes in parts, which are cut between tokens.
 * After the last part, `split` is of them all. */
static bool split_for_pool(struct reader *reader, struct line *line, struct line_units *split,
                           struct error *error) {
    const struct input_rules *rules = reader->setup.rules;
    const bool may_cut = line->goes_on && rules->tokens && reader->state != IN_BAD_LINE;
    const size_t cut = may_cut ? units_last_break(rules, line->text) : 0;
    if (cut)
        lines_cut_part(&reader->lines, line, cut);
    struct bytes spellings;
    *split = units_to_spellings(&reader->splitter, *line, &spellings);
    if (reader->state == IN_SPELLINGS)
        split->units += reader->so_far.units;
    else
        pool_clear_line(reader->setup.pool);
    if (reader->state != IN_BAD_LINE) {
        reader->state = cut && !split->fault ? IN_SPELLINGS : AT_LINE_START;
        reader->so_far = (struct line_units){.units = reader->state ? split->units : 0};
    }
    return pool_extend_line(reader->setup.pool, spellings, current_origin(reader), error);
}

/* Not inlined, because that slows the path for plain words: it would copy every `line`. */
__attribute__((noinline)) static enum verdict take_any_line(struct reader *reader, struct line line,
                                                            struct error *error) {
    const struct input_rules *rules = reader->setup.rules;
    const bool starts = reader->state == AT_LINE_START;

    while (starts && !line.is_ascii && bytes_start_with(line.text, bytes_of("\xEF\xBB\xBF")))
        line.text = bytes_after(line.text, 3);

    if (reader->state == IN_COMMENT ||
        (starts && rules->comments.size && units_are_comment(&reader->splitter, line))) {
        reader->state = line.goes_on ? IN_COMMENT : AT_LINE_START;
        reader->report.comments += starts;
        return PASSED_OVER;
    }
    reader->splitter.site.origin = current_origin(reader);
    if (starts)
        note_line_oddities(&reader->splitter.site, line.text);
    if (rules->separator.size && !reader->has_separator)
        reader->has_separator = memmem(line.text.data, line.text.size, rules->separator.data,
                                       rules->separator.size) != NULL;
    struct line_units split;
    if (!rules->pool)
        split = units_to_phrase(&reader->splitter, line, &reader->phrase);
    else if (!split_for_pool(reader, &line, &split, error))
        return REFUSED;
    if (reader->state == IN_SPELLINGS)
        return PASSED_OVER;
    if (line.goes_on || reader->state == IN_BAD_LINE) {
        split = add_part(reader->so_far, split);
        /* A line with no end, such as /dev/zero's, must not be read for ever. */
        const bool may_be_left_out = rules->skip_bad_lines || (split.fault == FAULT_TOO_LONG &&
                                                               rules->max_units < UINT64_MAX);
        reader->state = line.goes_on ? IN_BAD_LINE : AT_LINE_START;
        reader->so_far = line.goes_on ? split : (struct line_units){0};
        if (line.goes_on && may_be_left_out)
            return PASSED_OVER;
    }
    if (!split.fault && !rules->pool) {
        if (rules->keep_order)
            keep_phrase_order(&reader->phrase, rules->keep_duplicates, &reader->word);
        else
            sort_phrase(&reader->phrase, rules->keep_duplicates, &reader->word);
    }
    return filter_word(reader, split, error);
}

static enum verdict take_line(struct reader *reader, const struct line *line, struct error *error) {
    const struct input_rules *rules = reader->setup.rules;
    const bool starts = reader->state == AT_LINE_START;
    if (!reader->line_number && reader->lines.decoder.is_permgen_file)
        note_at(reader, current_origin(reader), ODDITY_OWN_FILE);
    reader->line_number += starts;
    if (!starts || !reader->may_be_plain || !units_are_plain(rules, line))
        return take_any_line(reader, *line, error);
    if (rules->skip_anagrams && reader->prefetched_lines-- <= 1)
        reader->prefetched_lines =
            anagrams_prefetch(&reader->anagrams, lines_ahead(&reader->lines));
    sort_ascii(line->text, rules->keep_duplicates, &reader->word);
    return filter_word(reader, (struct line_units){.units = line->text.size}, error);
}

static enum pull finish(struct reader *reader, struct error *error) {
    const struct input_report *report = &reader->report;
    const uint64_t good_lines = report->words + report->wrong_length + report->anagrams;
    const struct input_rules *rules = reader->job_rules;
    if (rules->separator.size && reader->first_word.list && !reader->has_separator)
        note_at(reader, reader->first_word, ODDITY_NO_SEPARATOR);
    else if (rules->tokens && !rules->pool && report->words > 1 && !reader->has_long_word)
        note_at(reader, reader->first_word, ODDITY_SINGLE_TOKENS);
    if (report->bad_lines <= good_lines)
        return PULL_END;
    fail_input(error, "most lines are bad (%" PRIu64 " of %" PRIu64 "); the first is %s",
               report->bad_lines, report->bad_lines + good_lines, report->first_bad.message);
    return PULL_FAILED;
}

static enum pull pull_word(void *self, const struct word **word, struct error *error) {
    struct reader *reader = self;
    for (;;) {
        if (!reader->list && reader->next_list == reader->setup.list_count)
            return finish(reader, error);
        if (!reader->list && !open_next_list(reader, error))
            return PULL_FAILED;
        struct line line;
        const enum pull pulled = lines_next(&reader->lines, &line, error);
        if (pulled == PULL_END) {
            if (reader->list->is_one_of &&
                !pool_end_one_of(reader->setup.pool, reader->list->name, error))
                return PULL_FAILED;
            close_list(reader);
            continue;
        }
        if (pulled != PULL_ITEM)
            return pulled;
        const enum verdict verdict = take_line(reader, &line, error);
        *word = &reader->word;
        if (verdict != PASSED_OVER)
            return verdict == ACCEPTED ? PULL_ITEM : PULL_FAILED;
    }
}

struct word_source reader_source(struct reader *reader) {
    return (struct word_source){pull_word, reader};
}

bool reader_drain(struct reader *reader, struct error *error) {
    const struct word *word;
    enum pull pulled;
    do
        pulled = pull_word(reader, &word, error);
    while (pulled == PULL_ITEM || pulled == PULL_WAITING);
    return pulled == PULL_END;
}

const struct input_report *reader_report(const struct reader *reader) {
    return &reader->report;
}

struct words_hash reader_hash(struct reader *reader) {
    hash_keys(reader);
    return keys_digest(&reader->hash);
}
