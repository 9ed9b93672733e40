#include "src/runtime/base/names.h"

#include "src/format/record.h"
#include "src/runtime/base/index.h"
#include "src/runtime/base/notes.h"

static const char *const reserved[] = {
    [0] = "", [NAME_OTHER] = "(other)", [NAME_EMPTY] = "", [NAME_UNNAMED] = "(unnamed)"};

/* The last numbers are kept from serial names, which would use up any number. */
enum { SERIAL_FROM = 1024, NAMES_IN_RESERVE = 8192 };

/* Readers take no lock. */
static struct {
    struct lock lock;
    struct arena arena;
    struct index *by_hash, *family_sizes;
    uint32_t count;
} names = {.by_hash = &index_empty, .family_sizes = &index_empty, .count = COUNT_OF(reserved)};

/* By number. Apart from the rest, so that it takes no room in the library's file. */
static const char *texts[NAMES_MAX];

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
    return index_key_of_hash(hash);
}

static bool is_serial(const char *text, size_t length)
{
    return index_get(ACQUIRE(names.family_sizes), family_of(text, length)) >= SERIAL_FROM;
}

bool name_is_serial(uint32_t name)
{
    return name == NAME_OTHER || is_serial(name_text(name), strlen(name_text(name)));
}

/* Leaves in `key` where a name that is not found belongs. */
static uint32_t find(const char *text, size_t length, uint64_t *key)
{
    for (*key = index_key_of_hash(hash_bytes(HASH_SEED, text, length));; *key += 2) {
        uint32_t name = (uint32_t)index_get(ACQUIRE(names.by_hash), *key);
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
    if (names.count >= NAMES_MAX - NAMES_IN_RESERVE && is_serial(text, length))
        return NAME_OTHER;
    uint64_t family = family_of(text, length);
    index_set(&names.family_sizes, &names.arena, family, index_get(names.family_sizes, family) + 1);
    texts[names.count] = arena_copy(&names.arena, text, length);
    return texts[names.count] && index_set(&names.by_hash, &names.arena, key, names.count)
               ? names.count++
               : NAME_OTHER;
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
    lock_take(&names.lock);
    name = names.count < NAMES_MAX ? add(text, length) : NAME_OTHER;
    lock_release(&names.lock);
    if (name == NAME_OTHER)
        NOTE_ONCE("There are more than %d names; the rest are folded into (other).",
                  NAMES_MAX - NAMES_IN_RESERVE);
    return name;
}
