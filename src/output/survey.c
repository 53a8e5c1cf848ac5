#include "output/survey.h"

#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

void survey_init(struct survey *survey, const struct job *job) {
    *survey =
        (struct survey){.mode = ALLPERMS, .replaces = job->file.replace, .free_bytes = UINT64_MAX};
}

static bool refuse_taken_name(const struct sink *sink) {
    const struct output *output = &sink->output;
    struct error *error = &sink->caller->error;
    const bool can_resume = sink->has_journal;
    if (output->exists)
        return fail(error, PERMGEN_FAILED, "%s: already exists; use %s-f to replace it",
                    output->name, can_resume ? "--resume to go on with the split, or " : "");
    unfinished_refuse_old(&output->unfinished, error);
    /* A part has no journal until its first checkpoint. */
    if (can_resume && !unfinished_has_journal(&output->unfinished) &&
        unfinished_could_be_ours(&output->unfinished))
        error_append(error, "; if this split was stopped, --resume goes on with it");
    return false;
}

static void count_as_free(struct survey *survey, const struct stat *file) {
    if (survey->free_bytes != UINT64_MAX)
        survey->free_bytes += (uint64_t)file->st_blocks * 512;
}

/* A split with -f may have been stopped before it had replaced all the old files. The journal of
 * the part that it had reached says so, and what is in the way of later parts may then go. */
static bool find_earlier_work(struct survey *survey, struct sink *sink, bool is_begun,
                              enum part_state *state) {
    const struct output *output = &sink->output;
    struct error error = {0};
    bool is_complete;
    if ((is_begun && !resume_examine_part(output, &sink->trailer, &survey->replaces, &error)) ||
        !resume_find_finished(output, &sink->trailer, &is_complete, &error)) {
        survey->has_old_files = true;
        return survey->replaces || fail(&sink->caller->error, error.status,
                                        "%s; or remove that file, and resume", error.message);
    }
    *state = is_complete ? PART_COMPLETE : is_begun ? PART_BEGUN : PART_NEW;
    if (is_complete)
        count_as_free(survey, &output->status);
    return true;
}

bool survey_part(struct survey *survey, struct sink *sink, enum part_state *state) {
    const struct file_rules *file = &sink->job->file;
    const struct output *output = &sink->output;
    *state = PART_NEW;
    if (!sink_add_lists(sink))
        return false;
    if (output->type != OUTPUT_ATOMIC)
        return !file->resume ||
               fail_usage(&sink->caller->error, "--resume: %s is not a regular file", output->name);
    survey->mode &= output->unfinished.mode;
    if (sink->trailer.shard == 1)
        survey->free_bytes = output_free_bytes(output, false);
    struct stat left_over;
    const bool is_begun = lstat(output->unfinished.name, &left_over) == 0;
    if ((output->exists || is_begun) && !file->replace && !file->resume)
        return refuse_taken_name(sink);
    if (is_begun)
        count_as_free(survey, &left_over);
    if (!sink_check_name(sink) ||
        (file->resume && !find_earlier_work(survey, sink, is_begun, state)))
        return false;
    if (*state == PART_COMPLETE)
        return true;
    survey->has_old_files |= output->exists || (is_begun && file->replace);
    return output_check_directory(output, &sink->caller->error);
}

/* ---- Parts and shards of other jobs */

/* The pattern for glob(), with any digits and more for each {n}. */
static bool glob_pattern(const char *pattern, struct buffer *out) {
    bool has_memory = true;
    while (has_memory && *pattern) {
        const bool is_mark = strncmp(pattern, "{n}", 3) == 0,
                   is_special = strchr("*?[\\", *pattern);
        has_memory = is_mark ? buffer_append(out, "[0-9]*", 6)
                             : (!is_special || buffer_append(out, "\\", 1)) &&
                                   buffer_append(out, pattern, 1);
        pattern += is_mark ? 3 : 1;
    }
    return has_memory && buffer_append(out, "", 1);
}

static bool is_name_of_part(const char *name, const char *pattern, uint64_t number,
                            uint64_t count) {
    char made[PATH_MAX];
    return number && number <= count &&
           number_name(pattern, number, count, made, &(struct error){0}) && strcmp(made, name) == 0;
}

/* Whether the name is that of a part of some split, but not of one with `count` parts. Numbers are
 * as wide as a split's last one, so each width is tried. */
static bool is_left_over(const char *name, const char *pattern, uint64_t count) {
    const size_t start = (size_t)(strstr(pattern, "{n}") - pattern);
    const char *digit = name + MIN(start, strlen(name));
    uint64_t number = 0;
    for (uint64_t least = 1; least <= SPLIT_MAX_PARTS && *digit >= '0' && *digit <= '9';
         least *= 10) {
        number = 10 * number + (uint64_t)(*digit++ - '0');
        if (is_name_of_part(name, pattern, number, MIN(10 * least - 1, (uint64_t)SPLIT_MAX_PARTS)))
            return !is_name_of_part(name, pattern, number, count);
    }
    return false;
}

bool refuse_left_over_parts(const char *pattern, uint64_t count, struct error *error) {
    enum { MOST_NAMED = 10 };
    struct buffer wildcard = {0};
    glob_t found = {0};
    const bool has_memory = glob_pattern(pattern, &wildcard) &&
                            glob((const char *)wildcard.data, 0, NULL, &found) != GLOB_NOSPACE;
    size_t left_over = 0;
    for (size_t i = 0; has_memory && i < found.gl_pathc; i++) {
        if (!is_left_over(found.gl_pathv[i], pattern, count))
            continue;
        if (!left_over++)
            fail(error, PERMGEN_FAILED, "%s", found.gl_pathv[i]);
        else if (left_over <= MOST_NAMED)
            error_append(error, ", %s", found.gl_pathv[i]);
    }
    globfree(&found);
    buffer_free(&wildcard);
    if (left_over > MOST_NAMED)
        error_append(error, " and %zu more", left_over - MOST_NAMED);
    if (left_over)
        error_append(error,
                     ": would be left over beside the %" PRIu64
                     " file%s of this job, and a pattern would take them all; move or remove what "
                     "is not wanted, or choose another name",
                     count, plural(count));
    return has_memory ? !left_over : fail_memory(error);
}
