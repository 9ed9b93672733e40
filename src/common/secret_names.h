/* Which names of options, variables, fields and headers announce a secret. */
#ifndef HPCPROF_COMMON_SECRET_NAMES_H
#define HPCPROF_COMMON_SECRET_NAMES_H

#include "src/common/base.h"

enum secret_name {
    NAME_INNOCENT,
    NAME_SECRET,
    NAME_SECRET_UNLESS_COUNT, /* --pass 2 */
    NAME_SECRET_UNLESS_PATH,  /* PWD=/home */
    NAME_SECRET_IF_LONG,      /* --sort-key name */
    NAME_OF_LOGIN,            /* --user name:secret */
};

/* Judges by whole words, which punctuation, digits or a change to upper case divide. */
enum secret_name secret_name_judge(const char *name, size_t length);

#endif
