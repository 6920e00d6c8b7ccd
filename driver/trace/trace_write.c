/* Traces as files that the lab's own drivers can read too. */
#include "trace.h"

enum { LONGEST_OP = 40 };

static void write_header(FILE *out, const struct trace *trace)
{
    enum { LEAST_HEAP_HINT = 4 }; /* A smaller first number would read as a weight. */
    int64_t ids = 0;
    for (size_t i = 0; i < trace->count; i++)
        if (trace->origins[i].id >= ids)
            ids = (int64_t)trace->origins[i].id + 1;
    const uint64_t hint = trace->peak < LEAST_HEAP_HINT ? LEAST_HEAP_HINT
                          : trace->peak > INT32_MAX     ? INT32_MAX
                                                        : trace->peak;
    fprintf(out, "%" PRIu64 "\n%" PRId64 "\n%zu\n%" PRIu64 "\n",
            trace->dialect <= DIALECT_CLASSIC ? hint : trace->weight, ids, trace->count,
            trace->dialect == DIALECT_2016 ? trace->peak : 1);
}

static char *put_number(char *at, uint64_t number)
{
    char *end = at + 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > at; number /= 10)
        *--digit = (char)('0' + number % 10);
    return end;
}

/* Returns the end of the text. With printf, this would be most of what making a trace costs. */
static char *put_op(char *at, const struct trace *trace, size_t index)
{
    static const char letters[] = {[OP_ALLOC] = 'a', [OP_FREE] = 'f', [OP_REALLOC] = 'r'};
    const unsigned kind = trace->ops[index].kind;
    const int64_t id = trace->origins[index].id;
    *at++ = letters[kind];
    *at++ = ' ';
    if (id < 0)
        *at++ = '-';
    at = put_number(at, (uint64_t)(id < 0 ? -id : id));
    if (kind == OP_FREE)
        return at;
    *at++ = ' ';
    return put_number(at, trace_size(trace, index));
}

char *trace_spell_op(const struct trace *trace, size_t index)
{
    char *const text = kit_alloc(LONGEST_OP, 1);
    put_op(text, trace, index);
    return text;
}

static void write_trace(FILE *out, const struct trace *trace)
{
    char lines[1 << 16];
    write_header(out, trace);
    for (size_t i = 0; i < trace->count;) {
        char *at = lines;
        while (i < trace->count && at < lines + sizeof lines - LONGEST_OP) {
            at = put_op(at, trace, i++);
            *at++ = '\n';
        }
        fwrite(lines, 1, (size_t)(at - lines), out);
    }
}

void trace_save(const struct trace *trace, const char *path, const char *kind)
{
    if (!path) {
        write_trace(stdout, trace);
        kit_flush_stdout();
        return;
    }
    struct output output = output_open(path, kind);
    write_trace(output.stream, trace);
    output_commit(&output);
}
