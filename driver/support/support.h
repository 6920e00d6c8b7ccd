/*
 * What every program of the kit stands on: libc, memory, text, files, child processes and the
 * output formats. The programs are short-lived, so they free only what grows with their input.
 */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* ---- kit.c ---- */

#define KIT_VERSION "1.2"
#define KIT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KIT_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define KIT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KIT_MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIT_ORDER(a, b) (((a) > (b)) - ((a) < (b))) /* for qsort */

enum { STATUS_ALLOCATOR_FAILED = 1, STATUS_BAD_INPUT = 2, STATUS_NOT_FOUND = 127 };

/* Prints one line on stderr and exits with STATUS_BAD_INPUT. */
KIT_PRINTF(1) _Noreturn void kit_fatal(const char *format, ...);

/* Exits with a message if anything written to stdout was lost. */
void kit_flush_stdout(void);

/* These exit when memory runs out. kit_alloc and kit_alloc_shared return zeros. */
void *kit_alloc(size_t count, size_t size);
void *kit_resize(void *array, size_t count, size_t size);
KIT_PRINTF(1) char *kit_format(const char *format, ...);

/* Makes room for element number `count` in an array that has only ever grown through this call. */
void *kit_append(void *array, size_t count, size_t size);
#define KIT_PUSH(array, count, ...)                                                                \
    ((array) = kit_append(array, count, sizeof(__typeof__(*(array)))),                             \
     (array)[(count)++] = __VA_ARGS__)

/* Memory that a forked child shares with its parent. */
void *kit_alloc_shared(size_t size);
void kit_free_shared(void *memory, size_t size);

/* How many of the first `length` bytes equal `byte`, up to the first that does not. */
static inline size_t kit_count_leading(const void *bytes, size_t length, unsigned char byte)
{
    const unsigned char *const at = bytes;
    /* Bytes that each equal their neighbour are all the same, and memcmp is quick to see that. */
    if (length == 0 || (at[0] == byte && memcmp(at, at + 1, length - 1) == 0))
        return length;
    size_t count = 0;
    while (at[count] == byte)
        count++;
    return count;
}

/* Seconds on the monotonic clock, and of this thread's time on a processor. */
double kit_now(void);
double kit_cpu_now(void);

/* The next number of a seeded sequence (SplitMix64), the same on every machine. */
uint64_t kit_random(uint64_t *state);

/* Checksums: one more number, or some more bytes, mixed into `sum`. */
uint64_t kit_mix(uint64_t sum, uint64_t value);
uint64_t kit_hash(uint64_t sum, const void *bytes, size_t length);

/* ---- words.c ---- */

/* A list of strings, such as a command line. They are borrowed. Start with a zeroed one. */
struct words {
    const char **list; /* ends with NULL, unless there are none */
    size_t count;
};

struct words words_of(const char *const list[]);
void words_add_all(struct words *words, const char *const list[]); /* `list` may be NULL */
#define WORDS(...) words_of((const char *const[]){__VA_ARGS__, NULL})
#define words_add(words, ...) words_add_all(words, (const char *const[]){__VA_ARGS__, NULL})

struct words words_split(const char *text, const char *separators); /* with no empty ones */
char *words_join(struct words words, const char *separator);
char *words_for_shell(struct words words); /* as a command to paste */
bool words_have(struct words words, const char *word);

/* What follows NAME= in the last word that starts so, or NULL. */
const char *words_value(struct words words, const char *name);

/* ---- text.c ---- */

const char *text_count(uint64_t count);                     /* 1,234,567 */
const char *text_bytes(double bytes);                       /* 1.18 MiB */
const char *text_amount(uint64_t count, const char *noun);  /* 1 op; 1,200 ops */
const char *text_figure(const char *format, double figure); /* NAN gives a dash */

/* Reads a command-line value such as 4096, 64K, 20M or 1.5GiB, or exits naming `option`. */
uint64_t text_to_size(const char *option, const char *text, uint64_t least, uint64_t most);

/* Reads a command-line number, or exits naming `option`. */
double text_to_number(const char *option, const char *text, double least, double most);

/* A stream that text_close turns into a string. The last to be opened is the first to be closed. */
FILE *text_open(void);
char *text_close(FILE *stream);

bool text_ends_with(const char *text, const char *ending);

/* The length of the UTF-8 character at `text`, or 0 if the bytes there are not one. */
size_t text_character_length(const char *text);

/* Writes `text`, but gives `put` each byte that is ASCII or is no part of a character. */
void text_put_escaped(FILE *out, const char *text, void (*put)(FILE *out, int byte));

/* For the terminal: no control characters, and nothing that a grading script takes for a score. */
void text_put_plain(FILE *out, const char *text);

/* The same, for text that has line breaks of its own. Each line starts with `indent`. */
void text_put_lines(FILE *out, const char *indent, const char *text);

void text_put_shell(FILE *out, const char *text); /* one word of a command */
void text_put_csv(FILE *out, const char *text);   /* a field that no spreadsheet will evaluate */

/* ---- files.c ---- */

char *files_join(const char *folder, const char *name); /* An absolute `name` stands alone. */
const char *files_name(const char *path);               /* its last part */
char *files_folder(const char *path);                   /* the rest, or "." */
bool files_exists_in(const char *folder, const char *name);
bool files_same(const char *one, const char *other);
char *files_read(const char *path); /* "" if it cannot be read */

/* The names in a folder, in order, without . and .. Returns false if it cannot be read. */
bool files_list(const char *folder, struct words *names);

/* These exit with a message if they cannot write. */
void files_make_folder(const char *path); /* and those above it */
void files_copy(const char *from, const char *to);
void files_link(const char *target, const char *place); /* unless something is there */

bool files_write(const char *path, const char *text); /* for our own scratch and cache only */

/* The user's folder for what can be made again. It may not be writable. */
const char *files_cache(void);

/* The path of `relative`, taken from the folder that this program is in. */
char *files_beside_program(const char *relative);

/*
 * The folder with the kit's Makefile, driver/ and traces/, or NULL: the one that this program is in
 * or was installed with, or else the one that files_suggest_kit named.
 */
const char *files_kit(void);
void files_suggest_kit(const char *folder);
bool files_is_kit(const char *folder);

/* The path of one of the kit's files. Exits with a message if there is no kit. */
char *files_in_kit(const char *name);

/* ---- idmap.c ---- */

/* Start with a zeroed one. */
struct idmap {
    struct idmap_entry *entries;
    size_t count;
    unsigned bits; /* there are 2^bits entries */
};

/* The value of `key`, which starts as 0. The pointer is good until the next call. */
uint32_t *idmap_at(struct idmap *map, uint64_t key);
void idmap_free(struct idmap *map);

/* ---- cleanup.c ---- */

/* Forks. If we stop first, the child is sent `stop_signal`. Exits if there can be no child. */
pid_t cleanup_fork(int stop_signal);

/* Waits for such a child, and returns its status as waitpid gives it. */
int cleanup_wait(pid_t child);

/* Has this file or folder removed when we end, if it is still there. */
void cleanup_remove_later(const char *path);

/* A path that no other call has returned, in a private folder that lasts until we end. */
char *cleanup_scratch_path(const char *name);

/* ---- child.c ---- */

struct child {
    struct words command;                         /* run without a shell */
    const char *program;                          /* if it is not the command's first word */
    const char *folder;                           /* to run in, or NULL */
    void (*work)(void *);                         /* a function to call in place of a command */
    bool (*is_overdue)(pid_t pid, void *context); /* asked every 10 ms, if it is given */
    void *context;                                /* for those two */
    double most_seconds;  /* by the clock, after which it is stopped; 0 for no limit */
    const char *activity; /* said on stderr if it takes over a second, or NULL */
    bool drops_errors;    /* If not, its stderr is among its output. */

    char *output;           /* Of a flood, only the start and the end are kept. */
    uint64_t output_length; /* of the whole flood */
    int signal;             /* that killed it, or 0 */
    int status;             /* its exit status, or 128 plus the signal that killed it */
    bool timed_out;
};

/* Runs it to its end, and returns it with its answer filled in. */
struct child child_run(struct child child);

/* Runs them side by side, one for each core, and counts them off after any `label`. */
void child_run_all(struct child children[], size_t count, const char *label);

/* ---- output.c ---- */

/* A `kind` is a name such as "HTML report". */
struct output {
    FILE *stream;
    const char *path, *kind;
    char *draft; /* where the text goes until it is whole; NULL for a device or a pipe */
};

void output_protect(const char *path); /* says that the run reads this file */
void output_force(void);               /* --force */

/* These exit with a message if the file cannot or must not be written. Claim before long work. */
void output_claim(const char *path, const char *kind);
struct output output_open(const char *path, const char *kind);
void output_commit(struct output *output);

/* The two halves of the rule, for a file or a folder that another program writes. */
void output_require_replaceable(const char *path, const char *kind);
void output_seal(const char *path, const char *kind);

/* Whether the kit wrote this, as that kind, and nobody has changed it since. */
bool output_is_untouched(const char *path, const char *kind);
uint64_t output_checksum(const char *path);

/* ---- table.c ---- */

struct table {
    const char *corner; /* the heading of the rows' names */
    struct table_column *columns;
    size_t column_count, row_count;
    size_t next_column;
    const char *next_section;
};

/* Every row must have the same cells. They are borrowed. */
void table_start_row(struct table *table, const char *name);
void table_section(struct table *table, const char *title); /* stands over the cells that follow */
void table_add(struct table *table, const char *heading, const char *cell);
void table_print(const struct table *table);

/* ---- json.c ---- */

/* Inside an array, or for the outermost object, pass NULL as the key. */
struct json {
    FILE *out;
    int depth;
    bool needs_comma;
};

void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_string(struct json *json, const char *key, const char *value); /* NULL gives null */
void json_number(struct json *json, const char *key, double value);      /* and so does NAN */
void json_bool(struct json *json, const char *key, bool value);
void json_strings(struct json *json, const char *key, struct words values);

/* ---- json_read.c ---- */

struct json_value {
    enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } type;
    char *key; /* inside an object */
    double number;
    char *string;
    struct json_value *first, *next; /* its first member, and its next sibling */
};

/* Returns NULL unless all of `text` is one JSON value. The rest take NULL for a missing value. */
const struct json_value *json_parse(const char *text);
const struct json_value *json_member(const struct json_value *object, const char *key);

/* A member's value, or else NULL, NAN or "". A bool is the number 0 or 1. */
const struct json_value *json_first_in(const struct json_value *object, const char *key);
double json_number_in(const struct json_value *object, const char *key);
const char *json_string_in(const struct json_value *object, const char *key);

/* ---- html.c ---- */

/* Starts a page that needs no network and no script, with `style` added to the common one. */
void html_open(FILE *out, const char *title, const char *style);

/* Writes `text`, made safe for HTML or SVG, between two pieces of markup. */
void html_put(FILE *out, const char *before, const char *text, const char *after);

/* ---- svg.c ---- */

/* Colours that readers with any common colour blindness can tell apart (Okabe and Ito). */
#define SVG_BLUE "#0072b2"
#define SVG_SKY "#56b4e9"
#define SVG_ORANGE "#e69f00"
#define SVG_RED "#d55e00"
#define SVG_GREY "#999999"
#define SVG_INK "#222222"

struct axis {
    const char *label;
    double least, most;
    enum { AXIS_COUNT, AXIS_BYTES, AXIS_PERCENT, AXIS_LOG_BYTES, AXIS_LOG_TIMES, AXIS_BARE } scale;
};

struct box {
    double x, y, width, height;
};

struct plot {
    FILE *out;
    const char *title;
    struct box area; /* in pixels, inside the axes */
    struct axis x, y;
};

/* The area that leaves room for a title and axes within `whole`. */
struct box svg_area_in(struct box whole);

void svg_open(FILE *out, double width, double height);
void svg_close(FILE *out);
void svg_axes(const struct plot *plot);

/* Opens a picture that is one plot, and draws its axes. */
struct plot svg_open_plot(FILE *out, const char *title, struct box whole, struct axis x,
                          struct axis y);

/* The value at a tick, counting from 0. There is none past `most`, and none on an AXIS_BARE. */
double svg_tick(const struct axis *axis, int number);

/* From data to pixels. */
double svg_x(const struct plot *plot, double value);
double svg_y(const struct plot *plot, double value);

/* Text is escaped. A `hint`, unless NULL, shows on hovering. A NULL `fill` shows only then. */
void svg_text(FILE *out, double x, double y, const char *anchor, const char *text);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *colour);
void svg_box(FILE *out, struct box box, const char *fill, const char *hint);
void svg_title(FILE *out, double x, double y, const char *text);
void svg_dot(FILE *out, double x, double y, const char *fill, const char *hint);

/* A bar of a histogram, in the data's units. One with no height is left out. */
void svg_bar(const struct plot *plot, struct box bar, const char *fill, const char *hint);

/* One entry of a legend. Returns the x at which the next can start. */
double svg_key(FILE *out, double x, double y, const char *fill, const char *label);

/* About how many pixels wide `text` is. */
double svg_text_width(const char *text);

/* ---- system_linux.c and system_darwin.c: all that differs between systems ---- */

char *system_program_path(void);

/* The processor's model as throughputs.txt spells it, with no spaces, or "". */
char *system_processor(void);

struct process_state {
    double cpu_seconds;
    bool is_asleep; /* by its own choice, and not for want of a processor or a page */
};

struct process_state system_process_state(pid_t child);

/* The registers at a signal. `link` is 0 where a call leaves its return address on the stack. */
struct registers {
    uintptr_t pc, stack, frame, link;
};

struct registers system_registers(const void *signal_context);

/* The code of a program, or of a module that it has loaded. */
struct code {
    const char *start, *end;
    const char *path; /* NULL for this program */
};

/* The linker defines these anew for the program and for each module. */
#ifdef __APPLE__
extern const char system_code_start[] __asm__("segment$start$__TEXT");
extern const char system_code_end[] __asm__("segment$end$__TEXT");
#else
extern const char system_code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char system_code_end[] __asm__("__etext") __attribute__((visibility("hidden")));
#endif

static inline bool system_code_has(struct code code, uintptr_t address)
{
    return address >= (uintptr_t)code.start && address < (uintptr_t)code.end;
}

struct source_place {
    size_t address_number;
    const char *function, *file;
    long line;
};

/*
 * The source of those addresses that are in `code`. Inlined code has several places, innermost
 * first. Returns NULL without the tool that system_symbolizer names.
 */
struct source_place *system_find_source(struct code code, const uintptr_t addresses[], size_t count,
                                        size_t *found);
extern const char system_symbolizer[];

/*
 * The start of a command for the debugger, up to the program's name. It runs to replay_pause, then
 * to `function`, and watches the byte at `watched` unless that is 0.
 */
void system_put_debugger(FILE *out, const char *function, uintptr_t watched);
extern const char system_debugger[];

#endif
