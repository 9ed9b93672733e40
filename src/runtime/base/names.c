#include "src/runtime/base/names.h"

#include "src/format/record.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/notes.h"

static const char *const reserved[] = {
    [0] = "", [NAME_OTHER] = "(other)", [NAME_EMPTY] = "", [NAME_UNNAMED] = "(unnamed)"};

/* The last numbers are kept from serial names, which would use up any number. */
enum { SERIAL_FROM = 1024, NAMES_IN_RESERVE = 8192 };

static struct lock lock;
static struct arena arena;
static struct index *by_hash = &index_empty;
static struct index *family_sizes = &index_empty;
static const char *texts[NAMES_MAX];
static uint32_t count = COUNT_OF(reserved);

const char *name_text(uint32_t name)
{
    return name < COUNT_OF(reserved) ? reserved[name] : texts[name % NAMES_MAX];
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* The same for texts that differ only in their digits. */
static uint64_t family_of(const char *text, size_t length)
{
    uint64_t hash = HASH_SEED;
    for (size_t i = 0; i < length; i++)
        if (!is_digit(text[i]))
            hash = hash_bytes(hash, &text[i], 1);
        else if (i == 0 || !is_digit(text[i - 1]))
            hash = hash_bytes(hash, "0", 1);
    return hash | 1;
}

static bool is_serial(const char *text, size_t length)
{
    return index_get(ACQUIRE(family_sizes), family_of(text, length)) >= SERIAL_FROM;
}

bool name_is_serial(uint32_t name)
{
    return name == NAME_OTHER || is_serial(name_text(name), strlen(name_text(name)));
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
    if (count >= NAMES_MAX - NAMES_IN_RESERVE && is_serial(text, length))
        return NAME_OTHER;
    uint64_t family = family_of(text, length);
    index_set(&family_sizes, &arena, family, index_get(family_sizes, family) + 1);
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
        NOTE_ONCE("There are more than %d names; the rest are folded into (other).",
                  NAMES_MAX - NAMES_IN_RESERVE);
    return name;
}
