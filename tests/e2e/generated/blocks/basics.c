/* The start of an image, and the steps that go between the others. */
#include "support.h"

#include <ittnotify.h>
#include <poll.h>
#include <stdio.h>
#include <sys/select.h>
#include <time.h>

#define ROUNDS_IN_A_MILLISECOND 400000 /* roughly */
#define SLEEP_MS 2
#define NS_IN_A_SECOND 1000000000

char *program_path;
static __itt_domain *domain;
static __itt_string_handle *outer_name, *inner_name;

int run_image(int argc, char **argv, const body_fn *images)
{
    long image = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    program_path = argv[0];
    say("image", image);
    show_mask();
    /* Discards what leave_pending() left before the exec. */
    struct sigaction before = set_handler(SIGURG, SIG_IGN, 0);
    restore_action(SIGURG, &before);
    change_mask(SIG_BLOCK, PROCESS_SIGNAL);
    domain = __itt_domain_create("generated");
    outer_name = __itt_string_handle_create("outer");
    inner_name = __itt_string_handle_create("inner");
    images[image]();
    say("returning from image", image);
    return (int)image;
}

void work(int milliseconds)
{
    volatile int *error = &errno;
    double sum = 0;
    long rounds = (long)milliseconds * ROUNDS_IN_A_MILLISECOND;
    *error = EDOM;
    for (volatile long i = 0; i < rounds; i++)
        sum += 1;
    CHECK(*error == EDOM && sum == (double)rounds);
}

void tasks(int count)
{
    for (int i = 0; i < count; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, inner_name);
        __itt_task_end(domain);
    }
}

void in_task(body_fn body)
{
    __itt_task_begin(domain, __itt_null, __itt_null, outer_name);
    body();
    __itt_task_end(domain);
}

void big_frame(int kilobytes)
{
    volatile char frame[kilobytes][1024];
    for (int i = kilobytes - 1; i >= 0; i--)
        frame[i][0] = 1;
    work(2);
    long intact = 0;
    for (int i = 0; i < kilobytes; i++)
        intact += frame[i][0];
    say("kilobytes of frame", intact);
}

void print_buffered(int number)
{
    printf("buffered %d\n", number);
    fprintf(stderr, "unbuffered %d\n", number);
}

static int wait_for_silent_semaphore(void)
{
    sem_t silent;
    struct timespec until;
    sem_init(&silent, 0, 0);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += SLEEP_MS * 1000000;
    until.tv_sec += until.tv_nsec / NS_IN_A_SECOND;
    until.tv_nsec %= NS_IN_A_SECOND;
    return sem_timedwait(&silent, &until);
}

static int sleep_once(enum sleep how)
{
    switch (how) {
    case NANOSLEEP:
        return nanosleep(&(struct timespec){.tv_nsec = SLEEP_MS * 1000000}, NULL);
    case POLL:
        return poll(NULL, 0, SLEEP_MS);
    case SELECT:
        return select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = SLEEP_MS * 1000});
    default:
        return wait_for_silent_semaphore();
    }
}

void sleep_briefly(enum sleep how)
{
    work(1);
    say("sleep ended with errno", sleep_once(how) == 0 ? 0 : errno);
}
