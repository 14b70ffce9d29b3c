/* Enters the default floating-point environment, and returns to the caller's, flags included. */
#ifndef DLU_BASE_FLOATING_POINT_H
#define DLU_BASE_FLOATING_POINT_H

#include <fenv.h>
#include <stdbool.h>

typedef struct floating_point_state {
    fenv_t whole;
    bool is_sse_alone;
    unsigned sse;
} floating_point_state;

#ifdef __x86_64__
#include <xmmintrin.h>

/* Saving the x87 unit takes as long as a small call, and it is nearly always as it was at the start. */
enum { X87_DEFAULT = 0x37f, SSE_DEFAULT = 0x1f80, ALL_FLAGS = 0x3f };

static inline bool is_x87_untouched(void)
{
    unsigned short control = 0, status = 0;
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(control), "=m"(status));
    return control == X87_DEFAULT && !(status & ALL_FLAGS);
}
#endif

static inline void enter_default_floating_point(floating_point_state *callers)
{
#ifdef __x86_64__
    callers->sse = _mm_getcsr();
    callers->is_sse_alone = is_x87_untouched();
    _mm_setcsr(SSE_DEFAULT | (callers->sse & ALL_FLAGS));
    if (callers->is_sse_alone) return;
#endif
    fegetenv(&callers->whole);
    fesetenv(FE_DFL_ENV);
}

static inline void restore_floating_point(const floating_point_state *callers)
{
    if (!callers->is_sse_alone) fesetenv(&callers->whole);
#ifdef __x86_64__
    if (callers->is_sse_alone && !is_x87_untouched()) fesetenv(FE_DFL_ENV);
    _mm_setcsr(callers->sse);
#endif
}

#endif
