/* AArch64: the effect of the instructions that prologues and epilogues use. */
#include "src/runtime/base/unwind/instructions.h"

#if defined(__aarch64__)

enum { WORD = 8, INSTRUCTION_BYTES = 4 };

static unsigned field(uint32_t code, unsigned lowest, unsigned bits)
{
    return code >> lowest & ((1U << bits) - 1);
}

static intptr_t signed_field(uint32_t code, unsigned lowest, unsigned bits)
{
    return (int32_t)(code << (32 - lowest - bits)) >> (32 - bits);
}

static bool copy_instruction(struct checked_pages *checked, uintptr_t address, uint32_t *code)
{
    uint32_t pair[2];
    if (address % INSTRUCTION_BYTES || !mapping_copy(checked, pair, address - address % WORD, WORD))
        return false;
    *code = pair[address % WORD / INSTRUCTION_BYTES];
    return true;
}

static bool is_direct_call(uint32_t code)
{
    return code >> 26 == 0x25;
}

/* blr, with or without a signature. */
static bool is_indirect_call(uint32_t code)
{
    return (code & 0xfefff000) == 0xd63f0000;
}

/* As data, register 31 is zero and not the stack pointer. */
static void transfer(struct dry_run *run, bool loads, unsigned number, uintptr_t address)
{
    uintptr_t *registers = run->processor.registers;
    if (!loads)
        dry_run_store(run, address, number == REGISTER_SP ? 0 : registers[number]);
    else if (number != REGISTER_SP)
        registers[number] = dry_run_load(run, address);
}

/* Loads and stores of one register or two, at a constant distance from their base. */
static void access_stack(struct dry_run *run, uint32_t code)
{
    enum { POST_INDEXED = 1, PRE_INDEXED = 3 };
    bool is_pair = (code & 0x3a000000) == 0x28000000, is_vector = field(code, 26, 1);
    bool is_scaled = (code & 0x3b000000) == 0x39000000;
    unsigned size = field(code, 30, 2), base = field(code, 5, 5), mode = 0;
    intptr_t offset = (intptr_t)field(code, 10, 12) << size;
    if (is_pair) {
        mode = field(code, 23, 2);
        offset = signed_field(code, 15, 7) * (4 << (is_vector ? size : size / 2));
    } else if ((code & 0x3b200000) == 0x38000000) {
        mode = field(code, 10, 2);
        offset = signed_field(code, 12, 9);
    } else if (!is_scaled) {
        return;
    }
    uintptr_t *registers = run->processor.registers, moved = known_plus(registers[base], offset);
    uintptr_t address = mode == POST_INDEXED ? registers[base] : moved;
    if (base != REGISTER_SP && base != REGISTER_FP)
        address = 0;
    if (mode == POST_INDEXED || mode == PRE_INDEXED)
        registers[base] = moved;
    if (is_vector || size != (is_pair ? 2 : 3) || (!is_pair && field(code, 23, 1)))
        return;
    transfer(run, field(code, 22, 1), field(code, 0, 5), address);
    if (is_pair)
        transfer(run, field(code, 22, 1), field(code, 10, 5), known_plus(address, WORD));
}

/* Others are passed over: what they write is never a frame's address by the time of the return. */
static void move_words(struct dry_run *run, uint32_t code)
{
    uintptr_t *registers = run->processor.registers, *result = &registers[field(code, 0, 5)];
    if ((code & 0xbf800000) == 0x91000000) { /* add or sub, of a constant */
        intptr_t amount = (intptr_t)field(code, 10, 12) << (field(code, 22, 1) ? 12 : 0);
        *result = known_plus(registers[field(code, 5, 5)], field(code, 30, 1) ? -amount : amount);
    } else if ((code & 0xffe0ffe0) == 0xaa0003e0 && field(code, 0, 5) != REGISTER_SP) { /* mov */
        *result = field(code, 16, 5) == REGISTER_SP ? 0 : registers[field(code, 16, 5)];
    } else if ((code & 0xbfe00000) == 0x8b200000 || (code & 0xff800000) == 0x92000000 ||
               (code & 0xffa0f800) == 0x04205000) { /* add or sub of a register, and, addvl */
        *result = 0;
    } else {
        access_stack(run, code);
    }
}

enum flow instruction_apply(struct dry_run *run, uintptr_t *target)
{
    struct processor *processor = &run->processor;
    uintptr_t pc = processor->pc;
    uint32_t code;
    if (!copy_instruction(run->checked, pc, &code) || code >> 16 == 0 || code >> 21 == 0x6a1)
        return FLOW_UNKNOWN; /* udf, brk */
    processor->pc += INSTRUCTION_BYTES;
    if (is_direct_call(code) || is_indirect_call(code)) {
        processor->registers[REGISTER_RA] = 0;
        return FLOW_CALL;
    }
    if ((code & 0xfffff000) == 0xd65f0000) { /* ret, with or without a signature */
        unsigned link = field(code, 11, 1) ? REGISTER_RA : field(code, 5, 5);
        processor->pc = processor->registers[link] & ADDRESS_BITS;
        return FLOW_RETURN;
    }
    if (code >> 25 == 0x6b) /* br */
        return FLOW_UNKNOWN;
    if (code >> 26 == 0x05) { /* b */
        processor->pc = pc + (uintptr_t)(signed_field(code, 0, 26) * INSTRUCTION_BYTES);
        return FLOW_ONWARD;
    }
    bool tests_bit = (code & 0x7e000000) == 0x36000000;
    if (tests_bit || (code & 0x7e000000) == 0x34000000 || code >> 24 == 0x54) {
        *target = pc + (uintptr_t)(signed_field(code, 5, tests_bit ? 14 : 19) * INSTRUCTION_BYTES);
        return FLOW_BRANCH;
    }
    move_words(run, code);
    return FLOW_ONWARD;
}

enum call_kind call_before(uintptr_t address, struct checked_pages *checked)
{
    uint32_t code;
    if (!copy_instruction(checked, address - INSTRUCTION_BYTES, &code))
        return CALL_NONE;
    return is_direct_call(code) ? CALL_DIRECT : is_indirect_call(code) ? CALL_INDIRECT : CALL_NONE;
}

#endif
