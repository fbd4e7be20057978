#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void fem_error_set(fem_error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void fem_error_prefix(fem_error *err, const char *format, ...)
{
    fem_error context;
    fem_error cause = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(context.message, sizeof context.message, format, args);
    va_end(args);
    fem_error_set(err, "%s: %s", context.message, cause.message);
}
