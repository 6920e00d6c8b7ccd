/* A class's grades, as grades.json and grades.csv hold them. */
#include "grade.h"

#define TEXT(field) #field, offsetof(struct row, field), JSON_STRING
#define NUMBER(field) #field, offsetof(struct row, field), JSON_NUMBER
#define CELL(type, row, column) (*(type *)((uintptr_t)(row) + (column)->offset))

/* Scripts rely on this order, so a new column goes at the end. */
static const struct field {
    const char *key;
    size_t offset;
    unsigned type;
} columns[] = {{TEXT(name)},      {TEXT(verdict)},     {NUMBER(perfidx)},      {NUMBER(util)},
               {NUMBER(kops)},    {NUMBER(correct)},   {NUMBER(traces)},       {TEXT(edition)},
               {NUMBER(bits)},    {TEXT(first_error)}, {TEXT(trace_checksum)}, {TEXT(file)},
               {TEXT(failure)},   {TEXT(hint)},        {TEXT(warnings)},       {TEXT(rules)},
               {NUMBER(penalty)}, {TEXT(skipped)},     {TEXT(attempt)},        {TEXT(submitters)},
               {TEXT(remark)},    {TEXT(formula)},     {TEXT(notes)},          {NUMBER(score)},
               {NUMBER(out_of)},  {TEXT(id)}},
  *const columns_end = columns + KIT_COUNT(columns);

void gradebook_read_row(struct row *row, const struct json_value *object)
{
    for (const struct field *column = columns; column < columns_end; column++)
        if (column->type == JSON_NUMBER)
            CELL(double, row, column) = json_number_in(object, column->key);
        else if (json_member(object, column->key) || !CELL(const char *, row, column))
            CELL(const char *, row, column) = json_string_in(object, column->key);
}

struct row *gradebook_new_row(const char *name)
{
    struct row *const row = kit_alloc(1, sizeof *row);
    gradebook_read_row(row, NULL);
    row->name = row->id = name;
    row->verdict = row->failure = "missing";
    row->first_error = "nothing was handed in";
    row->perfidx = row->correct = 0;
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
        KIT_PUSH(book.rows, book.count, kit_alloc(1, sizeof(struct row)));
        gradebook_read_row(book.rows[book.count - 1], one);
    }
    if (!is_gradebook)
        kit_fatal("%s: ONLY= keeps the other rows from this file, and cannot read it", json_path);
    return book;
}

void gradebook_put_csv(FILE *out, const struct gradebook *book)
{
    for (const struct field *column = columns; column < columns_end; column++)
        fprintf(out, "%s%c", column->key, column + 1 < columns_end ? ',' : '\n');
    for (struct row **row = book->rows; row < book->rows + book->count; row++) {
        for (const struct field *column = columns; column < columns_end; column++) {
            if (column->type == JSON_STRING)
                text_put_csv(out, CELL(const char *, *row, column));
            else if (!isnan(CELL(double, *row, column)))
                fprintf(out, "%.9g", CELL(double, *row, column));
            fputc(column + 1 < columns_end ? ',' : '\n', out);
        }
    }
}

void gradebook_put_json(FILE *out, const struct gradebook *book)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '[');
    for (struct row **row = book->rows; row < book->rows + book->count; row++) {
        json_open(&json, NULL, '{');
        for (const struct field *column = columns; column < columns_end; column++)
            if (column->type == JSON_NUMBER)
                json_number(&json, column->key, CELL(double, *row, column));
            else
                json_string(&json, column->key, CELL(const char *, *row, column));
        json_close(&json, '}');
    }
    json_close(&json, ']');
}
