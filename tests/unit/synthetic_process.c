#include "tests/unit/synthetic_process.h"

#include <sys/mman.h>
#include <unistd.h>

#include "src/runtime/base/mappings.h"

enum { ENTRIES_MAX = 64, ENTRY_BYTES_MAX = 256, STACK_BYTES = STACK_WORDS * WORD };

/* call_before looks at the word before an address. */
enum { FIRST_CODE_AT = 2 * WORD };

/* .eh_frame_hdr. Its rows are relative to its start, so everything lies in one mapping. */
struct header {
    unsigned char version, frames_encoding, count_encoding, row_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, entry;
    } rows[ENTRIES_MAX];
};

struct synthetic synthetic;

static struct header *header;
static unsigned char *entry_ends[ENTRIES_MAX];
static size_t entry_count, code_size;

/* Makes the next pages usable, and leaves one after them that is not. Returns the last `size`
 * bytes before that one. */
static void *take_guarded(unsigned char **unused, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t whole_pages = (size + page - 1) / page * page;
    assert_int_equal(mprotect(*unused, whole_pages, PROT_READ | PROT_WRITE), 0);
    unsigned char *end = *unused + whole_pages;
    *unused = end + page;
    return end - size;
}

static void map_memory(void)
{
    enum { RESERVED_BYTES = 16 << 20 }; /* enough with pages of 64 KiB */
    unsigned char *unused =
        mmap(NULL, RESERVED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(unused, MAP_FAILED);
    synthetic.code = take_guarded(&unused, CODE_BYTES);
    synthetic.stack = take_guarded(&unused, STACK_BYTES);
    synthetic.table = header = take_guarded(&unused, sizeof *header);
    for (size_t i = 0; i < ENTRIES_MAX; i++)
        entry_ends[i] = (unsigned char *)take_guarded(&unused, ENTRY_BYTES_MAX) + ENTRY_BYTES_MAX;
}

int synthetic_reset(void **state)
{
    if (!header)
        map_memory();
    memset(synthetic.code, 0, CODE_BYTES);
    memset(synthetic.stack, 0, STACK_BYTES);
    *header = (struct header){.version = 1,
                              .frames_encoding = DW_EH_PE_pcrel_sdata4,
                              .count_encoding = DW_EH_PE_udata4,
                              .row_encoding = DW_EH_PE_datarel_sdata4};
    entry_count = 0;
    code_size = FIRST_CODE_AT;
    return 0;
}

static bool lies_within(uintptr_t address, size_t size, const void *area, size_t area_size)
{
    return address >= (uintptr_t)area && address - (uintptr_t)area <= area_size - size;
}

bool mapping_copy(struct checked_pages *checked, void *copy, uintptr_t address, size_t size)
{
    assert_int_equal(size % WORD, 0); /* the real one copies whole words */
    if (!lies_within(address, size, synthetic.code, CODE_BYTES) &&
        !lies_within(address, size, synthetic.stack, STACK_BYTES))
        return false;
    memcpy(copy, (const void *)address, size);
    return true;
}

void fill_randomly(void *start, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)start)[i] = (unsigned char)random_below(UCHAR_MAX + 1);
}

uintptr_t code_end(void)
{
    return (uintptr_t)synthetic.code + code_size;
}

uintptr_t add_code(struct bytes code)
{
    uintptr_t address = code_end();
    assert_true(code_size + code.size <= CODE_BYTES);
    memcpy(synthetic.code + code_size, code.start, code.size);
    code_size += code.size;
    return address;
}

/* `common` is NULL for a common entry itself. */
static const unsigned char *add_entry(const unsigned char *common, struct bytes contents)
{
    struct {
        uint32_t length, link;
    } head = {.length = (uint32_t)(sizeof head.link + contents.size)};
    assert_true(entry_count < ENTRIES_MAX && sizeof head + contents.size <= ENTRY_BYTES_MAX);
    unsigned char *entry = entry_ends[entry_count++] - contents.size - sizeof head;
    if (common)
        head.link = (uint32_t)(entry + sizeof head.length - common);
    memcpy(entry, &head, sizeof head);
    memcpy(entry + sizeof head, contents.start, contents.size);
    return entry;
}

const void *add_common_entry(struct bytes contents)
{
    return add_entry(NULL, contents);
}

void add_raw_function_entry(const void *common, uintptr_t start, struct bytes contents)
{
    uintptr_t entry = (uintptr_t)add_entry(common, contents);
    header->rows[header->count].start = (int32_t)(start - (uintptr_t)header);
    header->rows[header->count].entry = (int32_t)(entry - (uintptr_t)header);
    header->count++;
}

void add_function_entry(const void *common, uintptr_t start, uint32_t size,
                        struct bytes instructions)
{
    /* The unwinder takes the start from the header, so it is left as 0 here. */
    struct {
        uint32_t start, size;
        unsigned char augmentation_length, instructions[ENTRY_BYTES_MAX];
    } fields = {.size = size};
    assert_true(instructions.size <= sizeof fields.instructions);
    memcpy(fields.instructions, instructions.start, instructions.size);
    size_t used = offsetof(__typeof__(fields), instructions) + instructions.size;
    add_raw_function_entry(common, start, (struct bytes){&fields, used});
}
