/* A text table whose columns are as wide as their cells. The first row's cells name the columns. */
#ifndef TABLE_H
#define TABLE_H

#include "driver/run/score.h"

struct table {
    const char *corner; /* the heading of the rows' names */
    struct column *columns;
    size_t column_count, row_count;
    size_t next_column;
    const char *next_section;
};

/* Every row must have the same cells. They are borrowed. */
void table_start_row(struct table *table, const char *name);
void table_section(struct table *table, const char *title); /* stands over the cells that follow */
void table_add(struct table *table, const char *heading, const char *cell);

/* Prints it on stdout, and frees it. */
void table_print(struct table *table);

/* `format` takes one double. NAN gives a dash. */
const char *table_figure(const char *format, double figure);

/* As in "52.6 (util) + 40.0 (thru) = 92.6". */
const char *table_index_sum(const struct score *score, const struct course *course);

#endif
