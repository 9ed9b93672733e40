#include "src/runtime/base/names.h"

#include "src/format/record.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/notes.h"

static const char *const reserved[] = {
    [0] = "", [NAME_OTHER] = "(other)", [NAME_EMPTY] = "", [NAME_UNNAMED] = "(unnamed)"};

static struct lock lock;
static struct arena arena;
static struct index *by_hash = &index_empty;
static const char *texts[NAMES_MAX];
static uint32_t count = COUNT_OF(reserved);

const char *name_text(uint32_t name)
{
    return name < COUNT_OF(reserved) ? reserved[name] : texts[name % NAMES_MAX];
}

/* Leaves in `key` where a name that is not found belongs. */
static uint32_t find(const char *text, size_t length, uint64_t *key)
{
    for (*key = hash_bytes(HASH_SEED, text, length) | 1;; *key += 2) {
        uint32_t name = (uint32_t)index_get(ACQUIRE(by_hash), *key);
        if (!name || (strncmp(texts[name], text, length) == 0 && !texts[name][length]))
            return name;
    }
}

static uint32_t add(const char *text, size_t length)
{
    uint64_t key;
    uint32_t name = find(text, length, &key);
    if (name)
        return name;
    texts[count] = arena_copy(&arena, text, length);
    return texts[count] && index_set(&by_hash, &arena, key, count) ? count++ : NAME_OTHER;
}

uint32_t name_intern(const char *text, size_t length)
{
    if (length == 0)
        return NAME_EMPTY;
    if (length > LIMIT_NAME_BYTES) {
        note_add("Names longer than %d bytes were cut.", LIMIT_NAME_BYTES);
        length = LIMIT_NAME_BYTES;
    }
    uint64_t key;
    uint32_t name = find(text, length, &key);
    if (name)
        return name;
    lock_take(&lock);
    name = count < NAMES_MAX ? add(text, length) : NAME_OTHER;
    lock_release(&lock);
    if (name == NAME_OTHER)
        NOTE_ONCE("There are more than %d names; the rest are folded into (other).", NAMES_MAX);
    return name;
}
