/* Expectations that report and carry on, so that one failure hides no other. Safe on any thread. */
#ifndef TESTS_REPORT_H
#define TESTS_REPORT_H

#include <stdbool.h>

/* Names the case that this thread's failures belong to. */
void name_case(const char *format, ...) __attribute__((format(printf, 1, 2)));
void print_current_case(void); /* safe in a signal handler */

void report(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_expectation(void);
#define HOLDS(condition, ...) (note_expectation(), (condition) || (report(__VA_ARGS__), false))
#define EXPECT(...) ((void)HOLDS(__VA_ARGS__))
#define CHECK(condition) EXPECT(condition, "%s:%d: %s", __FILE__, __LINE__, #condition)

/* Marks the test as skipped. It goes on, and may still fail. */
void skip_for_lack_of(const char *need);

/* Each tells what has happened since the last time it was asked. */
int take_failures(void);
bool take_skip(void);
bool take_expectations(void); /* whether any was tested */

/* Between these two a failure is what should happen; it proves that a check can see a fault. */
void begin_provoking(void);
void end_provoking(const char *expected_words);

/* For what the tests themselves cannot do without. Ends the process on NULL. */
void *needed(void *resource);

#endif
