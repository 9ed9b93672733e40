#include "support.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define BROKEN_STATUS 99

void say(const char *what, long value)
{
    char line[160], *end = line + sizeof line, *start = end;
    unsigned long rest = value < 0 ? -(unsigned long)value : (unsigned long)value;
    *--start = '\n';
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--start = '-';
    *--start = ' ';
    for (size_t left = strnlen(what, start - line); left > 0; left--)
        *--start = what[left - 1];
    syscall(SYS_write, STDOUT_FILENO, start, end - start);
}

void broken(const char *condition)
{
    say("BROKEN, with errno", errno);
    say(condition, 0);
    _exit(BROKEN_STATUS);
}

void say_status(int status)
{
    if (WIFEXITED(status))
        say("child exited with", WEXITSTATUS(status));
    else
        say("child died of", WTERMSIG(status));
}

void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        CHECK(errno == EINTR); /* the program's profiling timer may choose any thread */
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

char *map_stack(size_t bytes)
{
    size_t guard = getpagesize();
    char *start =
        mmap(NULL, guard + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED && mprotect(start, guard, PROT_NONE) == 0);
    return start + guard;
}

void unmap_stack(char *stack, size_t bytes)
{
    size_t guard = getpagesize();
    CHECK(munmap(stack - guard, guard + bytes) == 0);
}

sigset_t change_mask(int how, int signo)
{
    sigset_t set, before;
    sigemptyset(&set);
    if (signo)
        sigaddset(&set, signo);
    else
        sigfillset(&set);
    CHECK(pthread_sigmask(how, &set, &before) == 0);
    return before;
}

void restore_mask(const sigset_t *mask)
{
    CHECK(pthread_sigmask(SIG_SETMASK, mask, NULL) == 0);
}

struct sigaction set_handler(int signo, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, before;
    CHECK(sigaction(signo, &action, &before) == 0);
    return before;
}

void restore_action(int signo, const struct sigaction *action)
{
    CHECK(sigaction(signo, action, NULL) == 0);
}
