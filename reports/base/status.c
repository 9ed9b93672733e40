#include "reports/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/message.h"

bool tell_nothing;

static void tell_list(const char *format, va_list arguments)
{
    char text[MESSAGE_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    if (!tell_nothing)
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
    /* The launcher kills all members when one fails, so the first gets time to speak. */
    if (tell_nothing)
        sleep(1);
    exit((int)status);
}

void fail_by_own_fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell_list(format, arguments);
    va_end(arguments);
    abort();
}
