/* What the allocator printed in each of a range of calls. Call 0 is mm_init, and op N is N + 1. */
#include "replay.h"

static size_t size_for(size_t calls)
{
    return sizeof(struct transcript) + calls * sizeof(struct transcript_mark);
}

struct transcript *transcript_open(size_t first, size_t end)
{
    struct transcript *const transcript = kit_alloc_shared(size_for(end - first));
    *transcript = (struct transcript){first, end, 0, tmpfile()};
    if (!transcript->file)
        kit_fatal("cannot make a file for the allocator's output: %s", strerror(errno));
    return transcript;
}

void transcript_close(struct transcript *transcript)
{
    fclose(transcript->file);
    kit_free_shared(transcript, size_for(transcript->end - transcript->first));
}

static uint64_t length_of(const struct transcript *transcript)
{
    return (uint64_t)lseek(fileno(transcript->file), 0, SEEK_END);
}

bool transcript_note(struct transcript *transcript, size_t call, size_t heap_size)
{
    if (call < transcript->first)
        return true;
    fflush(stdout); /* The allocator may have given it a buffer. */
    if (call == transcript->end)
        return false;
    if (call == transcript->first) {
        dup2(fileno(transcript->file), STDOUT_FILENO);
        dup2(fileno(transcript->file), STDERR_FILENO);
    }
    transcript->before[transcript->begun++] =
        (struct transcript_mark){length_of(transcript), heap_size};
    return true;
}

char *transcript_read(const struct transcript *transcript, size_t call, size_t most,
                      uint64_t *total)
{
    const size_t number = call - transcript->first;
    const uint64_t start = transcript->before[number].printed;
    const bool is_last = number + 1 == transcript->begun;
    *total = (is_last ? length_of(transcript) : transcript->before[number + 1].printed) - start;
    const size_t wanted = *total < most ? (size_t)*total : most;
    char *const text = kit_alloc(wanted + 1, 1);
    const ssize_t length = wanted ? pread(fileno(transcript->file), text, wanted, (off_t)start) : 0;
    for (ssize_t i = 0; i < length; i++)
        if (text[i] == '\0')
            text[i] = '?';
    return text;
}
