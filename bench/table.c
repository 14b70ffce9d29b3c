#include "table.h"

#include "util.h"

#include <cblas.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 48, LONGEST_CELL = 256 };

static struct cell {
    const char *column;
    destination where;
    int width;
    char text[LONGEST_CELL];
} row[MAX_COLUMNS];
static int cell_count;
static bool has_heading;
static FILE *csv;

static void describe_run(FILE *file, const machine *on, char *const *arguments)
{
    fputs("# command: dlu_bench", file);
    for (char *const *a = arguments; *a; a++) /* folders mean nothing on another machine */
        fprintf(file, " %s", **a == '-' ? *a : base_name(*a));
    fputc('\n', file);
    on->describe(file);
    fprintf(file, "# CPU: %s, %d cores\n", cpu_name(), openblas_get_num_procs());
    fprintf(file, "# OpenBLAS: %s, %d threads\n", openblas_get_config(), openblas_get_num_threads());
    fprintf(file, "# libdlu: %s\n", dlu_version());
    fflush(file);
}

void open_table(const machine *on, const char *csv_path, char *const *arguments)
{
    if (csv_path) csv = fopen(csv_path, "w");
    if (csv_path && !csv) die("cannot write %s", csv_path);
    describe_run(stdout, on, arguments);
    if (csv) describe_run(csv, on, arguments);
}

void close_table(void)
{
    if (csv && (ferror(csv) || fclose(csv) != 0)) die("cannot write the CSV file");
}

void put_in(destination where, const char *column, int width, const char *format, ...)
{
    if (cell_count == MAX_COLUMNS) die("the table has too many columns");
    const int needed = (int)imax(abs(width), (int64_t)strlen(column));
    struct cell *c = &row[cell_count++];
    *c = (struct cell){column, where, width < 0 ? -needed : needed, ""};
    va_list arguments;
    va_start(arguments, format);
    if (format) vsnprintf(c->text, sizeof c->text, format, arguments);
    va_end(arguments);
}

static void write_csv_field(const char *text)
{
    const char *quote = strpbrk(text, ",\"\n") ? "\"" : "";
    fputs(quote, csv);
    for (; *text; text++) fprintf(csv, "%c%s", *text, *text == '"' ? quote : "");
    fputs(quote, csv);
}

/* The last cell goes everywhere. Each line is flushed, so that a run that is cut short keeps its results. */
static void write_line(bool is_heading)
{
    for (int i = 0; i < cell_count; i++) {
        const char *text = is_heading ? row[i].column : row[i].text;
        const bool is_last = i == cell_count - 1;
        if (row[i].where & SCREEN)
            printf("%*s%c", is_last && row[i].width < 0 ? 0 : row[i].width, *text ? text : "-",
                   is_last ? '\n' : ' ');
        if (csv && row[i].where & CSV_FILE) write_csv_field(text), fputc(is_last ? '\n' : ',', csv);
    }
    fflush(NULL);
}

void end_row(void)
{
    if (!has_heading) write_line(true);
    write_line(false);
    has_heading = true;
    cell_count = 0;
}
