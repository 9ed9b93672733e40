/* Threads that are cancelled, and what must not act on a pending cancellation. */
#include "support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>

struct victim {
    enum cancel how;
    body_fn body;
    sem_t ready, cancelled;
};

static void clean_up(void *argument)
{
    struct victim *victim = argument;
    say("cleaning up after cancellation", victim->how);
    if (victim->how == IN_CLEANUP)
        victim->body();
}

static void await_cancellation(struct victim *victim)
{
    if (victim->how == DISABLED)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    else if (victim->how != IN_CLEANUP)
        victim->body();
    sem_post(&victim->ready);
    if (victim->how == DISABLED) {
        int state;
        await(&victim->cancelled);
        victim->body();
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
        say("cancellation was still disabled", state == PTHREAD_CANCEL_DISABLE);
    }
    if (victim->how == ASYNCHRONOUS) {
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); // NOLINT(cert-pos47-c): tested
        for (;;)
            work(1);
    }
    while (victim->how == ASLEEP)
        pause();
    for (;;) {
        tasks(TRACE_BUFFER_EVENTS / 8);
        pthread_testcancel();
    }
}

static void *be_cancelled(void *victim)
{
    pthread_cleanup_push(clean_up, victim);
    await_cancellation(victim);
    pthread_cleanup_pop(0);
    return NULL;
}

void in_cancelled_thread(enum cancel how, body_fn body)
{
    struct victim victim = {.how = how, .body = body};
    sem_init(&victim.ready, 0, 0);
    sem_init(&victim.cancelled, 0, 0);
    pthread_t thread = start_thread(be_cancelled, &victim);
    await(&victim.ready);
    work(2);
    CHECK(pthread_cancel(thread) == 0);
    sem_post(&victim.cancelled);
    say("thread was cancelled", join_thread(thread) == PTHREAD_CANCELED);
}

void cancel_self(void)
{
    fflush(stdout); /* or exit() would, at a cancellation point */
    CHECK(pthread_cancel(pthread_self()) == 0);
}

static void *mark_started(void *started)
{
    *(bool *)started = true;
    return NULL;
}

static void fork_without_cancellation_point(void)
{
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        work(2);
        exit(3);
    }
    CHECK(syscall(SYS_wait4, child, &status, 0, NULL) == child);
    say_status(status);
}

static void work_briefly(void)
{
    work(2);
}

struct survivor {
    enum pending_across what;
    bool has_helper, helper_started;
    pthread_t helper;
};

static void *survive_until_tested(void *argument)
{
    struct survivor *survivor = argument;
    void *library = survivor->what == ACROSS_DLCLOSE ? open_library() : NULL;
    cancel_self();
    work(2);
    if (library)
        CHECK(dlclose(library) == 0);
    if (survivor->what == ACROSS_TASKS)
        tasks(TRACE_BUFFER_EVENTS + 1);
    if (survivor->what == ACROSS_FORK)
        fork_without_cancellation_point();
    if (survivor->what == ACROSS_HANDLER)
        in_handler(SIGURG, 0, NO_STACK, RETURN, work_briefly);
    if (survivor->what == ACROSS_THREAD) {
        survivor->helper = start_thread(mark_started, &survivor->helper_started);
        survivor->has_helper = true;
    }
    say("still running with a cancellation pending", survivor->what);
    pthread_testcancel();
    return NULL;
}

void keep_cancel_pending(enum pending_across what)
{
    struct survivor survivor = {.what = what};
    void *result = join_thread(start_thread(survive_until_tested, &survivor));
    say("thread was cancelled", result == PTHREAD_CANCELED);
    if (survivor.has_helper)
        join_thread(survivor.helper);
}

/* They reach no cancellation point, so all of them run to their end. */
void cancel_at_start(int threads)
{
    int finished = 0;
    for (int i = 0; i < threads; i++) {
        bool started = false;
        pthread_t thread = start_thread(mark_started, &started);
        pthread_cancel(thread);
        finished += join_thread(thread) != PTHREAD_CANCELED && started;
    }
    say("threads that finished though cancelled", finished);
}
