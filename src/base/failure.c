#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(failure *f, dlu_status status, const char *format, ...)
{
    if (has_failed(f)) return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(f->message, sizeof f->message, format, arguments);
    va_end(arguments);
    f->status = status;
    return false;
}
