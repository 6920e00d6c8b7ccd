#include "gradebook.h"

#include <math.h>

#include "driver/support/json.h"
#include "driver/support/kit.h"
#include "driver/support/output.h"
#include "driver/support/text.h"

static const char *const verdict_names[] = {"missing", "build-failed", "fail", "pass"};

/* One column of a row. It is a number if it has no text. */
struct field {
    const char *key, *text;
    double number;
};

struct fields {
    struct field list[12];
};

static struct fields fields_of(const struct gradebook *book, const struct grade *row)
{
    return (struct fields){{{"name", row->name, 0},
                            {"verdict", verdict_names[row->verdict], 0},
                            {"perfidx", NULL, row->index},
                            {"util", NULL, row->util},
                            {"kops", NULL, row->kops},
                            {"correct", NULL, row->correct},
                            {"traces", NULL, (double)book->trace_count},
                            {"edition", row->edition, 0},
                            {"bits", NULL, row->bits},
                            {"first_error", row->error, 0},
                            {"trace_checksum", book->checksum, 0},
                            {"file", row->file, 0}}};
}

static void put_csv_line(FILE *out, struct fields fields, bool is_heading)
{
    for (size_t i = 0; i < KIT_COUNT(fields.list); i++) {
        const struct field field = fields.list[i];
        if (is_heading)
            fputs(field.key, out);
        else if (field.text)
            text_put_csv(out, field.text);
        else if (!isnan(field.number))
            fprintf(out, "%.9g", field.number);
        fputc(i + 1 < KIT_COUNT(fields.list) ? ',' : '\n', out);
    }
}

static void put_json_object(struct json *json, struct fields fields)
{
    json_open(json, NULL, '{');
    for (size_t i = 0; i < KIT_COUNT(fields.list); i++) {
        if (fields.list[i].text)
            json_string(json, fields.list[i].key, fields.list[i].text);
        else
            json_number(json, fields.list[i].key, fields.list[i].number);
    }
    json_close(json, '}');
}

void gradebook_save(const struct gradebook *book, const char *csv_path, const char *json_path)
{
    struct output csv = output_open(csv_path), json_file = output_open(json_path);
    struct json json = {.out = json_file.stream};
    size_t passed = 0;
    put_csv_line(csv.stream, fields_of(book, book->rows), true);
    json_open(&json, NULL, '[');
    for (const struct grade *row = book->rows; row < book->rows + book->count; row++) {
        put_csv_line(csv.stream, fields_of(book, row), false);
        put_json_object(&json, fields_of(book, row));
        passed += row->verdict == VERDICT_PASS;
    }
    json_close(&json, ']');
    output_commit(&csv);
    output_commit(&json_file);
    printf("%zu of %zu submissions pass. Wrote %s and %s.\n", passed, book->count, csv_path,
           json_path);
}

void gradebook_print_progress(const struct gradebook *book, size_t index)
{
    const struct grade *const row = &book->rows[index];
    printf("[%zu/%zu] ", index + 1, book->count);
    text_put_plain(stdout, row->name);
    printf(": %s", verdict_names[row->verdict]);
    if (row->verdict == VERDICT_PASS)
        printf(", index %.0f", row->index);
    if (row->verdict == VERDICT_FAIL)
        printf(", %.0f of %zu traces correct", row->correct, book->trace_count);
    puts(row->bits == 32 ? " (32-bit)" : "");
    fflush(stdout);
}
