/* What the library's core asks of the C library. The linker routes those calls, and no others, through here.
 */
#ifndef TESTS_SIMULATED_HOST_H
#define TESTS_SIMULATED_HOST_H

typedef struct host_state {
    int failing_request; /* for memory or a thread: the nth from now fails, counting from 1; 0 is never */
    int blocks, threads; /* that the library holds */
} host_state;

extern _Thread_local host_state simulated_host;

#endif
