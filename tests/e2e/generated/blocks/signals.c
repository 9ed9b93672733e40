/* Masks, dispositions and pending signals. */
#include "support.h"

#include <stdatomic.h>
#include <sys/time.h>

#define PORTABLE_FLAGS (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND)
#define PROFILING_TICKS 2

static atomic_int deliveries[NSIG], profiling_ticks;

static long bits_of(const sigset_t *set)
{
    unsigned long bits = 0;
    for (int signo = 1; signo < NSIG; signo++)
        bits |= (unsigned long)(sigismember(set, signo) == 1) << (signo - 1);
    return (long)bits;
}

void show_mask(void)
{
    sigset_t set;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &set) == 0);
    say("blocked", bits_of(&set));
    CHECK(sigpending(&set) == 0);
    sigdelset(&set, SIGCHLD); /* another thread may be about to discard it */
    say("pending", bits_of(&set));
}

void show_action(int signo)
{
    struct sigaction action;
    CHECK(sigaction(signo, NULL, &action) == 0);
    say(action.sa_handler == SIG_DFL   ? "default action for"
        : action.sa_handler == SIG_IGN ? "ignoring"
                                       : "handling",
        signo);
    say("action flags", action.sa_flags & PORTABLE_FLAGS);
    say("action mask", bits_of(&action.sa_mask));
}

void with_blocked(int signo, body_fn body)
{
    sigset_t mask = change_mask(SIG_BLOCK, signo);
    body();
    show_mask();
    restore_mask(&mask);
}

void with_ignored(int signo, body_fn body)
{
    struct sigaction before = set_handler(signo, SIG_IGN, 0);
    body();
    show_action(signo);
    restore_action(signo, &before);
}

static void count_delivery(int signo)
{
    deliveries[signo]++;
}

void with_counting_handler(int signo, int flags, body_fn body)
{
    struct sigaction before = set_handler(signo, count_delivery, flags);
    body();
    say("deliveries so far", deliveries[signo]);
    show_action(signo);
    restore_action(signo, &before);
}

void leave_pending(int signo)
{
    change_mask(SIG_BLOCK, signo);
    CHECK(raise(signo) == 0);
}

static void receive(int signo, enum receive how)
{
    sigset_t set;
    siginfo_t info;
    sigemptyset(&set);
    sigaddset(&set, signo);
    if (how == SIGWAIT) {
        CHECK(sigwait(&set, &info.si_signo) == 0);
        say("sigwait gave", info.si_signo);
    } else if (how == SIGTIMEDWAIT) {
        say("sigtimedwait gave", sigtimedwait(&set, &info, &(struct timespec){0}));
        say("with value", info.si_value.sival_int);
        work(2);
        say("and then", sigtimedwait(&set, &info, &(struct timespec){0}));
    } else if (how == SIGSUSPEND) {
        sigfillset(&set);
        sigdelset(&set, signo);
        say("sigsuspend gave", sigsuspend(&set));
    }
}

/* Sent twice: a real-time signal queues, and another does not. */
void receive_pending(int signo, enum receive how)
{
    struct sigaction before = set_handler(signo, count_delivery, 0);
    sigset_t mask = change_mask(SIG_BLOCK, signo);
    for (int value = 1; value <= 2; value++) {
        work(1);
        CHECK(pthread_sigqueue(pthread_self(), signo, (union sigval){.sival_int = value}) == 0);
    }
    show_mask();
    receive(signo, how);
    change_mask(SIG_UNBLOCK, signo);
    say("deliveries so far", deliveries[signo]);
    restore_mask(&mask);
    restore_action(signo, &before);
}

/* Fatal if any thread that is not the program's leaves the signal unblocked. */
void signal_whole_process(void)
{
    CHECK(kill(getpid(), PROCESS_SIGNAL) == 0);
    work(1);
    receive(PROCESS_SIGNAL, SIGWAIT);
}

static void count_tick(int signo)
{
    profiling_ticks++;
}

void use_profiling_timer(void)
{
    struct timeval period = {.tv_usec = 1000};
    struct sigaction before = set_handler(SIGPROF, count_tick, SA_RESTART);
    sigset_t mask = change_mask(SIG_UNBLOCK, SIGPROF);
    profiling_ticks = 0;
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) == 0);
    while (profiling_ticks < PROFILING_TICKS)
        work(1);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL) == 0);
    set_handler(SIGPROF, SIG_IGN, 0); /* discards a last tick */
    restore_mask(&mask);
    restore_action(SIGPROF, &before);
    say("profiling ticks seen", PROFILING_TICKS);
}
