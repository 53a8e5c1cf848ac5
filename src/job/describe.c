#include "job/describe.h"

#include "core/hash.h"
#include "input/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <zstd.h>

static const char *hex(struct bytes bytes, char *out) {
    *out = '\0';
    for (size_t i = 0; i < bytes.size; i++)
        sprintf(out + 2 * i, "%02x", bytes.data[i]);
    return out;
}

static uint64_t hash_phrase(const struct phrase *phrase) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < phrase->units; i++)
        hash = XXH64(phrase->unit[i].data, phrase->unit[i].size, hash);
    return hash;
}

/* Options for reading the lists are left out: the hash of the words covers them. */
static void describe_text(char *out, const permgen_job *job, struct words_hash words) {
    const struct options *options = &job->options;
    char join[2 * JOIN_MAX_BYTES + 1], hash[2 * sizeof words + 1], number[3][BIG_TEXT_BYTES];
    snprintf(out, SETTINGS_MAX_BYTES,
             "take=%u-%u join=%s keep-duplicates=%d starts-with=%" PRIx64
             " skip=%.3000s limit=%.3000s sample=%.3000s seed=%" PRIu64 " words=%s",
             options->take_min, options->take_max, hex(job->line_rules.join, join),
             options->input.keep_duplicates, hash_phrase(&job->starts_with),
             big_format(&options->range.first, number[0]),
             options->range.bounded ? big_format(&options->range.lines, number[1]) : "",
             options->has_sample ? big_format(&options->sample, number[2]) : "", job->seed,
             hex((struct bytes){words.bytes, sizeof words}, hash));
}

void describe_job(struct trailer *trailer, const permgen_job *job, const struct range *range,
                  struct words_hash words) {
    const struct options *options = &job->options;
    describe_text(trailer->identity.job, job, words);
    /* The versions come last, so that the first difference is an option if any is. */
    snprintf(trailer->identity.encoding, SETTINGS_MAX_BYTES,
             "level=%" PRIu64 " no-check=%d chunk-size=%" PRIu64 " unicode-version=%s",
             options->level, options->no_check, options->chunk_size, units_unicode_version());
    trailer->shard = MAX(options->shard, 1);
    trailer->shards = MAX(options->shards, 1);
    big_format(&range->first, trailer->first);
}

void describe_encoders(struct trailer *trailer) {
    char *encoding = trailer->identity.encoding;
    const size_t used = strlen(encoding);
    snprintf(encoding + used, SETTINGS_MAX_BYTES - used, " permgen-version=%s libzstd-version=%s",
             permgen_version(), ZSTD_versionString());
}

bool check_same_job(const struct trailer *ours, const struct trailer *theirs, bool finished,
                    const char *name, struct error *error) {
    char setting[SETTING_NAME_BYTES] = "shard";
    if (!settings_differ(ours->identity.job, theirs->identity.job, setting) &&
        ours->shard == theirs->shard && ours->shards == theirs->shards &&
        !settings_differ(ours->identity.encoding, theirs->identity.encoding, setting))
        return true;
    char *version = strstr(setting, "-version");
    if (version && finished)
        return true;
    fail(error, PERMGEN_FAILED, "%s: cannot be resumed: it was made with ", name);
    if (version)
        error_append(error, "another version of %.*s", (int)(version - setting), setting);
    else if (strcmp(setting, "words") == 0)
        error_append(error, "other words");
    else
        error_append(error, "another --%s", setting);
    error_append(error, "; use -f in place of --resume to start again");
    return false;
}
