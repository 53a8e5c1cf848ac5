#include "output/description.h"

#include <inttypes.h>
#include <zstd.h>

void describe_job(struct trailer *trailer, const struct job *job, const struct range *range,
                  struct words_hash words) {
    char hash[2 * sizeof words + 1];
    put_hex(hash, sizeof hash, (struct bytes){words.bytes, sizeof words});
    trailer->identity = job->identity;
    settings_add(trailer->identity.job, "words", hash);
    trailer->shard = job->selection.shard;
    trailer->shards = job->selection.shards;
    big_format(&range->first, trailer->first);
    trailer->totals.lines = big_clamp(&range->lines);
}

void describe_unfinished(struct trailer *trailer) {
    trailer->totals = (struct totals){0};
    settings_add(trailer->identity.encoding, "permgen-version", PACKAGE_VERSION);
    settings_add(trailer->identity.encoding, "libzstd-version", ZSTD_versionString());
}

static bool check_same_settings(const struct trailer *ours, const struct trailer *theirs,
                                bool finished, const char *name, struct error *error) {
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
    else if (strcmp(setting, "shard") == 0 && strstr(ours->identity.job, "split-"))
        error_append(error, "another number in the split");
    else if (strcmp(setting, "mixed") == 0)
        error_append(error, "--merge, from shards that were encoded in several ways");
    else
        error_append(error, "another --%s", setting);
    error_append(error, "; use -f in place of --resume to start again");
    return false;
}

/* Releases may have read one command in two ways, and its identity cannot show that. */
bool check_same_job(const struct trailer *ours, const struct trailer *theirs, bool finished,
                    const char *name, struct error *error) {
    if (!check_same_settings(ours, theirs, finished, name, error))
        return false;
    return !finished ||
           (theirs->totals.lines == ours->totals.lines &&
            strcmp(theirs->first, ours->first) == 0) ||
           fail(error, PERMGEN_FAILED,
                "%s: has %" PRIu64 " lines from position %s, and this job has %" PRIu64
                " from %s; use -f in place of --resume to start again",
                name, theirs->totals.lines, theirs->first, ours->totals.lines, ours->first);
}
