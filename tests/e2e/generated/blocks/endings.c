/* The ways for a process to end. */
#include "support.h"

void end_with_status(enum ending how, int status)
{
    say("ending with status", status);
    if (how == EXIT)
        exit(status);
    if (how == QUICK_EXIT)
        quick_exit(status);
    if (how == C_EXIT)
        _Exit(status);
    _exit(status);
}

void end_by_signal(enum death how, int signo)
{
    struct sigaction action;
    say("ending by signal", signo);
    CHECK(sigaction(signo, NULL, &action) == 0);
    if (action.sa_handler != SIG_DFL)
        set_handler(signo, SIG_DFL, 0);
    change_mask(SIG_UNBLOCK, signo);
    if (how == ABORT)
        abort();
    if (how == BAD_ADDRESS)
        *(volatile char *)(map_stack(1) - 1) = 0;
    if (how == RAISED)
        raise(signo);
    if (how == SENT)
        kill(getpid(), signo);
    for (;;)
        work(1);
}

void at_exit(body_fn body)
{
    CHECK(atexit(body) == 0 && at_quick_exit(body) == 0);
}
