#include "batch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cleanup.h"
#include "files.h"
#include "kit.h"

static void stop_group(int signal_number)
{
    (void)signal_number;
    signal(SIGTERM, SIG_IGN);
    kill(0, SIGTERM);
}

/* In a process group of its own, a job can be stopped whole, and its own signals do not reach us.
 */
_Noreturn static void lead_group(const struct batch_job *job)
{
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    const pid_t worker = process_start(&job->command, fileno(job->spool), fileno(job->spool));
    signal(SIGTERM, stop_group);
    signal(SIGALRM, stop_group);
    alarm(job->most_seconds);
    _exit(process_wait(worker));
}

static void start(struct batch_job *job)
{
    job->spool = tmpfile();
    if (!job->spool)
        kit_fatal("cannot make a temporary file: %s", strerror(errno));
    job->child = cleanup_fork(SIGTERM);
    if (job->child == 0)
        lead_group(job);
}

static void finish_any(struct batch_job jobs[], size_t count)
{
    siginfo_t ended = {0};
    waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT);
    for (struct batch_job *job = jobs; job < jobs + count; job++) {
        if (!job->spool || job->child != ended.si_pid)
            continue;
        kill(-job->child, SIGKILL); /* whatever it left running */
        job->status = process_wait(job->child);
        rewind(job->spool);
        job->output = files_read_all(job->spool);
        job->spool = NULL;
    }
}

void batch_run(struct batch_job jobs[], size_t count, const char *label)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += jobs[i].command.count > 0;
    if (label && total > 0)
        fprintf(stderr, "%s %zu ", label, total);
    long running = 0;
    for (size_t next = 0, done = 0; done < total; done++, running--) {
        for (; next < count && (running == 0 || running < cores); next++) {
            if (jobs[next].command.count > 0) {
                start(&jobs[next]);
                running++;
            }
        }
        finish_any(jobs, count);
        if (label)
            fputs(done + 1 == total ? ".\n" : ".", stderr);
    }
}
