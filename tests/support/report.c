#include "report.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_BYTES = 320, MAX_PRINTED = 8 };

static atomic_int failures;
static atomic_bool is_skipped, has_expected;
static _Thread_local char current_case[LINE_BYTES], provoked[LINE_BYTES];
static _Thread_local bool provoking;

void name_case(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    (void)vsnprintf(current_case, sizeof current_case, format, values);
    va_end(values);
}

void print_current_case(void)
{
    static const char LEAD[] = "  stopped in ";
    (void)(write(STDOUT_FILENO, LEAD, sizeof LEAD - 1) > 0 &&
           write(STDOUT_FILENO, current_case, strlen(current_case)) >= 0 &&
           write(STDOUT_FILENO, "\n", 1) > 0);
}

void report(const char *format, ...)
{
    char message[LINE_BYTES];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);

    if (provoking)
        memcpy(provoked, message, strlen(message) + 1);
    else if (atomic_fetch_add(&failures, 1) < MAX_PRINTED)
        printf("  %s: %s\n", current_case, message);
}

void note_expectation(void)
{
    if (!has_expected) has_expected = true; /* inner loops come here, and a load costs less than a store */
}

void skip_for_lack_of(const char *need)
{
    if (!atomic_exchange(&is_skipped, true)) printf("Skipped: this test needs %s.\n", need);
}

int take_failures(void) { return atomic_exchange(&failures, 0); }
bool take_skip(void) { return atomic_exchange(&is_skipped, false); }
bool take_expectations(void) { return atomic_exchange(&has_expected, false); }

void begin_provoking(void)
{
    provoking = true;
    provoked[0] = '\0';
}

void end_provoking(const char *expected_words)
{
    provoking = false;
    EXPECT(strstr(provoked, expected_words), "expected the failure \"%s\", got \"%s\"", expected_words,
           provoked);
}

void *needed(void *resource)
{
    if (resource) return resource;
    printf("  %s: the test itself ran out of resources\n", current_case);
    exit(EXIT_FAILURE);
}
