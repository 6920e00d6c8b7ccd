#include "gradebook.h"

#include <math.h>
#include <stdlib.h>

#include "driver/support/files.h"
#include "driver/support/json.h"
#include "driver/support/json_read.h"
#include "driver/support/kit.h"
#include "driver/support/text.h"

/* Every gradebook has these columns. */
#define FIRST_COLUMNS                                                                              \
    "name,verdict,perfidx,util,kops,correct,traces,edition,bits,first_error,trace_checksum,file"

static const struct {
    const char *key;
    bool is_number;
} columns[COLUMN_COUNT] = {
    {"name", false},    {"verdict", false},     {"perfidx", true},         {"util", true},
    {"kops", true},     {"correct", true},      {"traces", true},          {"edition", false},
    {"bits", true},     {"first_error", false}, {"trace_checksum", false}, {"file", false},
    {"failure", false}, {"hint", false},        {"warnings", false},       {"rules", false},
    {"penalty", true},  {"skipped", false},     {"attempt", false},        {"submitters", false},
    {"remark", false},  {"formula", false},     {"notes", false},
};

struct row gradebook_blank_row(void)
{
    struct row row;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        row.text[column] = "";
        row.number[column] = NAN;
    }
    return row;
}

bool gradebook_passes(const struct row *row)
{
    return strcmp(row->text[COLUMN_VERDICT], "pass") == 0;
}

size_t gradebook_count_passes(const struct gradebook *book)
{
    size_t passes = 0;
    for (size_t i = 0; i < book->count; i++)
        passes += gradebook_passes(&book->rows[i]);
    return passes;
}

void gradebook_add(struct gradebook *book, const struct row *row)
{
    book->rows = kit_append(book->rows, book->count, sizeof *book->rows);
    book->rows[book->count++] = *row;
}

/* ---- Reading ---- */

static bool is_column(const char *key)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (strcmp(key, columns[column].key) == 0)
            return true;
    return false;
}

/* A row with a key of someone else's is not ours to rewrite, since the key would be lost. */
static bool is_row(const struct json_value *object)
{
    for (enum column column = 0; column <= COLUMN_FILE; column++)
        if (!json_member(object, columns[column].key))
            return false;
    for (const struct json_value *member = object->first; member; member = member->next)
        if (!is_column(member->key))
            return false;
    return true;
}

static const struct json_value *read_rows(const char *path)
{
    char *const text = files_read_all(fopen(path, "r"));
    const struct json_value *const array = json_parse(text);
    free(text);
    const struct json_value *const first = array && array->type == JSON_ARRAY ? array->first : NULL;
    for (const struct json_value *object = first; object; object = object->next)
        if (!is_row(object))
            return NULL;
    return first;
}

static bool is_json_gradebook(const char *path, const struct output_kind *kind)
{
    (void)kind;
    return read_rows(path) != NULL;
}

const struct output_kind gradebook_json_kind = {"gradebook", is_json_gradebook, {NULL}};
const struct output_kind gradebook_csv_kind = {
    "gradebook", NULL, {FIRST_COLUMNS "\n*", FIRST_COLUMNS ",failure,*,formula,notes\n*"}};

struct gradebook gradebook_load(const char *json_path)
{
    struct gradebook book = {0};
    for (const struct json_value *object = read_rows(json_path); object; object = object->next) {
        struct row row;
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            row.text[column] = json_string_in(object, columns[column].key);
            row.number[column] = json_number_in(object, columns[column].key);
        }
        gradebook_add(&book, &row);
    }
    if (book.count == 0)
        kit_fatal("%s: ONLY= keeps the other rows from this file, and cannot read it", json_path);
    return book;
}

/* ---- Writing ---- */

void gradebook_put_csv(FILE *out, const struct gradebook *book)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        fprintf(out, "%s%c", columns[column].key, column + 1 < COLUMN_COUNT ? ',' : '\n');
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            if (!columns[column].is_number)
                text_put_csv(out, row->text[column]);
            else if (!isnan(row->number[column]))
                fprintf(out, "%.9g", row->number[column]);
            fputc(column + 1 < COLUMN_COUNT ? ',' : '\n', out);
        }
    }
}

void gradebook_put_json(FILE *out, const struct gradebook *book)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '[');
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        json_open(&json, NULL, '{');
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            if (columns[column].is_number)
                json_number(&json, columns[column].key, row->number[column]);
            else
                json_string(&json, columns[column].key, row->text[column]);
        }
        json_close(&json, '}');
    }
    json_close(&json, ']');
}
