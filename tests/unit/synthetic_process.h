/* A made-up process for the unwinder's tests: code, a stack and unwind tables, all filled in by the
 * test. It stands in for mapping_copy, so that nothing but its code and its stack can be read. */
#ifndef HPCPROF_TESTS_SYNTHETIC_PROCESS_H
#define HPCPROF_TESTS_SYNTHETIC_PROCESS_H

#include "src/runtime/base/unwind/cfi.h"
#include "tests/unit/unit.h"

enum { WORD = 8, CODE_BYTES = 8192, STACK_WORDS = 32768 };

struct synthetic {
    unsigned char *code;
    uintptr_t *stack;  /* its lowest word */
    const void *table; /* .eh_frame_hdr */
};

extern struct synthetic synthetic;

/* Empties the process. Has the signature of a cmocka setup function. */
int synthetic_reset(void **state);

#define SYNTHETIC_TEST(function) cmocka_unit_test_setup(function, synthetic_reset)

struct bytes {
    const void *start;
    size_t size;
};

#define ARRAY_OF(type, ...) \
    ((struct bytes){(const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})})
#define BYTES(...) ARRAY_OF(unsigned char, __VA_ARGS__)
#define STRING(literal) ((struct bytes){literal, sizeof(literal) - 1})

void fill_randomly(void *start, size_t size);

/* ---- Code and stack */

/* Appends to the code, and returns the address of what was added. */
uintptr_t add_code(struct bytes code);

/* Where the next code will go. */
uintptr_t code_end(void);

static inline uintptr_t stack_address(size_t word)
{
    return (uintptr_t)&synthetic.stack[word];
}

/* ---- Unwind tables */

/* From the DWARF 5 standard, and on purpose not shared with the code under test. */
enum {
    DW_CFA_nop = 0x00,
    DW_CFA_set_loc = 0x01,
    DW_CFA_advance_loc1 = 0x02,
    DW_CFA_advance_loc2 = 0x03,
    DW_CFA_advance_loc4 = 0x04,
    DW_CFA_offset_extended = 0x05,
    DW_CFA_restore_extended = 0x06,
    DW_CFA_undefined = 0x07,
    DW_CFA_same_value = 0x08,
    DW_CFA_register = 0x09,
    DW_CFA_remember_state = 0x0a,
    DW_CFA_restore_state = 0x0b,
    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_def_cfa_expression = 0x0f,
    DW_CFA_expression = 0x10,
    DW_CFA_offset_extended_sf = 0x11,
    DW_CFA_def_cfa_sf = 0x12,
    DW_CFA_def_cfa_offset_sf = 0x13,
    DW_CFA_val_offset = 0x14,
    DW_CFA_val_offset_sf = 0x15,
    DW_CFA_val_expression = 0x16,
    DW_CFA_AARCH64_negate_ra_state = 0x2d,
    DW_CFA_GNU_args_size = 0x2e,
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
    DW_OP_deref = 0x06,
    DW_OP_and = 0x1a,
    DW_OP_plus = 0x22,
    DW_OP_shl = 0x24,
    DW_OP_ge = 0x2a,
    DW_OP_lit0 = 0x30,
    DW_OP_breg0 = 0x70,
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_udata2 = 0x02,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_pcrel_sdata4 = 0x1b,
    DW_EH_PE_datarel_sdata4 = 0x3b,
};

/* LEB128: a number from -64 to 63 in one byte, and one from -8192 to 8191 in two. */
#define LEB1(number) ((unsigned)(number) % 128)
#define LEB2(number) LEB1(number) + 128, LEB1((unsigned)(number) / 128)

/* A common entry's fields after its augmentation: code in bytes, and offsets in words downwards. */
#define USUAL_FACTORS 1, LEB1(-WORD), REGISTER_RA

/* The rule just after x86-64's call instruction, which any processor's table can state. */
#define AFTER_A_CALL DW_CFA_def_cfa, REGISTER_SP, WORD, DW_CFA_offset + REGISTER_RA, 1

#define USUAL_COMMON_ENTRY \
    BYTES(1, 'z', 'R', 0, USUAL_FACTORS, 1, DW_EH_PE_pcrel_sdata4, AFTER_A_CALL)
#define SIGNAL_COMMON_ENTRY BYTES(1, 'z', 'R', 'S', 0, USUAL_FACTORS, 1, DW_EH_PE_pcrel_sdata4)

/* Each entry ends where a page that cannot be read begins, so a read past its end is a crash. The
 * contents are what follows the entry's length and its id or link. */
const void *add_common_entry(struct bytes contents);

/* Functions are added in the order of their addresses. */
void add_raw_function_entry(const void *common, uintptr_t start, struct bytes contents);

/* With the fields that go with USUAL_COMMON_ENTRY. */
void add_function_entry(const void *common, uintptr_t start, uint32_t size,
                        struct bytes instructions);

#endif
