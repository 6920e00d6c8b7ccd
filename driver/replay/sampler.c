/* Interrupts a timed replay at a steady rate, and notes where it was each time. */
#include "replay.h"

#include <sys/time.h>

static struct {
    struct sampler *sampler;
    const volatile struct position *position;
    uintptr_t stack_top;
} watched;

static void take_sample(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info;
    struct sampler *const sampler = watched.sampler;
    const struct position position = *watched.position;
    if (position.stage == STAGE_DRIVER || sampler->count == MOST_SAMPLES)
        return;
    struct sample *const sample = &sampler->samples[sampler->count];
    *sample = (struct sample){.op = position.op,
                              .in_init = position.stage == STAGE_INIT,
                              .pc = system_registers(context).pc};
    frames_from_signal(&sample->frames, context, false, watched.stack_top);
    sampler->count++;
}

/*
 * ITIMER_PROF ticks only every few milliseconds, so this uses real time. A busy machine does little
 * harm: the ticks that come while we wait for a processor arrive as one.
 */
void sampler_start(struct sampler *sampler, const volatile struct position *position,
                   uintptr_t stack_top)
{
    watched.sampler = sampler;
    watched.position = position;
    watched.stack_top = stack_top;
    const struct sigaction action = {.sa_sigaction = take_sample,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    const long microseconds = (long)(1e6 * sampler->interval);
    const struct timeval interval = {microseconds / 1000000, (suseconds_t)(microseconds % 1000000)};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
}
