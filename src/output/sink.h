/* Takes output in order, and sees it through to a finished file or a resumable one. */
#ifndef OUTPUT_SINK_H
#define OUTPUT_SINK_H

#include "job/caller.h"
#include "output/checkpoints.h"
#include "output/output_buffer.h"
#include "output/single_frame.h"

/* While a pipeline runs, only its writer thread uses this. */
struct sink {
    const struct job *job;
    struct caller *caller;
    struct output output;
    bool has_journal; /* an unfinished file can be resumed */
    bool is_open;     /* sink_open() has succeeded, so this run may have written something */
    bool replaces;    /* a file that has the final name may go; a resumed run inherits this */
    bool resumes;     /* a .part that is there is continued */

    struct trailer trailer;           /* describes the job; gets its totals at the end */
    struct frame_index index;         /* all that is written, by earlier runs too */
    struct ending ending;             /* once it is written */
    struct checkpoints checkpoints;   /* with a journal */
    struct single_frame single_frame; /* for that form */

    /* For progress and figures. */
    struct output_counts taken; /* by this run */
    uint64_t file_bytes;
    uint64_t earlier_lines, earlier_text_bytes; /* in the parts before this one */
};

/* Examines the destination, and changes nothing there. With `may_resume`, a file of frames gets a
 * journal. NULL on failure. */
struct sink *sink_new(const struct job *job, struct caller *caller, struct destination destination,
                      bool may_resume);

/* Whether there is an unfinished file that can be resumed. */
bool sink_keeps_unfinished(const struct sink *sink);
/* Closes the output, and removes any other unfinished file. Accepts NULL. */
void sink_free(struct sink *sink);

/* Refuse an output that is this input, or one of the job's lists, and otherwise keep it as private
 * as they are. */
bool sink_add_file(struct sink *sink, const char *path);
bool sink_add_lists(struct sink *sink);

/* Refuses a name that cannot be had: too long, or taken and not to be replaced or resumed. */
bool sink_check_name(struct sink *sink);

/* For output whose size is known. */
bool sink_check_room(const struct sink *sink, uint64_t bytes);

/* If it has a journal, the trailer must describe the job by now. */
bool sink_open(struct sink *sink);

bool sink_start_single_frame(struct sink *sink, uint64_t text_bytes, unsigned threads);

/* `self` is the sink. If text is cut short, `index` still counts the whole lines that went out. */
bool sink_take(void *self, const struct output_buffer *buffer, struct error *error);

/* Writes the last bytes: for frames, the trailer. */
bool sink_end(struct sink *sink);

/* Does that, gives the file its name, and sets the figures. */
bool sink_finish(struct sink *sink);

/* Whether the call was cancelled, or lost its reader, while text went where it cannot be resumed.
 * A file holds all that was written. A reader may have used only a little of it, so going on after
 * the last line written would pass over lines that it never tried. */
enum cut_off { NOT_CUT_OFF, CUT_OFF_IN_FILE, CUT_OFF_FROM_READER };
enum cut_off sink_cut_off(const struct sink *sink);

/* Adds that to the message, which then wants the way to go on. */
void sink_say_reader_is_behind(const struct sink *sink);

/* Of one file or several. */
struct sink_figures {
    uint64_t lines, text_bytes, file_bytes;
    struct output_counts taken; /* by this run */
};

void sink_add_figures(const struct sink *sink, struct sink_figures *figures);
void report_figures(struct caller *caller, const struct job *job,
                    const struct sink_figures *figures);

#endif
