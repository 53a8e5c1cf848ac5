#include "job/values.h"

#include "core/bounds.h"
#include "core/hash.h"
#include "input/decoder.h"
#include "tree/line_rules.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Parsing */

static bool refuse(const struct setting *setting, const char *wanted) {
    return fail_usage(setting->error, "--%s: '%.200s' is not %s", setting->name, setting->text,
                      wanted);
}

/* Reads the count in the first `length` bytes of the text. */
static bool parse_part(struct big *count, const char *text, size_t length) {
    char part[BIG_TEXT_BYTES];
    if (length >= sizeof part)
        return false;
    memcpy(part, text, length);
    part[length] = '\0';
    return big_parse(count, part);
}

static bool parse_switch(const struct setting *setting, struct value *value) {
    (void)setting, (void)value;
    return true;
}

static bool parse_count(const struct setting *setting, struct value *value) {
    return big_parse(&value->count, setting->text) ||
           refuse(setting, "a count, such as 500 or 2e9");
}

static bool count_to_number(const struct setting *setting, struct value *value) {
    value->number = big_clamp(&value->count);
    if (value->number >= setting->least && value->number <= setting->most)
        return true;
    const bool low = value->number < setting->least;
    return fail_usage(setting->error, "--%s: '%.200s' is too %s: the %s is %" PRIu64, setting->name,
                      setting->text, low ? "small" : "large", low ? "least" : "most",
                      low ? setting->least : setting->most);
}

static bool parse_number(const struct setting *setting, struct value *value) {
    return parse_count(setting, value) && count_to_number(setting, value);
}

static bool parse_size(const struct setting *setting, struct value *value) {
    static const char suffixes[] = "KMGTPE";
    const size_t length = strspn(setting->text, "0123456789e");
    const char *suffix = setting->text + length;
    const char *power = *suffix ? strchr(suffixes, toupper((unsigned char)*suffix)) : NULL;
    const char *rest = power ? suffix + 1 : suffix;
    if (!parse_part(&value->count, setting->text, length) ||
        (*rest && !(power && (strcmp(rest, "iB") == 0 || strcmp(rest, "B") == 0))))
        return refuse(setting, "a size, such as 64K, 8M or 2G");
    if (power)
        big_scale(&value->count, &value->count, (uint64_t)1 << 10 * (power - suffixes + 1), 1);
    return count_to_number(setting, value);
}

static bool parse_seed(const struct setting *setting, struct value *value) {
    if (!big_parse(&value->count, setting->text) || value->count.size > 1)
        return refuse(setting, "a number from 0 to 18446744073709551615");
    value->number = big_clamp(&value->count);
    return true;
}

static bool parse_text(const struct setting *setting, struct value *value) {
    const size_t length = strlen(setting->text);
    if (length < setting->least)
        return fail_usage(setting->error, "--%s: must not be empty", setting->name);
    if (length > setting->most)
        return fail_usage(setting->error, "--%s: must be at most %" PRIu64 " bytes", setting->name,
                          setting->most);
    if (strpbrk(setting->text, "\n\r"))
        return fail_usage(setting->error, "--%s: must not hold a line end", setting->name);
    value->text = strdup(setting->text);
    return value->text || fail_memory(setting->error);
}

static const char *earlier_texts(const struct setting *setting) {
    return setting->earlier->is_given ? setting->earlier->text : "";
}

/* Replaces the value's text with the earlier ones and, if it is wanted, itself. */
static bool join_texts(const struct setting *setting, struct value *value, bool is_wanted) {
    char *added = value->text;
    const bool joined =
        asprintf(&value->text, is_wanted ? "%s%s\n" : "%s%.0s", earlier_texts(setting), added) >= 0;
    free(added);
    return joined || fail_memory(setting->error);
}

static bool parse_one_more_text(const struct setting *setting, struct value *value) {
    const char *earlier = earlier_texts(setting);
    if (strlen(earlier) + strlen(setting->text) + 1 > setting->most)
        return fail_usage(setting->error, "--%s: all together must be under %" PRIu64 " bytes",
                          setting->name, setting->most);
    return parse_text(setting, value) && join_texts(setting, value, true);
}

static bool add_to_list(const struct setting *setting, struct value *value, bool is_set) {
    bool is_wanted = true;
    size_t texts = 0;
    for (struct bytes rest = bytes_of(earlier_texts(setting)); rest.size; texts++)
        is_wanted &= !(bytes_equal(bytes_take_item(&rest), bytes_of(setting->text)) && is_set);
    if (is_wanted && texts == OPTION_MAX_USES)
        return fail_usage(setting->error, "--%s: can be given at most 1,024 times", setting->name);
    return parse_text(setting, value) && join_texts(setting, value, is_wanted);
}

static bool parse_into_list(const struct setting *setting, struct value *value) {
    return add_to_list(setting, value, false);
}

static bool parse_into_set(const struct setting *setting, struct value *value) {
    return add_to_list(setting, value, true);
}

int take_place_number(struct bytes *text) {
    const bool is_from_end = text->size && *text->data == '-';
    size_t at = is_from_end;
    int place = 0;
    while (at < text->size && isdigit(text->data[at]) && place <= WORD_MAX_UNITS)
        place = 10 * place + (text->data[at++] - '0');
    if (place > WORD_MAX_UNITS || at + 1 >= text->size || text->data[at] != ':')
        return 0;
    *text = (struct bytes){text->data + at + 1, text->size - at - 1};
    return is_from_end ? -place : place;
}

static bool parse_place(const struct setting *setting, struct value *value) {
    struct bytes text = bytes_of(setting->text);
    return take_place_number(&text)
               ? parse_into_set(setting, value)
               : refuse(setting, "P:UNIT, with P from 1 to 1024, or back from -1");
}

static bool parse_encoding(const struct setting *setting, struct value *value) {
    return encoding_code_unit_bytes(setting->text)
               ? parse_text(setting, value)
               : refuse(setting, "an encoding that iconv -l lists");
}

static bool parse_take(const struct setting *setting, struct value *value) {
    const size_t length = strcspn(setting->text, "-");
    const char *rest = setting->text + length;
    struct big least, most;
    bool valid = parse_part(&least, setting->text, length) && !big_is_zero(&least);
    if (valid && *rest && rest[1])
        valid = big_parse(&most, rest + 1) && big_compare(&least, &most) <= 0;
    else if (valid)
        big_set(&most, *rest ? UINT64_MAX : big_clamp(&least));
    if (!valid)
        return refuse(setting, "K, K-M or K-, with 1 <= K <= M");
    big_copy(&value->count, *rest && rest[1] ? &most : &least);
    value->number = MIN(big_clamp(&least), WORD_MAX_UNITS + 1);
    value->second_number = MIN(big_clamp(&most), TAKE_ALL);
    return true;
}

static bool parse_shard(const struct setting *setting, struct value *value) {
    const size_t length = strcspn(setting->text, "/");
    struct big index, parts;
    if (!setting->text[length] || !parse_part(&index, setting->text, length) ||
        !big_parse(&parts, setting->text + length + 1) || big_is_zero(&index) ||
        big_compare(&index, &parts) > 0 || parts.size > 1)
        return refuse(setting, "I/N, with 1 <= I <= N < 2^64 (shards count from 1)");
    value->number = big_clamp(&index);
    value->second_number = big_clamp(&parts);
    return true;
}

/* `names` ends with NULL. */
static bool choose(const char *const *names, const char *text, struct value *value) {
    while (names[value->number] && strcmp(names[value->number], text) != 0)
        value->number++;
    return names[value->number] != NULL;
}

static bool parse_format(const struct setting *setting, struct value *value) {
    static const char *const names[] = {[FORMAT_TEXT] = "text", [FORMAT_ZSTD] = "zstd", NULL};
    return choose(names, setting->text, value) || refuse(setting, "text or zstd");
}

static bool parse_backend(const struct setting *setting, struct value *value) {
    static const char *const names[] = {
        [BACKEND_AUTO] = "auto", [BACKEND_CPU] = "cpu", [BACKEND_CUDA] = "cuda", NULL};
    return choose(names, setting->text, value) || refuse(setting, "auto, cpu or cuda");
}

/* ---- Spelling */

static void spell_switch(const struct value *value, char *out, size_t capacity) {
    snprintf(out, capacity, "%d", value->is_given);
}

static void spell_number(const struct value *value, char *out, size_t capacity) {
    snprintf(out, capacity, "%" PRIu64, value->number);
}

static void spell_hash(const struct value *value, char *out, size_t capacity) {
    snprintf(out, capacity, "%" PRIx64, value->number);
}

static void spell_pair(const struct value *value, char *out, size_t capacity) {
    snprintf(out, capacity, "%" PRIu64 "-%" PRIu64, value->number, value->second_number);
}

static void spell_position(const struct value *value, char *out, size_t capacity) {
    char digits[BIG_TEXT_BYTES];
    snprintf(out, capacity, "%s", big_format(&value->count, digits));
}

static void spell_count(const struct value *value, char *out, size_t capacity) {
    *out = '\0';
    if (value->is_given)
        spell_position(value, out, capacity);
}

/* A line of settings has no room for one more number of any size, so a large one is hashed. */
static void spell_any_size(const struct value *value, char *out, size_t capacity) {
    char digits[BIG_TEXT_BYTES];
    spell_count(value, digits, sizeof digits);
    if (value->count.size > 1)
        snprintf(out, capacity, "x%016" PRIx64, (uint64_t)XXH64(digits, strlen(digits), 0));
    else
        snprintf(out, capacity, "%s", digits);
}

static void spell_text(const struct value *value, char *out, size_t capacity) {
    put_hex(out, capacity, bytes_of(value->text ? value->text : ""));
}

static void spell_joins(const struct value *value, char *out, size_t capacity) {
    struct bytes rest = bytes_of(value->text ? value->text : "\n");
    put_hex(out, capacity, bytes_take_item(&rest));
    if (rest.size)
        snprintf(out, capacity, "x%016" PRIx64, value->number);
}

const struct value_type switch_type = {parse_switch, spell_switch};
const struct value_type number_type = {parse_number, spell_number};
const struct value_type size_type = {parse_size, spell_number};
const struct value_type seed_type = {parse_seed, spell_number};
const struct value_type format_type = {parse_format, spell_number};
const struct value_type backend_type = {parse_backend, spell_number};
const struct value_type take_type = {parse_take, spell_pair};
const struct value_type shard_type = {parse_shard, spell_pair};
const struct value_type position_type = {parse_count, spell_position};
const struct value_type count_type = {parse_count, spell_count};
const struct value_type any_size_type = {parse_size, spell_any_size};
const struct value_type text_type = {parse_text, spell_text};
const struct value_type texts_type = {parse_one_more_text, spell_text};
const struct value_type text_list_type = {parse_into_list, spell_hash};
const struct value_type text_set_type = {parse_into_set, spell_hash};
const struct value_type join_set_type = {parse_into_set, spell_joins};
const struct value_type place_set_type = {parse_place, spell_hash};
const struct value_type encoding_type = {parse_encoding, spell_text};
const struct value_type phrase_type = {parse_text, spell_hash};
