/* What generated programs are made of. A block that takes a body runs it once, somewhere else (in a
 * thread, a handler, a child), and waits for it. So only one thread prints at a time, and the
 * output does not depend on timing. A block puts back what it changed. */
#ifndef HPCPROF_TESTS_BLOCKS_H
#define HPCPROF_TESTS_BLOCKS_H

#include <signal.h>
#include <sys/resource.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*body_fn)(void);

/* The number of a body in the program's table, to be run by a new image of the program. */
typedef int image_number;

/* basics.c */
int run_image(int argc, char **argv, const body_fn *images);
void work(int milliseconds);
void tasks(int count);
void in_task(body_fn body);
void big_frame(int kilobytes);
void print_buffered(int number);
enum sleep { NANOSLEEP, POLL, SELECT, SEMAPHORE };
void sleep_briefly(enum sleep how);

/* threads.c, and the files for OpenMP, C++ and MPI */
enum thread { JOINED, DETACHED, EXITING, KEY_DESTRUCTOR, OWN_STACK, C11, SMALL, NEARLY_FULL };
void in_thread(enum thread kind, body_fn body);
void in_timer_thread(body_fn body);
void in_aio_thread(body_fn body);
void beside_busy_threads(int count, body_fn body);
void after_main_thread(body_fn body);
void in_openmp(int threads, body_fn body);
void in_std_thread(body_fn body);
enum throwing { BEFORE_THROW, WHILE_UNWINDING, WHILE_CAUGHT };
void with_exception(enum throwing when, body_fn body);
void with_mpi(body_fn body);
void mpi_calls(int count);

/* cancellation.c */
enum cancel { DEFERRED, ASYNCHRONOUS, ASLEEP, DISABLED, IN_CLEANUP };
void in_cancelled_thread(enum cancel how, body_fn body);
enum pending_across { ACROSS_TASKS, ACROSS_FORK, ACROSS_DLCLOSE, ACROSS_THREAD, ACROSS_HANDLER };
void keep_cancel_pending(enum pending_across what);
void cancel_at_start(int threads);
void cancel_self(void);

/* signals.c */
void show_mask(void);
void show_action(int signo);
void with_blocked(int signo, body_fn body); /* 0 blocks them all */
void with_ignored(int signo, body_fn body);
void with_counting_handler(int signo, int flags, body_fn body);
enum receive { SIGWAIT, SIGTIMEDWAIT, SIGSUSPEND, UNBLOCK };
void receive_pending(int signo, enum receive how);
void leave_pending(int signo);
void signal_whole_process(void);
void use_profiling_timer(void);

/* handlers.c */
enum signal_stack { NO_STACK, ROOMY_STACK, DISARMING_STACK, SMALL_STACK, TIGHT_STACK };
enum leaving { RETURN, EDIT_MASK, JUMP_OUT };
void in_handler(int signo, int flags, enum signal_stack stack, enum leaving how, body_fn body);
void with_unused_signal_stack(int bytes, body_fn body);
void show_signal_stack(void);
void overflow_stack(void);
void skip_illegal_instruction(void);

/* jumps.c */
void before_jump(int saves_mask, body_fn body);
void in_coroutine(int bytes, body_fn body);
void in_library(body_fn body);

/* processes.c */
enum fork { FORK, BARE_FORK, DAEMON };
void in_child(enum fork how, body_fn body);
enum spawn { POSIX_SPAWN, POSIX_SPAWNP, VFORK, SYSTEM, POPEN };
void spawn(enum spawn how, image_number image);
enum exec { EXECL, EXECLE, EXECLP, EXECV, EXECVE, EXECVP, EXECVPE, FEXECVE, EXECVEAT };
void exec_image(enum exec how, image_number image);
void fail_to_exec(enum exec how);
void wait_for_no_child(void);

/* endings.c */
enum ending { EXIT, POSIX_EXIT, C_EXIT, QUICK_EXIT };
void end_with_status(enum ending how, int status);
enum death { ABORT, BAD_ADDRESS, RAISED, SENT };
void end_by_signal(enum death how, int signo);
void at_exit(body_fn body);

/* resources.c */
void with_limit(int resource, long limit, body_fn body);
void with_no_descriptor_left(body_fn body);
void show_lowest_descriptors(void);
void list_descriptors(void);
enum closing { ONE_BY_ONE, CLOSEFROM, REPLACE };
void close_descriptors(enum closing how);

#ifdef __cplusplus
}
#endif

#endif
