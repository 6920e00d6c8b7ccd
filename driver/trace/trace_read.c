/* The trace reader: a file of any dialect, as people type and save it, to a trace. */
#include "trace.h"

enum { MAX_LINE = 1024, HEADER_FIELDS = 4, MAX_WORDS = HEADER_FIELDS + 1 };

struct reader {
    FILE *file;
    const char *path;
    uint32_t line;
    char text[MAX_LINE + 1];
    const char *words[MAX_WORDS];
    size_t word_count; /* 0 at the end of the file */
    bool has_last_size;
    uint64_t last_size;
};

struct header {
    enum dialect dialect;
    enum weight weight;
    uint64_t ids, ops;
    uint32_t ids_line, ops_line;
};

KIT_PRINTF(3)
_Noreturn static void refuse(const struct reader *reader, uint32_t line, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%" PRIu32 ": ", reader->path, line);
    text_put_lines(stderr, "", cause);
    exit(STATUS_BAD_INPUT);
}

/* ---- Lines and words ---- */

/* The next byte, with CRLF and a lone CR both read as LF. */
static int next_byte(const struct reader *reader)
{
    const int byte = getc_unlocked(reader->file);
    if (byte == '\r') {
        const int following = getc_unlocked(reader->file);
        if (following != '\n')
            ungetc(following, reader->file);
        return '\n';
    }
    if (byte == '\0')
        refuse(reader, reader->line,
               "a NUL byte: this is a binary or UTF-16 file; save the trace as UTF-8 or ASCII");
    if (byte == EOF && ferror(reader->file))
        kit_fatal("%s: cannot read the trace: %s", reader->path, strerror(errno));
    return byte;
}

/* Reads a line without its comment. Returns false at the end of the file. */
static bool read_line(struct reader *reader)
{
    size_t length = 0;
    bool in_comment = false;
    if (++reader->line == UINT32_MAX)
        refuse(reader, reader->line, "too many lines");
    int byte = next_byte(reader);
    if (byte == EOF)
        return false;
    for (; byte != '\n' && byte != EOF; byte = next_byte(reader)) {
        in_comment = in_comment || byte == '#';
        if (in_comment)
            continue;
        if (length == MAX_LINE)
            refuse(reader, reader->line, "the line is longer than %d characters", MAX_LINE);
        reader->text[length++] = (char)byte;
    }
    reader->text[length] = '\0';
    return true;
}

/* How many bytes of invisible text start here: a blank, a byte order mark or a no-break space. */
static size_t blank_length(const char *at)
{
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
        return 1;
    if ((unsigned char)*at < 0x80)
        return 0;
    return strncmp(at, "\xef\xbb\xbf", 3) == 0 ? 3 : strncmp(at, "\xc2\xa0", 2) == 0 ? 2 : 0;
}

static void split_words(struct reader *reader)
{
    bool in_word = false;
    for (char *at = reader->text; *at;) {
        const size_t blank = blank_length(at);
        if (blank)
            *at = '\0';
        else if (!in_word && reader->word_count < MAX_WORDS)
            reader->words[reader->word_count++] = at;
        in_word = !blank;
        at += blank ? blank : 1;
    }
}

/* Moves to the next line that has any words. */
static void advance(struct reader *reader)
{
    reader->word_count = 0;
    while (reader->word_count == 0 && read_line(reader))
        split_words(reader);
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool looks_like_number(const char *word)
{
    return is_digit(word[word[0] == '-' || word[0] == '+']);
}

static uint64_t read_number(const struct reader *reader, const char *word, const char *what,
                            uint64_t limit)
{
    if (word[0] == '-' && looks_like_number(word))
        refuse(reader, reader->line, "%s is negative: %.40s", what, word);
    uint64_t value = 0;
    for (const char *at = word + (word[0] == '+' && word[1]); *at; at++) {
        if (!is_digit(*at))
            refuse(reader, reader->line, "%s is not a whole decimal number: '%.40s'", what, word);
        if (value > INT64_MAX / 10 || (value = value * 10 + (uint64_t)(*at - '0')) > limit)
            refuse(reader, reader->line, "%s is %.40s, above the limit of %s", what, word,
                   text_count(limit));
    }
    return value;
}

/* ---- The header ---- */

static struct header read_header(struct reader *reader)
{
    static const char *const names[] = {"the header's first number", "the header's id count",
                                        "the header's op count", "the header's fourth number"};
    static const uint64_t limits[] = {INT64_MAX, TRACE_MAX_ID + 1ULL, TRACE_MAX_OPS, INT64_MAX};
    uint64_t fields[HEADER_FIELDS];
    uint32_t lines[HEADER_FIELDS];
    size_t count = 0;
    for (; reader->word_count > 0 && looks_like_number(reader->words[0]); advance(reader)) {
        for (size_t i = 0; i < reader->word_count; i++, count++) {
            if (count == HEADER_FIELDS)
                refuse(reader, reader->line, "'%.40s' follows the header's four numbers",
                       reader->words[i]);
            fields[count] = read_number(reader, reader->words[i], names[count], limits[count]);
            lines[count] = reader->line;
        }
    }
    if (count == 0)
        return (struct header){.dialect = DIALECT_HEADERLESS, .weight = WEIGHT_BOTH};
    if (count < HEADER_FIELDS)
        refuse(reader, lines[count - 1], "the header has %zu of its four numbers", count);

    struct header header = {DIALECT_CLASSIC, WEIGHT_BOTH, fields[1], fields[2], lines[1], lines[2]};
    if (fields[0] <= WEIGHT_SPEED) {
        header.dialect = fields[3] > 1 ? DIALECT_2016 : DIALECT_2013;
        header.weight = (enum weight)fields[0];
    }
    return header;
}

/* A count that is too large means a file cut short. One that is too small does no harm. */
static void check_counts(const struct reader *reader, const struct header *header,
                         const struct trace *trace)
{
    if (trace->count < header->ops)
        refuse(reader, header->ops_line,
               "the header declares %" PRIu64 " ops, but the file has %zu; is it cut short?",
               header->ops, trace->count);
    if (trace->count == 0)
        refuse(reader, 1, "the trace has no ops");
    if (header->dialect == DIALECT_HEADERLESS)
        return;
    int64_t top_id = -1;
    for (size_t i = 0; i < trace->count; i++)
        top_id = trace->origins[i].id > top_id ? trace->origins[i].id : top_id;
    if (trace->count > header->ops)
        fprintf(stderr,
                "%s:%" PRIu32 ": warning: the header declares %" PRIu64 " ops; replaying all %zu\n",
                reader->path, header->ops_line, header->ops, trace->count);
    else if (top_id >= (int64_t)header->ids)
        fprintf(stderr,
                "%s:%" PRIu32 ": warning: the header declares %" PRIu64 " ids, but id %" PRId64
                " is used\n",
                reader->path, header->ids_line, header->ids, top_id);
}

/* ---- Ops ---- */

static enum op_kind read_kind(const struct reader *reader)
{
    const char *const word = reader->words[0];
    const int letter = word[1] == '\0' ? word[0] | 0x20 : 0;
    if (letter != 'a' && letter != 'r' && letter != 'f')
        refuse(reader, reader->line, "unknown op '%.40s'; ops are a ID SIZE, r ID SIZE and f ID",
               word);
    return letter == 'a' ? OP_ALLOC : letter == 'r' ? OP_REALLOC : OP_FREE;
}

static uint64_t read_size(struct reader *reader, bool may_repeat)
{
    if (reader->word_count > 2) {
        reader->last_size = read_number(reader, reader->words[2], "the size", TRACE_MAX_SIZE);
        reader->has_last_size = true;
    } else if (!may_repeat || !reader->has_last_size) {
        refuse(reader, reader->line, "the size is missing after '%s %.40s'", reader->words[0],
               reader->words[1]);
    }
    return reader->last_size;
}

static struct request read_request(struct reader *reader, enum dialect dialect)
{
    struct request request = {.kind = read_kind(reader), .id = -1, .line = reader->line};
    const size_t most_words = request.kind == OP_FREE ? 2 : 3;
    if (reader->word_count < 2)
        refuse(reader, reader->line, "the id is missing after '%s'", reader->words[0]);
    if (reader->word_count > most_words)
        refuse(reader, reader->line, "unexpected '%.40s' after the op; a comment starts with #",
               reader->words[most_words]);
    if (request.kind != OP_FREE || strcmp(reader->words[1], "-1") != 0)
        request.id = (int32_t)read_number(reader, reader->words[1], "the id", TRACE_MAX_ID);
    if (request.kind != OP_FREE)
        request.size = read_size(reader, dialect == DIALECT_2013 && request.kind == OP_ALLOC);
    return request;
}

_Noreturn static void refuse_id(const struct reader *reader, const struct trace *so_far,
                                struct request request)
{
    size_t last = so_far->count;
    while (last > 0 && so_far->origins[last - 1].id != request.id)
        last--;
    if (last == 0)
        refuse(reader, request.line, "id %" PRId32 " is freed but was never allocated", request.id);
    refuse(reader, request.line, "id %" PRId32 " is %s line %" PRIu32, request.id,
           request.kind == OP_FREE ? "freed twice; it was already freed on"
                                   : "allocated again while it is still live from",
           so_far->origins[last - 1].line);
}

static void read_ops(struct reader *reader, const struct header *header,
                     struct trace_builder *builder)
{
    while (reader->word_count > 0) {
        const struct request request = read_request(reader, header->dialect);
        advance(reader);
        /* Official traces of 2010-15 end with one op past their count, which is not replayed. */
        if (header->dialect == DIALECT_2013 && builder->trace.count == header->ops &&
            header->ops > 0 && reader->word_count == 0)
            return;
        if (builder->trace.count == TRACE_MAX_OPS)
            refuse(reader, request.line, "more ops than the limit of %s",
                   text_count(TRACE_MAX_OPS));
        if (!trace_add(builder, request))
            refuse_id(reader, &builder->trace, request);
    }
}

struct trace trace_read(const char *path)
{
    struct reader reader = {.file = fopen(path, "r"), .path = path};
    if (!reader.file)
        kit_fatal("%s: cannot open the trace: %s", path, strerror(errno));
    output_protect(path);
    advance(&reader);
    const struct header header = read_header(&reader);
    struct trace_builder builder = trace_begin(path, header.dialect);
    builder.trace.weight = header.weight;
    read_ops(&reader, &header, &builder);
    fclose(reader.file);
    check_counts(&reader, &header, &builder.trace);
    return trace_finish(&builder);
}
