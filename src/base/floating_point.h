/* Enters the default floating-point environment, and returns to the caller's, flags included. */
#ifndef DLU_BASE_FLOATING_POINT_H
#define DLU_BASE_FLOATING_POINT_H

#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>

/* fegetenv and fesetenv take as long as a small call. That is for the x87 unit, which nearly always stays as
 * it is. */
typedef struct floating_point_state {
    unsigned short x87_control, x87_flags;
    unsigned sse;
} floating_point_state;

enum { X87_DEFAULT = 0x37f, SSE_DEFAULT = 0x1f80, ALL_FLAGS = 0x3f };

static inline floating_point_state current_floating_point(void)
{
    floating_point_state s = {.sse = _mm_getcsr()};
    __asm__ volatile("fnstcw %0; fnstsw %1" : "=m"(s.x87_control), "=m"(s.x87_flags));
    s.x87_flags &= ALL_FLAGS;
    return s;
}

static inline void enter_default_floating_point(floating_point_state *callers)
{
    *callers = current_floating_point();
    if (callers->x87_control != X87_DEFAULT) fesetenv(FE_DFL_ENV);
    if ((callers->sse | ALL_FLAGS) != (SSE_DEFAULT | ALL_FLAGS)) _mm_setcsr(SSE_DEFAULT);
}

static inline void restore_floating_point(const floating_point_state *callers)
{
    const floating_point_state now = current_floating_point();
    if (now.x87_control != callers->x87_control || now.x87_flags != callers->x87_flags)
        fesetenv(&(fenv_t){.__control_word = callers->x87_control,
                           .__status_word = callers->x87_flags,
                           .__mxcsr = callers->sse});
    else if (now.sse != callers->sse)
        _mm_setcsr(callers->sse);
}

#else
typedef fenv_t floating_point_state;

static inline void enter_default_floating_point(floating_point_state *callers)
{
    fegetenv(callers);
    fesetenv(FE_DFL_ENV);
}

static inline void restore_floating_point(const floating_point_state *callers) { fesetenv(callers); }
#endif

#endif
