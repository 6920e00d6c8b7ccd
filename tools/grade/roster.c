/* ROSTER=: a course system's CSV export, and the same bytes with one column filled in. */
#include "grade.h"

enum { NOBODY = 0, SEVERAL = -1 }; /* Any other owner of a line is a row's number, from 1. */

static struct line {
    const char **starts; /* of its cells in the export */
    struct words cells;  /* without quotes or spare spaces */
    size_t filled;
    int owner, claimant; /* by the best column of ids so far, and by the one being tried */
} header, points, *lines;
static size_t line_count, width, id_column, grade_column;
static const char *path, *export;
static char separator;
static bool has_decimal_comma;

static const char *end_of_cell(const char *at)
{
    at += strspn(at, " ");
    while (*at == '"' && strchr(at + 1, '"')) /* A doubled quote closes and opens again. */
        at = strchr(at + 1, '"') + 1;
    return at + strcspn(at, (char[]){separator, '\r', '\n', '\0'});
}

/* Where another mark separates the cells, names and numbers may still have as many commas. */
static void read_lines(void)
{
    size_t seen[UCHAR_MAX + 1] = {0};
    for (const char *at = export; *at; at++)
        seen[(unsigned char)*at]++;
    const unsigned char other = seen['\t'] > seen[';'] ? '\t' : ';';
    separator = (char)(2 * seen[other] > seen[','] ? other : ',');
    has_decimal_comma = separator == ';'; /* unless a number shows otherwise */
    struct line line = {0};
    for (const char *at = export + strspn(export, "\xef\xbb\xbf"), *end = at; *end; at = end + 1) {
        end = end_of_cell(at);
        const struct words words = words_split(kit_format("%.*s", (int)(end - at), at), "\" \t");
        line.starts = kit_append(line.starts, line.cells.count, sizeof *line.starts);
        line.starts[line.cells.count] = at;
        words_add(&line.cells, words_join(words, " "));
        if (words.count == 1 && pattern_extract(words.list[0], "^[0-9]+[.,][0-9]{1,2}(000+)?$", ""))
            has_decimal_comma = strchr(words.list[0], ',');
        line.filled += words.count > 0;
        width = KIT_MAX(width, line.cells.count);
        if (*end != separator) {
            KIT_PUSH(lines, line_count, line);
            line = (struct line){0};
        }
    }
}

static const char *cell(const struct line *line, size_t column)
{
    return column < line->cells.count ? line->cells.list[column] : "";
}

/* Moodle's first column says "Participant 513", in the user's language. */
static const char *id_in(const struct line *line, size_t column)
{
    const char *const number = pattern_extract(cell(line, 0), "[^!-~]([0-9]+)$", "$1");
    return column == 0 && number ? number : cell(line, column);
}

/* Brightspace puts # before an id, and a spreadsheet drops leading zeros. */
static bool is_among(struct words ids, const char *id)
{
    for (size_t i = 0; id[0] && i < ids.count; i++)
        if (strcasecmp(id + strspn(id, "#0"), ids.list[i] + strspn(ids.list[i], "#0")) == 0)
            return true;
    return false;
}

/* Lets each row claim the lines with its ids, or else its aliases. Returns how many came first. */
static size_t claim_lines(size_t column, const struct gradebook *book)
{
    struct words ids = {0};
    size_t matches = 0;
    for (size_t i = 0; i < line_count; i++) {
        words_add(&ids, id_in(&lines[i], column));
        lines[i].claimant = NOBODY;
    }
    for (size_t row = 0; row < book->count; row++) {
        const struct words own = words_split(book->rows[row]->id, "|");
        const bool has_id = own.count > 0 && is_among(ids, own.list[0]);
        bool is_first = false;
        for (size_t i = 0; i < ids.count; i++)
            if (is_among(own, ids.list[i]) ||
                (!has_id && is_among(book->rows[row]->aliases, ids.list[i]))) {
                is_first |= lines[i].claimant == NOBODY;
                lines[i].claimant = lines[i].claimant == NOBODY ? (int)row + 1 : SEVERAL;
            }
        matches += is_first;
    }
    return matches;
}

/* It is the column that finds the most submissions. */
static void find_id_column(const struct gradebook *book)
{
    size_t most = 0, rival = 0;
    for (size_t column = 0; column < width; column++) {
        const size_t matches = claim_lines(column, book);
        id_column = matches > most ? column : id_column;
        for (struct line *line = lines; matches >= most && line < lines + line_count; line++)
            if (matches > most)
                line->owner = line->claimant;
            else if (line->owner && line->claimant && line->owner != line->claimant)
                rival = column;
        most = KIT_MAX(most, matches);
    }
    if (2 * most < book->count)
        kit_fatal("%s: no column has the ids of half the class, such as '%s'. Give the whole "
                  "class's export from the download's own system, saved as CSV UTF-8.",
                  path, book->rows[0]->id);
    if (rival > id_column)
        kit_fatal("%s: columns %zu and %zu both have ids, and disagree. Empty one.", path,
                  id_column + 1, rival + 1);
}

/* The header is the fullest line above the first match, unless that too is a student's. */
static void keep_students(void)
{
    size_t first = 0, top = 0, kept = 0;
    for (; lines[first].owner == NOBODY; first++)
        if (lines[first].filled > (top ? lines[top - 1].filled : 0) &&
            !pattern_extract(cell(&lines[first], id_column), "^[0-9]|@", ""))
            top = first + 1;
    header = top ? lines[top - 1] : header;
    width = lines[top ? top - 1 : first].cells.count;
    for (const struct line *line = lines + top; line < lines + line_count; line++) {
        const bool has_id = cell(line, id_column)[0] && !strstr(cell(line, id_column), "Possible");
        if (!has_id && !kept && pattern_extract(words_join(line->cells, ""), "[0-9]|Possible", ""))
            points = *line; /* as Canvas's Points Possible */
        if (has_id && line->cells.count != width)
            kit_fatal("%s: the line of '%s' does not have %zu cells.", path, cell(line, 0), width);
        if (has_id)
            lines[kept++] = *line;
    }
    line_count = kept;
}

static bool is_uniform(size_t column, const char *text)
{
    for (size_t i = 0; i < line_count; i++)
        if (strcmp(cell(&lines[i], column), text) != 0)
            return false;
    return true;
}

/*
 * Canvas has them in a line, Moodle in the next column, and others in the title. NAN if there are
 * none, and 0 if they are not a plain number: 1,000 could be one or a thousand.
 */
static double full_marks(size_t column)
{
    const char *text = pattern_extract(cell(&header, column), "(P[a-z]+s: ?|\\[)([0-9.,]+)", "$2");
    const char *const next = cell(lines, column + 1);
    const bool is_moodle = id_in(lines, 0) != cell(lines, 0);
    if (points.filled)
        text = cell(&points, column);
    else if (isdigit((unsigned char)next[0]) && is_uniform(column + 1, next) &&
             (is_moodle || strcasestr(cell(&header, column + 1), "max")))
        text = next;
    const char *const number =
        text ? pattern_extract(text, "^([0-9]+)([.,]([0-9]?[0-9]|[0-9]{4,}))?$", "$1.$3") : "nan";
    return number ? strtod(number, NULL) : 0;
}

/* Unnamed, it must be empty, and the only column that has full marks or else the only empty one. */
static void find_grade_column(const char *name)
{
    const char *choices = "";
    size_t with_marks = 0, found = 0;
    for (size_t i = 0; i < width; i++)
        with_marks += full_marks(i) > 0;
    for (size_t i = 0; i < width; i++) {
        const char *const title = cell(&header, i), *const number = kit_format("%zu", i + 1);
        const char *const bare = pattern_extract(title, "^(.+) (\\([0-9]+\\)|[[<].*)$", "$1");
        if (i == id_column || full_marks(i) == 0 || (with_marks && isnan(full_marks(i))))
            continue;
        choices = kit_format("%s\n  %s  %s", choices, number, title);
        if (name ? is_among(WORDS(title, number, bare), name)
                 : with_marks < 2 && is_uniform(i, "")) {
            grade_column = i;
            found++;
        }
    }
    if (found != 1)
        kit_fatal("%s: the grade's column is not clear. Give COLUMN= a title or a number. Any full "
                  "marks must be a plain number, so these will do:%s",
                  path, choices[0] ? choices : " none");
}

void roster_match(const struct arguments *arguments, struct gradebook *book)
{
    path = arguments->roster;
    export = download_read(&(struct item){path, .shown = path});
    read_lines();
    find_id_column(book);
    keep_students();
    find_grade_column(arguments->column);
    const double marks = full_marks(grade_column);
    const char *const scale = marks > 0 ? kit_format("scaled to %g points", marks) : "as they are";
    printf("Roster: column %zu '%s' gets the scores, %s\n", grade_column + 1,
           cell(&header, grade_column), scale);
    for (size_t row = 0; row < book->count; row++) {
        struct words ids = {0};
        for (size_t i = 0; i < line_count; i++)
            words_add(&ids, lines[i].owner == (int)row + 1 ? id_in(&lines[i], id_column) : NULL);
        if (ids.count != 1)
            printf("Roster: %s %s\n", book->rows[row]->name,
                   ids.count ? "counts for several students"
                             : "matches nobody, or shares an id, so it is not uploaded");
        if (ids.count > 0) /* A later ONLY= has no aliases for this row. */
            book->rows[row]->id = words_join(ids, "|");
    }
    for (const struct line *line = lines; line < lines + line_count; line++)
        if (line->owner == NOBODY) {
            struct row *const row = gradebook_new_row(id_in(line, id_column));
            row->submitters = cell(line, id_column == 0); /* The name is first, or else next. */
            KIT_PUSH(book->rows, book->count, row);
        }
}

void roster_put_upload(FILE *out, const struct gradebook *book)
{
    const double marks = full_marks(grade_column);
    const char *copied = export;
    for (const struct line *line = lines; line < lines + line_count; line++) {
        const struct row *const row = line->owner > 0 ? book->rows[line->owner - 1] : NULL;
        if (!row || isnan(row->score))
            continue;
        const double grade = marks > 0 ? row->score / row->out_of * marks : row->score;
        char *const number = kit_format("%g", rint(100 * grade) / 100);
        if (has_decimal_comma && strchr(number, '.'))
            *strchr(number, '.') = ',';
        const char *const start = line->starts[grade_column];
        const char *const quote = *start == '"' || strchr(number, separator) ? "\"" : "";
        fprintf(out, "%.*s%s%s%s", (int)(start - copied), copied, quote, number, quote);
        copied = end_of_cell(start);
    }
    fputs(copied, out);
}
