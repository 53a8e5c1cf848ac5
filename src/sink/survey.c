#include "sink/survey.h"

#include <unistd.h>

void survey_init(struct survey *survey, const struct job *job) {
    *survey =
        (struct survey){.mode = ALLPERMS, .replaces = job->file.replace, .free_bytes = UINT64_MAX};
}

static bool refuse_taken_name(const struct sink *sink) {
    const struct output *output = &sink->output;
    return fail(&sink->caller->error, PERMGEN_FAILED, "%s: %s; use %s-f to replace it",
                output->exists ? output->name : output->part.name,
                output->exists ? "already exists" : "is left from an unfinished run",
                sink->has_journal ? "--resume to go on with the split, or " : "");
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
    survey->mode &= output->part.mode;
    if (sink->trailer.shard == 1)
        survey->free_bytes = output_free_bytes(output, false);
    struct stat left_over;
    const bool is_begun = lstat(output->part.name, &left_over) == 0;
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

static bool note_stray_part(const struct caller *caller, const char *pattern, uint64_t number,
                            uint64_t count) {
    char name[PATH_MAX];
    const bool exists =
        number_name(pattern, number, count, name, &(struct error){0}) && access(name, F_OK) == 0;
    if (exists)
        caller_note(caller, false, "%s: is not one of this split's parts, and is left as it is",
                    name);
    return exists;
}

/* An earlier split may have had more parts, or numbers of another width. A pattern such as
 * out-*.zst would take those in with the rest. */
void note_stray_parts(const struct caller *caller, const char *pattern, uint64_t count) {
    bool is_noted = note_stray_part(caller, pattern, count + 1, count);
    for (uint64_t other = 1; !is_noted && other <= SPLIT_MAX_PARTS; other *= 10)
        is_noted =
            (other > count || 10 * other <= count) && note_stray_part(caller, pattern, 1, other);
}
