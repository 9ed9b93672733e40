/* A library that programs load and unload. It calls the executable's work() and say(). */
#include "support.h"

static __thread long calls;

__attribute__((constructor)) static void loaded(void)
{
    work(1);
    say("library loaded", 1);
}

__attribute__((destructor)) static void unloaded(void)
{
    work(1);
    say("library loaded", 0);
}

void call_back(body_fn body)
{
    calls++;
    body();
    say("calls of the library by this thread", calls);
}
