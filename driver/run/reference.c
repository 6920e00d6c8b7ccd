/* The speed of a course's reference allocator on this processor, found as the course finds it. */
#include "run.h"

enum { FRESH_SECONDS = 600 }; /* A machine's speed drifts, and 15% can be worth 14 points. */

/* The lines of throughputs.txt are PROCESSOR:regular|checkpoint:KOPS. */
static double listed_kops(const char *handout, bool is_checkpoint)
{
    const char *const table =
        kit_format("\n%s", files_read(files_join(handout, "throughputs.txt")));
    const char *const key =
        kit_format("\n%s:%s:", system_processor(), is_checkpoint ? "checkpoint" : "regular");
    const char *const line = strstr(table, key);
    return line ? strtod(line + strlen(key), NULL) : 0;
}

/* It is run as a copy, since a download loses the execute bit, and beside a link to the traces. */
static double run_reference(const char *program, const char *traces)
{
    const char *const folder = files_folder(build_scratch_program(".runs"));
    files_copy(program, files_join(folder, "reference"));
    files_link(traces, files_join(folder, "traces"));
    const struct child child = child_run((struct child){
        WORDS("./reference"), .folder = folder, .most_seconds = 300, .drops_errors = true,
        .activity = kit_format("Measuring this machine with %s", program)});
    return child.status == 0 ? strtod(child.output, NULL) : 0;
}

double reference_kops(struct course *course, bool is_checkpoint)
{
    const char *const handout = course->handout ? course->handout : files_kit() ? files_kit() : ".";
    is_checkpoint &= files_exists_in(handout, "mdriver-cp-ref");
    const char *const program =
        files_join(handout, is_checkpoint ? "mdriver-cp-ref" : "mdriver-ref");
    const double listed = listed_kops(handout, is_checkpoint);
    if (listed > 0 || access(program, R_OK) != 0 || !course->trace_folder)
        return listed;
    const char *const processor = system_processor();
    const char *const memory =
        kit_format("%s/reference-%016" PRIx64, files_cache(),
                   kit_hash(output_checksum(program), processor, strlen(processor)));
    struct stat kept;
    const bool is_fresh = stat(memory, &kept) == 0 && time(NULL) - kept.st_mtime < FRESH_SECONDS;
    double kops = is_fresh ? strtod(files_read(memory), NULL) : 0;
    if (!(kops > 0) && (kops = run_reference(program, course->trace_folder)) > 0)
        files_write(memory, kit_format("%f\n", kops));
    if (kops > 0)
        words_add(&course->notes, kit_format("The reference speed is %s Kops, as %s measured it.",
                                             text_count((uint64_t)kops), files_name(program)));
    return kops;
}
