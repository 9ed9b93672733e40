/* What the blocks share. */
#ifndef HPCPROF_TESTS_SUPPORT_H
#define HPCPROF_TESTS_SUPPORT_H

#include "blocks.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ROOMY_BYTES (1 << 20)
#define TRACE_BUFFER_EVENTS 16384

/* Blocked in every thread, so that it stays pending when it is sent to the process. */
#define PROCESS_SIGNAL (SIGRTMIN + 5)

#define CHECK(condition) ((condition) ? (void)0 : broken(#condition))

extern char *program_path;

/* Prints a line. It needs little stack, takes no lock, and is no cancellation point. */
void say(const char *what, long value);
__attribute__((noreturn)) void broken(const char *condition);
void say_status(int status);

void await(sem_t *semaphore);
pthread_t start_thread(void *(*function)(void *), void *argument);
void *join_thread(pthread_t thread);

/* The lowest address of a stack that has an inaccessible page right below it. */
char *map_stack(size_t bytes);
void unmap_stack(char *stack, size_t bytes);

/* These return what was there before. Signal 0 stands for all. */
sigset_t change_mask(int how, int signo);
struct sigaction set_handler(int signo, void (*handler)(int), int flags);
void restore_mask(const sigset_t *mask);
void restore_action(int signo, const struct sigaction *action);

void *open_library(void);

#ifdef __cplusplus
}
#endif

#endif
