#include "market.h"

#include "entries.h"
#include "util.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE = 1024 + 3 }; /* the format's limit, with CR, LF and NUL */

static unsigned place_among(const char *const *choices, const char *word, const char *path)
{
    for (unsigned i = 0; choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0) return i;
    die("%s: \"%s\" is not supported; see --help", path, word);
}

/* The first character that is not blank, or NUL. */
static char first_mark(const char *text)
{
    char mark = 0;
    sscanf(text, " %c", &mark);
    return mark;
}

/* Reads the next line that is not blank or a comment. Returns whether it is exactly `count` numbers. */
static bool read_numbers(FILE *file, double *numbers, int count)
{
    char line[LONGEST_LINE], *at = line;
    do {
        if (!fgets(line, sizeof line, file)) return false;
    } while (first_mark(line) == '%' || !first_mark(line));
    for (int i = 0; i < count; i++) {
        const char *start = at;
        numbers[i] = strtod(start, &at);
        if (at == start) return false;
    }
    return !first_mark(at);
}

static bool is_whole(double x, double from, double to) { return x >= from && x <= to && x == floor(x); }

market open_market(const char *path)
{
    market m = {path, .file = fopen(path, "r")};
    if (!m.file) die("%s: %s", path, strerror(errno));
    char line[LONGEST_LINE], format[32], field[32], symmetry[32];
    if (!fgets(line, sizeof line, m.file) ||
        sscanf(line, "%%%%MatrixMarket matrix %31s %31s %31s", format, field, symmetry) != 3)
        die("%s: the first line is not the banner of a Matrix Market matrix", path);
    place_among((const char *[]){"coordinate", NULL}, format, path);
    m.field = strcasecmp(field, "integer") == 0
                  ? REAL
                  : place_among((const char *[]){"pattern", "real", "complex", NULL}, field, path);
    m.symmetry = place_among((const char *[]){"general", "symmetric", "skew-symmetric", "hermitian", NULL},
                             symmetry, path);

    double sizes[3];
    if (!read_numbers(m.file, sizes, 3) || !is_whole(sizes[2], 0, 0x1p53))
        die("%s: the counts of rows, columns and entries are missing or wrong", path);
    if (sizes[0] != sizes[1] || !is_whole(sizes[0], 1, INT32_MAX))
        die("%s: the matrix is %g x %g, but has to be square and not empty", path, sizes[0], sizes[1]);
    m.n = (int64_t)sizes[0];
    m.count = (int64_t)sizes[2];
    return m;
}

void read_market(market m, double factor, matrix A)
{
    memset(A.data, 0, (size_t)(m.n * m.n * element_bytes(A.type)));
    for (long long k = 1; k <= m.count; k++) {
        double x[4] = {0, 0, 1, 0};
        if (!read_numbers(m.file, x, 2 + (int)m.field))
            die("%s: entry %lld is missing or malformed", m.path, k);
        if (!is_whole(x[0], 1, (double)m.n) || !is_whole(x[1], 1, (double)m.n))
            die("%s: entry %lld is outside the matrix", m.path, k);
        const int64_t i = (int64_t)x[0] - 1, j = (int64_t)x[1] - 1;
        const double complex value = factor * (x[2] + I * x[3]);
        const double complex mirrored[] = {
            [SYMMETRIC] = value, [SKEW_SYMMETRIC] = -value, [HERMITIAN] = conj(value)};
        store(A, i, j, load(A, i, j) + value);
        if (i != j) store(A, j, i, load(A, j, i) + mirrored[m.symmetry]);
    }
    if (read_numbers(m.file, (double[4]){0}, 2 + (int)m.field))
        die("%s: there are more entries than the header says", m.path);
}

void close_market(market m) { fclose(m.file); }
