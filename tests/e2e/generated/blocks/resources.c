/* Limits and descriptors. No block holds a descriptor that its body may not close. */
#include "support.h"

#include <dirent.h>
#include <fcntl.h>

#define FIRST_FREE_DESCRIPTOR 3
#define MOST_DESCRIPTORS 1024 /* the highest limit that a program starts with */
#define LOW_DESCRIPTORS 24

void with_limit(int resource, long limit, body_fn body)
{
    struct rlimit before, lowered;
    CHECK(getrlimit(resource, &before) == 0);
    say("soft limit", (long)before.rlim_cur);
    say("hard limit", (long)before.rlim_max);
    lowered = before;
    if ((rlim_t)limit < before.rlim_cur)
        lowered.rlim_cur = limit;
    CHECK(setrlimit(resource, &lowered) == 0);
    body();
    CHECK(setrlimit(resource, &before) == 0);
}

static int open_descriptors(int *opened, int most)
{
    int count = 0;
    while (count < most && (opened[count] = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0)
        count++;
    return count;
}

void with_no_descriptor_left(body_fn body)
{
    int opened[MOST_DESCRIPTORS];
    int count = open_descriptors(opened, MOST_DESCRIPTORS);
    say("open failed with", errno);
    say("descriptors opened", count);
    body();
    while (count > 0)
        CHECK(close(opened[--count]) == 0);
}

void show_lowest_descriptors(void)
{
    int opened[3];
    int count = open_descriptors(opened, 3);
    for (int i = 0; i < count; i++) {
        say("opened descriptor", opened[i]);
        CHECK(close(opened[i]) == 0);
    }
}

void list_descriptors(void)
{
    /* /proc/self is the main thread, which may have ended. */
    DIR *folder = opendir(gettid() == getpid() ? "/proc/self/fd" : "/proc/thread-self/fd");
    CHECK(folder);
    for (struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            say("listed descriptor", strtol(entry->d_name, NULL, 10));
    closedir(folder);
}

/* Puts a file of the program's under every low number, and sees that nothing else uses it. */
static void replace_descriptors(void)
{
    char byte;
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0);
    for (int number = FIRST_FREE_DESCRIPTOR; number < LOW_DESCRIPTORS; number++)
        if (number != ends[0])
            CHECK(dup2(ends[1], number) == number);
    tasks(TRACE_BUFFER_EVENTS);
    work(2);
    say("read from an unused pipe", read(ends[0], &byte, 1));
}

void close_descriptors(enum closing how)
{
    if (how == REPLACE)
        replace_descriptors();
    if (how != ONE_BY_ONE) {
        closefrom(FIRST_FREE_DESCRIPTOR);
        return;
    }
    int closed = 0;
    for (int number = FIRST_FREE_DESCRIPTOR; number < MOST_DESCRIPTORS; number++)
        closed += close(number) == 0;
    say("descriptors closed", closed);
}
