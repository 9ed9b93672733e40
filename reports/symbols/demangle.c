#include "reports/symbols/demangle.h"

#include <inttypes.h>
#include <pthread.h>
#include <setjmp.h>

#include "reports/base/intern.h"
#include "reports/base/memory.h"

#include <libiberty/demangle.h>

enum {
    TEXT_BYTES_MAX = 8192, /* demangling is abandoned here */
    CUT_MARK_BYTES = sizeof "...#0123456789abcdef",
    /* libiberty works on the stack, and by itself refuses symbols longer than the first. */
    USUAL_SYMBOL_BYTES = 1024,
    SYMBOL_BYTES_MAX = 1 << 20,
    STACK_BYTES_PER_SYMBOL_BYTE = 1024,
    PRINTER_STACK_BYTES = 4 << 20,
};

struct demangling {
    const char *symbol;
    bool in_full, is_complete;
    jmp_buf too_long;
    size_t length;
    char text[TEXT_BYTES_MAX + 1];
};

static const char *cut(const char *text, uint64_t hash)
{
    size_t length = strnlen(text, NAME_BYTES_MAX - CUT_MARK_BYTES);
    while (length && (text[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    return intern_format("%.*s...#%016" PRIx64, (int)length, text, hash);
}

const char *name_bounded(const char *text)
{
    return strnlen(text, NAME_BYTES_MAX + 1) <= NAME_BYTES_MAX ? intern(text)
                                                               : cut(text, hash_text(text));
}

static void append(const char *piece, size_t size, void *argument)
{
    struct demangling *work = argument;
    size_t taken = SMALLER(size, TEXT_BYTES_MAX - work->length);
    memcpy(work->text + work->length, piece, taken);
    work->length += taken;
    if (taken < size)
        longjmp(work->too_long, 1);
}

/* Rust's older form is also valid C++, and so is tried first. */
static void *run_demanglers(void *argument)
{
    struct demangling *work = argument;
    if (setjmp(work->too_long))
        return NULL;
    work->is_complete =
        rust_demangle_callback(work->symbol, work->in_full ? DMGL_VERBOSE : 0, append, work);
    if (work->is_complete)
        return NULL;
    work->length = 0;
    work->is_complete = cplus_demangle_v3_callback(
        work->symbol,
        DMGL_ANSI | DMGL_NO_RECURSE_LIMIT | (work->in_full ? DMGL_PARAMS | DMGL_RET_DROP : 0),
        append, work);
    return NULL;
}

static void run_on_large_stack(struct demangling *work, size_t symbol_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(
            &attributes, PRINTER_STACK_BYTES + symbol_bytes * STACK_BYTES_PER_SYMBOL_BYTE) == 0 &&
        pthread_create(&thread, &attributes, run_demanglers, work) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

const char *demangle(const char *symbol, bool in_full)
{
    struct demangling work;
    work.symbol = symbol;
    work.in_full = in_full;
    work.is_complete = false;
    work.length = 0;
    size_t symbol_bytes = strlen(symbol);
    if (symbol_bytes <= USUAL_SYMBOL_BYTES)
        run_demanglers(&work);
    else if (symbol_bytes <= SYMBOL_BYTES_MAX)
        run_on_large_stack(&work, symbol_bytes);
    work.text[work.length] = '\0';
    if (work.is_complete)
        return name_bounded(work.text);
    /* The printer also gives up by itself, on types that nest very deeply. */
    return work.length >= NAME_BYTES_MAX ? cut(work.text, hash_text(symbol)) : NULL;
}
