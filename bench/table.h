/* The run's one table: aligned on standard output, and as CSV if a file is named. Both begin with comment
 * lines that name the command, the hardware and the versions. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include "machine.h"

typedef enum destination { SCREEN = 1, CSV_FILE = 2, EVERYWHERE = SCREEN | CSV_FILE } destination;

void open_table(const machine *on, const char *csv_path, char *const *arguments);
void close_table(void);

/* Adds a cell, which is empty if `format` is NULL. Every row has the same columns. A negative width aligns
 * the text to the left. */
void put_in(destination where, const char *column, int width, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
#define PUT(...) put_in(EVERYWHERE, __VA_ARGS__)
void end_row(void);

#endif
