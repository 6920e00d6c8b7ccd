/* A text table whose columns are as wide as their cells. The first row's cells name the columns. */
#include "support.h"

struct table_column {
    const char *section; /* NULL unless one starts here */
    const char *heading;
    const char **cells;
    int width;
};

/* In characters, which a UTF-8 continuation byte is not. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void table_start_row(struct table *table, const char *name)
{
    table->row_count++;
    table->next_column = 0;
    table_add(table, table->corner, name);
}

void table_section(struct table *table, const char *title)
{
    table->next_section = title;
}

void table_add(struct table *table, const char *heading, const char *cell)
{
    if (table->next_column == table->column_count) {
        KIT_PUSH(table->columns, table->column_count,
                 (struct table_column){table->next_section, heading, NULL, width_of(heading)});
    }
    struct table_column *const column = &table->columns[table->next_column++];
    column->cells = kit_append(column->cells, table->row_count - 1, sizeof *column->cells);
    column->cells[table->row_count - 1] = cell;
    column->width = width_of(cell) > column->width ? width_of(cell) : column->width;
    table->next_section = NULL;
}

static void print_sections(const struct table *table)
{
    int room = table->columns[0].width; /* up to the end of the last column passed */
    for (size_t i = 1; i < table->column_count; i++) {
        const struct table_column *const column = &table->columns[i];
        if (column->section) {
            printf("%*s | %s", room > 0 ? room : 0, "", column->section);
            room = column->width - width_of(column->section);
        } else {
            room += 2 + column->width;
        }
    }
    putchar('\n');
}

/* Names go to the left and figures to the right. A last column with no heading is of words. */
static void print_line(const struct table *table, size_t row, bool is_heading)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *const column = &table->columns[i];
        const char *const text = is_heading ? column->heading : column->cells[row];
        const int padding = column->heading[0] ? column->width - width_of(text) : 0;
        if (i > 0 && (text[0] || column->heading[0]))
            printf("%s%*s", column->section ? " | " : "  ", padding, "");
        text_put_plain(stdout, text);
        printf("%*s", i == 0 ? padding : 0, "");
    }
    putchar('\n');
}

void table_print(const struct table *table)
{
    print_sections(table);
    print_line(table, 0, true);
    for (size_t row = 0; row < table->row_count; row++)
        print_line(table, row, false);
}
