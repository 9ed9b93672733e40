#include "reports/base/intern.h"

#include <pthread.h>
#include <stdarg.h>

#include "reports/base/memory.h"

#include <libiberty/hashtab.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static htab_t texts;

static int are_equal(const void *a, const void *b)
{
    return strcmp(a, b) == 0;
}

const char *intern(const char *text)
{
    /* Every rank repeats the same few texts, so most calls need no lock. */
    static __thread const char *recent[4096];
    if (!text)
        return NULL;
    hashval_t hash = htab_hash_string(text);
    const char **cached = &recent[hash % COUNT_OF(recent)];
    if (*cached && strcmp(*cached, text) == 0)
        return *cached;

    pthread_mutex_lock(&lock);
    if (!texts)
        texts = htab_create_alloc(1024, htab_hash_string, are_equal, NULL, xcalloc, free);
    void **slot = htab_find_slot_with_hash(texts, text, hash, INSERT);
    if (!*slot)
        *slot = xstrdup(text);
    *cached = *slot;
    pthread_mutex_unlock(&lock);
    return *cached;
}

const char *intern_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    const char *interned = intern(text);
    free(text);
    return interned;
}
