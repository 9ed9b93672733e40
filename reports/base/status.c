#include "reports/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/common/message.h"

static void tell_list(const char *format, va_list arguments)
{
    char text[MESSAGE_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    message_print("hpcreport", text);
}

void tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_list(format, arguments);
    va_end(arguments);
}

void fail(enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_list(format, arguments);
    va_end(arguments);
    exit((int)status);
}
