#include "src/launcher/refusal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/common/message.h"

struct job job;

static void say(const char *format, va_list arguments)
{
    char text[MESSAGE_MAX];
    vsnprintf(text, sizeof text, format, arguments);
    message_print_once(NULL, job.size == 1 ? "" : job.key, text);
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

/* The launcher kills all ranks when one fails. The others hold back, so that rank 0 is not killed
 * before it has spoken and they speak only if it has not. */
void refuse(int status, const char *format, ...)
{
    if (job.rank > 0)
        sleep(1);
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    if (job.rank > 0)
        usleep(200000);
    exit(status);
}
