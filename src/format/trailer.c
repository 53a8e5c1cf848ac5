#include "format/trailer.h"

#include "core/hash.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Takes the next "name=value" off the front of a line. */
static struct bytes take_setting(const char **line) {
    const struct bytes setting = {(const uint8_t *)*line, strcspn(*line, " ")};
    *line += setting.size + ((*line)[setting.size] == ' ');
    return setting;
}

static bool has_setting(const char *line, struct bytes setting) {
    while (*line)
        if (bytes_equal(take_setting(&line), setting))
            return true;
    return false;
}

static void drop_settings(char *line, const char *unwanted) {
    char *end = line;
    for (const char *rest = line; *rest;) {
        const struct bytes setting = take_setting(&rest);
        if (has_setting(unwanted, setting))
            continue;
        if (end != line)
            *end++ = ' ';
        end = (char *)memmove(end, setting.data, setting.size) + setting.size;
    }
    *end = '\0';
}

void identity_from_version_1(struct identity *identity) {
    drop_settings(identity->job,
                  "take=0-0 join= keep-duplicates=0 starts-with=0 skip=0 limit= sample= seed=0");
    drop_settings(identity->encoding, "level=0 no-check=0 chunk-size=8388608");
}

void settings_add(char line[SETTINGS_MAX_BYTES], const char *name, const char *value) {
    const size_t used = strlen(line);
    assert(used + strlen(name) + strlen(value) + sizeof " =" <= SETTINGS_MAX_BYTES);
    snprintf(line + used, SETTINGS_MAX_BYTES - used, "%s%s=%s", used ? " " : "", name, value);
}

struct bytes settings_get(const char *line, const char *name) {
    const size_t length = strlen(name);
    while (*line) {
        const struct bytes setting = take_setting(&line);
        if (setting.size > length && setting.data[length] == '=' &&
            bytes_start_with(setting, bytes_of(name)))
            return bytes_after(setting, length + 1);
    }
    return bytes_of("");
}

/* Names the first setting of `line` that `other` lacks. */
static bool name_missing(const char *line, const char *other, char name[SETTING_NAME_BYTES]) {
    while (*line) {
        const char *start = line;
        if (!has_setting(other, take_setting(&line))) {
            snprintf(name, SETTING_NAME_BYTES, "%.*s", (int)strcspn(start, "= "), start);
            return true;
        }
    }
    return false;
}

/* Options come before the words and the versions in a line. */
bool settings_differ(const char *a, const char *b, char name[SETTING_NAME_BYTES]) {
    if (name_missing(a, b, name) && strcmp(name, "words") != 0 && !strstr(name, "-version"))
        return true;
    return name_missing(b, a, name) || name_missing(a, b, name);
}

enum { CHECKSUM_BYTES = 8, FOOTER_BYTES = CHECKSUM_BYTES + TRAILER_LENGTH_BYTES };

size_t trailer_format(const struct trailer *trailer, uint8_t out[TRAILER_MAX_BYTES]) {
    const struct totals *totals = &trailer->totals;
    uint8_t *const text = out + SKIPPABLE_HEADER_BYTES;
    const size_t text_bytes = (size_t)snprintf(
        (char *)text, TRAILER_MAX_BYTES - SKIPPABLE_HEADER_BYTES - FOOTER_BYTES,
        "permgen %d\njob %s\nencoding %s\nshard %" PRIu64 "\nshards %" PRIu64
        "\nfirst %s\nlines %" PRIu64 "\ntext-bytes %" PRIu64 "\nframes %" PRIu64
        "\nframe-bytes %" PRIu64 "\nindex-hash %016" PRIx64 "\n",
        FORMAT_VERSION, trailer->identity.job, trailer->identity.encoding, trailer->shard,
        trailer->shards, trailer->first, totals->lines, totals->text_bytes, totals->frames,
        totals->frame_bytes, trailer->index_hash);
    const size_t size = SKIPPABLE_HEADER_BYTES + text_bytes + FOOTER_BYTES;
    put_skippable_header(out, TRAILER_MAGIC, size);
    put_le(put_le(text + text_bytes, XXH64(text, text_bytes, 0), CHECKSUM_BYTES), size,
           TRAILER_LENGTH_BYTES);
    return size;
}

/* Takes the line "name value" off the front of the text. Values are printable ASCII. */
static bool take_text(struct bytes *text, const char *name, char *value, size_t capacity) {
    const size_t start = strlen(name) + 1;
    if (text->size < start || !bytes_start_with(*text, bytes_of(name)) ||
        text->data[start - 1] != ' ')
        return false;
    size_t end = start;
    while (end < text->size && text->data[end] >= ' ' && text->data[end] <= '~')
        end++;
    if (end == text->size || text->data[end] != '\n' || end - start >= capacity)
        return false;
    memcpy(value, text->data + start, end - start);
    value[end - start] = '\0';
    *text = (struct bytes){text->data + end + 1, text->size - end - 1};
    return true;
}

static bool take_digits(struct bytes *text, const char *name, char *value, size_t capacity) {
    return take_text(text, name, value, capacity) && *value && !value[strspn(value, "0123456789")];
}

static bool take_number(struct bytes *text, const char *name, uint64_t *value) {
    char digits[21];
    if (!take_digits(text, name, digits, sizeof digits))
        return false;
    errno = 0;
    *value = strtoull(digits, NULL, 10);
    return errno == 0;
}

static bool take_hash(struct bytes *text, const char *name, uint64_t *value) {
    char digits[17];
    if (!take_text(text, name, digits, sizeof digits) || strspn(digits, "0123456789abcdef") != 16)
        return false;
    *value = strtoull(digits, NULL, 16);
    return true;
}

/* Lines after the known ones are left for later releases. */
static bool take_fields(struct trailer *trailer, struct bytes text) {
    struct totals *totals = &trailer->totals;
    return take_text(&text, "job", trailer->identity.job, SETTINGS_MAX_BYTES) &&
           take_text(&text, "encoding", trailer->identity.encoding, SETTINGS_MAX_BYTES) &&
           take_number(&text, "shard", &trailer->shard) &&
           take_number(&text, "shards", &trailer->shards) &&
           take_digits(&text, "first", trailer->first, sizeof trailer->first) &&
           take_number(&text, "lines", &totals->lines) &&
           take_number(&text, "text-bytes", &totals->text_bytes) &&
           take_number(&text, "frames", &totals->frames) &&
           take_number(&text, "frame-bytes", &totals->frame_bytes) &&
           (!trailer_has_index(trailer) || take_hash(&text, "index-hash", &trailer->index_hash)) &&
           trailer->shard >= 1 && trailer->shard <= trailer->shards;
}

static bool is_intact(struct bytes frame) {
    if (frame.size < SKIPPABLE_HEADER_BYTES + FOOTER_BYTES)
        return false;
    const uint8_t *text = frame.data + SKIPPABLE_HEADER_BYTES;
    const uint8_t *footer = frame.data + frame.size - FOOTER_BYTES;
    return get_le(frame.data, 4) == TRAILER_MAGIC &&
           get_le(frame.data + 4, 4) == frame.size - SKIPPABLE_HEADER_BYTES &&
           get_le(footer + CHECKSUM_BYTES, TRAILER_LENGTH_BYTES) == frame.size &&
           get_le(footer, CHECKSUM_BYTES) == XXH64(text, (size_t)(footer - text), 0);
}

bool trailer_parse(struct trailer *trailer, struct bytes frame, const char *name,
                   struct error *error) {
    if (is_intact(frame)) {
        struct bytes text = {frame.data + SKIPPABLE_HEADER_BYTES,
                             frame.size - SKIPPABLE_HEADER_BYTES - FOOTER_BYTES};
        uint64_t version = 0;
        if (take_number(&text, "permgen", &version) && version > FORMAT_VERSION)
            return fail_input(error, "%s: has format version %" PRIu64 "; it needs a later permgen",
                              name, version);
        trailer->version = (unsigned)version;
        if (version && take_fields(trailer, text)) {
            if (version == 1)
                identity_from_version_1(&trailer->identity);
            return true;
        }
    }
    return fail_input(error, "%s: damaged: the trailer that describes the job is not valid", name);
}
