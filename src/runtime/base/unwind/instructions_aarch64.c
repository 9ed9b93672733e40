/* AArch64: the effect of the instructions that prologues and epilogues use. */
#include "src/runtime/base/unwind/instructions.h"

#if defined(UNWIND_AARCH64)

enum { WORD = 8, INSTRUCTION_BYTES = 4 };

/* As data, and not as an address, the stack pointer's number stands for the constant 0. */
enum { ZERO_REGISTER = REGISTER_SP };

/* Every instruction is 32 bits. Some of them say which it is, and a pattern matches those. */
struct pattern {
    uint32_t mask, bits;
};

// clang-format off
static const struct pattern
    UNDEFINED           = {0xffff0000, 0x00000000}, /* udf */
    BREAKPOINT          = {0xffe00000, 0xd4200000}, /* brk */
    DIRECT_CALL         = {0xfc000000, 0x94000000}, /* bl */
    INDIRECT_CALL       = {0xfefff000, 0xd63f0000}, /* blr, with or without a signature */
    RETURN              = {0xfffff000, 0xd65f0000}, /* ret, with or without a signature */
    JUMP_TO_REGISTER    = {0xfe000000, 0xd6000000}, /* br; matches the two above as well */
    JUMP                = {0xfc000000, 0x14000000}, /* b */
    BRANCH_ON_FLAGS     = {0xff000000, 0x54000000}, /* b.eq and its like */
    BRANCH_ON_ZERO      = {0x7e000000, 0x34000000}, /* cbz, cbnz */
    BRANCH_ON_BIT       = {0x7e000000, 0x36000000}, /* tbz, tbnz */
    ADD_CONSTANT        = {0xbf800000, 0x91000000}, /* add, sub; also mov to or from sp */
    ADD_REGISTER        = {0xbfe00000, 0x8b200000}, /* add, sub, in the form that can name sp */
    ADD_VECTOR_LENGTHS  = {0xffa0f800, 0x04205000}, /* addvl, addpl */
    AND_CONSTANT        = {0xff800000, 0x92000000}, /* and */
    MOVE                = {0xffe0ffe0, 0xaa0003e0}, /* mov */
    ACCESS_PAIR         = {0x3a000000, 0x28000000}, /* ldp, stp */
    ACCESS_SCALED       = {0x3b000000, 0x39000000}, /* ldr, str: an offset in units of the size */
    ACCESS_UNSCALED     = {0x3b200000, 0x38000000}; /* ldr, str, ldur, stur: an offset in bytes */

/* The other bits are its operands. */
struct field {
    unsigned lowest, width;
};

static const struct field
    RESULT              = {0, 5},   /* of a load or store, the register that is transferred */
    SOURCE              = {5, 5},   /* of a load or store, the base of the address */
    MOVE_SOURCE         = {16, 5},
    CONSTANT            = {10, 12}, /* also the offset of ACCESS_SCALED */
    CONSTANT_IS_SHIFTED = {22, 1},  /* by its own width */
    SUBTRACTS           = {30, 1},
    RETURN_IS_SIGNED    = {11, 1},  /* retaa and retab, which name no register */
    JUMP_DISTANCE       = {0, 26},  /* distances are in instructions */
    BRANCH_DISTANCE     = {5, 19},
    BIT_BRANCH_DISTANCE = {5, 14},
    ACCESS_SIZE         = {30, 2},
    ACCESS_IS_VECTOR    = {26, 1},
    ACCESS_LOADS        = {22, 1},
    LOAD_EXTENDS_SIGN   = {23, 1},  /* of one register; at the size of a word, a prefetch */
    UNSCALED_OFFSET     = {12, 9},
    UNSCALED_INDEXING   = {10, 2},
    PAIR_SECOND         = {10, 5},
    PAIR_OFFSET         = {15, 7},
    PAIR_INDEXING       = {23, 2};
// clang-format on

static bool matches(uint32_t code, struct pattern pattern)
{
    return (code & pattern.mask) == pattern.bits;
}

static unsigned value_of(uint32_t code, struct field field)
{
    return code >> field.lowest & ((1U << field.width) - 1);
}

/* Moves the field to the top of the word, and shifts it down with its sign. */
static intptr_t signed_value_of(uint32_t code, struct field field)
{
    return (int32_t)(code << (32 - field.lowest - field.width)) >> (32 - field.width);
}

/* Memory is copied in whole words, and each holds two instructions. */
static bool copy_instruction(struct checked_pages *checked, uintptr_t address, uint32_t *code)
{
    uint32_t pair[2];
    if (address % INSTRUCTION_BYTES || !mapping_copy(checked, pair, address - address % WORD, WORD))
        return false;
    *code = pair[address % WORD / INSTRUCTION_BYTES];
    return true;
}

/* ---- Loads and stores */

/* Whether the offset is also added to the base register: [sp], #16 after, or [sp, #-16]! before. */
enum { POST_INDEXED = 1, PRE_INDEXED = 3 };

/* A load or store of one register or two, at a constant distance from its base. */
struct access {
    intptr_t offset;
    unsigned indexing;
    bool is_pair;
    bool moves_words; /* whole general registers, which alone can hold a frame's address */
};

static struct access decode_pair(uint32_t code)
{
    enum { SMALLEST_BYTES = 4, WORD_SIZE = 2 };
    unsigned size = value_of(code, ACCESS_SIZE);
    bool is_vector = value_of(code, ACCESS_IS_VECTOR);
    intptr_t register_bytes = SMALLEST_BYTES;
    if (is_vector)
        register_bytes <<= size;
    else if (size >= WORD_SIZE)
        register_bytes = WORD;
    return (struct access){.offset = signed_value_of(code, PAIR_OFFSET) * register_bytes,
                           .indexing = value_of(code, PAIR_INDEXING),
                           .is_pair = true,
                           .moves_words = !is_vector && size == WORD_SIZE};
}

static struct access decode_single(uint32_t code)
{
    intptr_t bytes = (intptr_t)1 << value_of(code, ACCESS_SIZE);
    struct access access = {.moves_words = bytes == WORD && !value_of(code, ACCESS_IS_VECTOR) &&
                                           !value_of(code, LOAD_EXTENDS_SIGN)};
    if (matches(code, ACCESS_SCALED)) {
        access.offset = value_of(code, CONSTANT) * bytes;
    } else {
        access.offset = signed_value_of(code, UNSCALED_OFFSET);
        access.indexing = value_of(code, UNSCALED_INDEXING);
    }
    return access;
}

static uintptr_t data_in(const struct dry_run *run, unsigned number)
{
    return number == ZERO_REGISTER ? 0 : run->processor.registers[number];
}

static void transfer(struct dry_run *run, bool loads, unsigned number, uintptr_t address)
{
    if (!loads)
        dry_run_store(run, address, data_in(run, number));
    else if (number != ZERO_REGISTER)
        run->processor.registers[number] = dry_run_load(run, address);
}

static void apply_access(struct dry_run *run, uint32_t code, struct access access)
{
    unsigned base_number = value_of(code, SOURCE);
    uintptr_t *base = &run->processor.registers[base_number];
    uintptr_t moved = known_plus(*base, access.offset);
    uintptr_t address = access.indexing == POST_INDEXED ? *base : moved;
    if (access.indexing == POST_INDEXED || access.indexing == PRE_INDEXED)
        *base = moved;
    if (!access.moves_words)
        return;

    /* Other registers point to the program's data, which is not worth a check of its page. */
    if (base_number != REGISTER_SP && base_number != REGISTER_FP)
        address = NOT_KNOWN;
    bool loads = value_of(code, ACCESS_LOADS);
    transfer(run, loads, value_of(code, RESULT), address);
    if (access.is_pair)
        transfer(run, loads, value_of(code, PAIR_SECOND), known_plus(address, WORD));
}

/* ---- Instructions */

static intptr_t constant_added(uint32_t code)
{
    intptr_t amount = value_of(code, CONSTANT);
    if (value_of(code, CONSTANT_IS_SHIFTED))
        amount <<= CONSTANT.width;
    return value_of(code, SUBTRACTS) ? -amount : amount;
}

/* Others are passed over: what they write is never a frame's address by the time of the return. */
static void move_words(struct dry_run *run, uint32_t code)
{
    uintptr_t *registers = run->processor.registers;
    unsigned result = value_of(code, RESULT);
    if (matches(code, ADD_CONSTANT))
        registers[result] = known_plus(registers[value_of(code, SOURCE)], constant_added(code));
    else if (matches(code, MOVE) && result != ZERO_REGISTER)
        registers[result] = data_in(run, value_of(code, MOVE_SOURCE));
    else if (matches(code, ADD_REGISTER) || matches(code, AND_CONSTANT) ||
             matches(code, ADD_VECTOR_LENGTHS))
        registers[result] = NOT_KNOWN; /* as after alloca, until it is set from the frame pointer */
    else if (matches(code, ACCESS_PAIR))
        apply_access(run, code, decode_pair(code));
    else if (matches(code, ACCESS_SCALED) || matches(code, ACCESS_UNSCALED))
        apply_access(run, code, decode_single(code));
}

static uintptr_t destination(uintptr_t pc, uint32_t code, struct field distance)
{
    return pc + (uintptr_t)(signed_value_of(code, distance) * INSTRUCTION_BYTES);
}

enum flow instruction_apply(struct dry_run *run, uintptr_t *target)
{
    struct processor *processor = &run->processor;
    uintptr_t pc = processor->pc;
    uint32_t code;
    if (!copy_instruction(run->checked, pc, &code) || matches(code, UNDEFINED) ||
        matches(code, BREAKPOINT))
        return FLOW_UNKNOWN;
    processor->pc += INSTRUCTION_BYTES;

    if (matches(code, DIRECT_CALL) || matches(code, INDIRECT_CALL)) {
        processor->registers[REGISTER_RA] = NOT_KNOWN;
        return FLOW_CALL;
    }
    if (matches(code, RETURN)) {
        unsigned link = value_of(code, RETURN_IS_SIGNED) ? REGISTER_RA : value_of(code, SOURCE);
        processor->pc = processor->registers[link] & ADDRESS_BITS;
        return FLOW_RETURN;
    }
    if (matches(code, JUMP_TO_REGISTER))
        return FLOW_UNKNOWN;
    if (matches(code, JUMP)) {
        processor->pc = destination(pc, code, JUMP_DISTANCE);
        return FLOW_ONWARD;
    }
    if (matches(code, BRANCH_ON_BIT)) {
        *target = destination(pc, code, BIT_BRANCH_DISTANCE);
        return FLOW_BRANCH;
    }
    if (matches(code, BRANCH_ON_ZERO) || matches(code, BRANCH_ON_FLAGS)) {
        *target = destination(pc, code, BRANCH_DISTANCE);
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
    if (matches(code, DIRECT_CALL))
        return CALL_DIRECT;
    return matches(code, INDIRECT_CALL) ? CALL_INDIRECT : CALL_NONE;
}

#endif
