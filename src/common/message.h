/* Lines on standard error. Each is one write, so lines from many ranks do not interleave. */
#ifndef HPCPROF_COMMON_MESSAGE_H
#define HPCPROF_COMMON_MESSAGE_H

#include "src/common/base.h"

enum { MESSAGE_MAX = 1024 };

/* Prints "program: text", with control codes escaped. Keeps errno. */
void message_print(const char *program, const char *text);
void message_print_to(int stream, const char *program, const char *text);

/* Prints hpcprof's `text` unless another process of the job `job_key` already has. The processes
 * meet in `run_folder`, or in the host's temporary folder if that is NULL or unwritable. */
void message_print_once(const char *run_folder, const char *job_key, const char *text);

/* Whether this process is the first to come with that message's identity. */
bool message_claim(const char *run_folder, uint64_t identity);

#endif
