/* A class's grades, as grades.json and grades.csv hold them. */
#include "grade.h"

#define TEXT(field)                                                                                \
    {                                                                                              \
#field, offsetof(struct row, field), JSON_STRING                                           \
    }
#define NUMBER(field)                                                                              \
    {                                                                                              \
#field, offsetof(struct row, field), JSON_NUMBER                                           \
    }
#define CELL(type, row, column) (*(type *)((uintptr_t)(row) + (column)->offset))

/* Scripts rely on this order, so a new column goes at the end. */
static const struct field {
    const char *key;
    size_t offset;
    unsigned type;
} columns[] = {TEXT(name),      TEXT(verdict),     NUMBER(perfidx),      NUMBER(util),
               NUMBER(kops),    NUMBER(correct),   NUMBER(traces),       TEXT(edition),
               NUMBER(bits),    TEXT(first_error), TEXT(trace_checksum), TEXT(file),
               TEXT(failure),   TEXT(hint),        TEXT(warnings),       TEXT(rules),
               NUMBER(penalty), TEXT(skipped),     TEXT(attempt),        TEXT(submitters),
               TEXT(remark),    TEXT(formula),     TEXT(notes)},
  *const columns_end = columns + KIT_COUNT(columns);

size_t gradebook_count_passes(const struct gradebook *book)
{
    size_t passes = 0;
    for (size_t i = 0; i < book->count; i++)
        passes += row_passes(&book->rows[i]);
    return passes;
}

struct row gradebook_read_row(const struct json_value *object)
{
    struct row row = {0};
    for (const struct field *column = columns; column < columns_end; column++)
        if (column->type == JSON_NUMBER)
            CELL(double, &row, column) = json_number_in(object, column->key);
        else
            CELL(const char *, &row, column) = json_string_in(object, column->key);
    return row;
}

static bool fits_a_column(const struct json_value *member)
{
    for (const struct field *column = columns; column < columns_end; column++)
        if (strcmp(member->key, column->key) == 0)
            return member->type == column->type || member->type == JSON_NULL;
    return false;
}

struct gradebook gradebook_load(const char *json_path)
{
    const struct json_value *const array = json_parse(files_read(json_path));
    struct gradebook book = {0};
    bool is_gradebook = array && array->type == JSON_ARRAY;
    for (const struct json_value *one = is_gradebook ? array->first : NULL; one; one = one->next) {
        is_gradebook &= json_member(one, "name") && json_member(one, "verdict");
        for (const struct json_value *cell = one->first; is_gradebook && cell; cell = cell->next)
            if (!fits_a_column(cell))
                kit_fatal("%s: ONLY= would lose its \"%s\", which no column can hold. Move that to "
                          "a file of your own.",
                          json_path, cell->key);
        KIT_PUSH(book.rows, book.count, gradebook_read_row(one));
    }
    if (!is_gradebook)
        kit_fatal("%s: ONLY= keeps the other rows from this file, and cannot read it", json_path);
    return book;
}

void gradebook_put_csv(FILE *out, const struct gradebook *book)
{
    for (const struct field *column = columns; column < columns_end; column++)
        fprintf(out, "%s%c", column->key, column + 1 < columns_end ? ',' : '\n');
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        for (const struct field *column = columns; column < columns_end; column++) {
            if (column->type == JSON_STRING)
                text_put_csv(out, CELL(const char *, row, column));
            else if (!isnan(CELL(double, row, column)))
                fprintf(out, "%.9g", CELL(double, row, column));
            fputc(column + 1 < columns_end ? ',' : '\n', out);
        }
    }
}

void gradebook_put_json(FILE *out, const struct gradebook *book)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '[');
    for (const struct row *row = book->rows; row < book->rows + book->count; row++) {
        json_open(&json, NULL, '{');
        for (const struct field *column = columns; column < columns_end; column++)
            if (column->type == JSON_NUMBER)
                json_number(&json, column->key, CELL(double, row, column));
            else
                json_string(&json, column->key, CELL(const char *, row, column));
        json_close(&json, '}');
    }
    json_close(&json, ']');
}
