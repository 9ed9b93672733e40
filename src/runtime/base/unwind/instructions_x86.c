/* x86-64: the length of any instruction, and the effect of those that prologues and epilogues use.
 *
 * An instruction has up to 15 bytes, and every part but the opcode may be absent:
 *
 *     prefixes   escape to a map   opcode   ModRM   SIB   displacement   immediate
 *                                           `------- the operand ------'
 *
 * The escape chooses one of four maps of opcodes; vector instructions have a longer one, VEX or
 * EVEX. The ModRM byte names a register, and a second one or an address. The SIB byte gives that
 * address a base and an index. Both have three bits for a register, and the REX prefix has a fourth
 * for each. */
#include "src/runtime/base/unwind/instructions.h"

#if defined(UNWIND_X86_64)

enum { WORD = 8, PREFIXES_MAX = 14 };

/* Code is decoded from a copy of one window. Zeros follow it, so that no read needs a check. */
enum { WINDOW_BYTES = 16, PADDED_BYTES = 64 };

/* What follows each opcode, sixteen to a line:
 *   .  nothing     m  an operand (ModRM)     x  not valid, or a prefix
 *   b  a byte      B  an operand and a byte
 *   z  4 bytes, or 2 with an operand-size prefix; Z likewise, after an operand
 *   w  2 bytes     e  3 bytes     a  8 bytes     v  as wide as its register
 *   t  an operand and, for `test`, an immediate */
static const char one_byte_shapes[] = "mmmmbzxxmmmmbzxx"
                                      "mmmmbzxxmmmmbzxx"
                                      "mmmmbzxxmmmmbzxx"
                                      "mmmmbzxxmmmmbzxx"
                                      "xxxxxxxxxxxxxxxx"
                                      "................"
                                      "xxxmxxxxzZbB...."
                                      "bbbbbbbbbbbbbbbb"
                                      "BZxBmmmmmmmmmmmm"
                                      "..........x....."
                                      "aaaa....bz......"
                                      "bbbbbbbbvvvvvvvv"
                                      "BBw.xxBZe.xxxxxx"
                                      "mmmmxxx.mmmmmmmm"
                                      "bbbbbbbbzzxb...."
                                      "xxxxx.tt......mm";

/* After 0x0f. */
static const char two_byte_shapes[] = "mmmmx.....xxxm.B"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmxxxxmmmmmmmm"
                                      "......x.xxxxxxxx"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "BBBBmmm.mmmmmmmm"
                                      "zzzzzzzzzzzzzzzz"
                                      "mmmmmmmmmmmmmmmm"
                                      "...mBmxx...mBmmm"
                                      "mmmmmmmmmxBmmmmm"
                                      "mmBmBBBm........"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmm"
                                      "mmmmmmmmmmmmmmmx";

enum map { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };

enum {
    PREFIX_ES = 0x26, /* the six segments */
    PREFIX_CS = 0x2e,
    PREFIX_SS = 0x36,
    PREFIX_DS = 0x3e,
    PREFIX_FS = 0x64,
    PREFIX_GS = 0x65,
    PREFIX_16_BIT = 0x66,
    PREFIX_ADDRESS_SIZE = 0x67,
    PREFIX_LOCK = 0xf0,
    PREFIX_REPNE = 0xf2,
    PREFIX_REP = 0xf3,
    PREFIX_REX = 0x40, /* with any of the REX bits */
    PREFIX_REX_LAST = 0x4f,
};

/* The fourth bit of the base, the index and the register; and whether operands are whole words. */
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

enum { ESCAPE_0F = 0x0f, ESCAPE_38 = 0x38, ESCAPE_3A = 0x3a };
enum { SHORT_VEX = 0xc5, VEX = 0xc4, EVEX = 0x62 };
enum { SHORT_VEX_BYTES = 2, VEX_BYTES = 3, EVEX_BYTES = 4, VEX_MAP_BITS = 7 };

/* The opcodes of the one-byte map that a dry run acts on. "Other" is the operand's second half. */
enum {
    ADD_TO_OTHER = 0x01,
    ADD_TO_REG = 0x03,
    AND_TO_OTHER = 0x21,
    AND_TO_REG = 0x23,
    SUB_FROM_OTHER = 0x29,
    SUB_FROM_REG = 0x2b,
    PUSH_RAX = 0x50, /* and so on, for eight registers */
    PUSH_RDI = 0x57,
    POP_RAX = 0x58,
    POP_RDI = 0x5f,
    PUSH_CONSTANT = 0x68,
    PUSH_BYTE = 0x6a,
    BRANCH_FIRST = 0x70, /* one for each condition */
    BRANCH_LAST = 0x7f,
    CALCULATE_WITH_CONSTANT = 0x81,
    CALCULATE_WITH_BYTE = 0x83,
    MOVE_TO_OTHER = 0x89,
    MOVE_TO_REG = 0x8b,
    LOAD_ADDRESS = 0x8d,
    POP_OTHER = 0x8f,
    PUSH_FLAGS = 0x9c,
    POP_FLAGS = 0x9d,
    RETURN_AND_POP = 0xc2,
    RETURN = 0xc3,
    ENTER = 0xc8,
    LEAVE = 0xc9,
    LOOP_FIRST = 0xe0, /* branches on rcx */
    LOOP_LAST = 0xe3,
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    TEST_BYTE = 0xf6,
    INDIRECT = 0xff,
};

/* In MAP_0F. */
enum { LONG_BRANCH_FIRST = 0x80, LONG_BRANCH_LAST = 0x8f };

/* Some opcodes stand for several operations, and the operand's first half says which. */
enum { CALCULATE_ADD = 0, CALCULATE_AND = 4, CALCULATE_SUB = 5, CALCULATE_COMPARE = 7 };
enum { INDIRECT_CALL = 2, INDIRECT_JUMP = 4, INDIRECT_PUSH = 6 };
enum { TEST_LAST = 1 }; /* those after it are not, neg, mul and div */

/* What the operand's second half is. */
enum { MODE_MEMORY, MODE_MEMORY_PLUS_BYTE, MODE_MEMORY_PLUS_4_BYTES, MODE_REGISTER };

/* As instructions number them. */
enum { RSP = 4, RBP = 5, R8 = 8, NO_REGISTER = 16, RIP };

struct instruction {
    const unsigned char *next; /* the first byte that has not been decoded */
    unsigned map, opcode, rex;
    bool is_16_bit, is_vector;
    unsigned reg;  /* the operand's first half: a register, or more of the opcode */
    unsigned base; /* its second half: a register or, with `in_memory`, an address's base */
    bool in_memory;
    intptr_t displacement, immediate;
};

/* ---- Decoding */

static intptr_t take_signed(struct instruction *instruction, size_t size)
{
    if (size == 0)
        return 0;
    uint64_t word;
    memcpy(&word, instruction->next, sizeof word);
    instruction->next += size;
    size_t unused_bits = (sizeof word - size) * CHAR_BIT;
    return (intptr_t)(word << unused_bits) >> unused_bits;
}

static bool is_rex(unsigned byte)
{
    return byte >= PREFIX_REX && byte <= PREFIX_REX_LAST;
}

// clang-format off
static const bool is_prefix[UCHAR_MAX + 1] = {
    [PREFIX_REX ... PREFIX_REX_LAST] = true,
    [PREFIX_ES] = true, [PREFIX_CS] = true, [PREFIX_SS] = true,
    [PREFIX_DS] = true, [PREFIX_FS] = true, [PREFIX_GS] = true,
    [PREFIX_16_BIT] = true, [PREFIX_ADDRESS_SIZE] = true,
    [PREFIX_LOCK] = true, [PREFIX_REPNE] = true, [PREFIX_REP] = true,
};
// clang-format on

static void take_prefixes(struct instruction *instruction)
{
    const unsigned char *end = instruction->next + PREFIXES_MAX;
    while (is_prefix[*instruction->next] && instruction->next < end) {
        unsigned prefix = *instruction->next++;
        instruction->rex = is_rex(prefix) ? prefix : 0; /* it counts only as the last */
        if (prefix == PREFIX_16_BIT)
            instruction->is_16_bit = true;
    }
}

static void take_escape(struct instruction *instruction)
{
    const unsigned char *escape = instruction->next;
    switch (escape[0]) {
    case SHORT_VEX:
        instruction->is_vector = true;
        instruction->map = MAP_0F;
        instruction->next += SHORT_VEX_BYTES;
        break;
    case VEX:
    case EVEX:
        instruction->is_vector = true;
        instruction->map = escape[1] & VEX_MAP_BITS;
        instruction->next += escape[0] == VEX ? VEX_BYTES : EVEX_BYTES;
        break;
    case ESCAPE_0F:
        instruction->map = MAP_0F;
        instruction->next++;
        if (escape[1] == ESCAPE_38 || escape[1] == ESCAPE_3A) {
            instruction->map = escape[1] == ESCAPE_38 ? MAP_0F38 : MAP_0F3A;
            instruction->next++;
        }
        break;
    default:
        break;
    }
}

/* ModRM and SIB bytes both have fields of two, three and three bits. */
struct fields {
    unsigned high, middle, low;
};

static struct fields take_fields(struct instruction *instruction)
{
    unsigned byte = *instruction->next++;
    return (struct fields){.high = byte >> 6, .middle = byte >> 3 & 7, .low = byte & 7};
}

static unsigned with_rex_bit(const struct instruction *instruction, unsigned number, unsigned bit)
{
    return instruction->rex & bit ? number + R8 : number;
}

/* Two registers' numbers have other meanings in an address. RSP as the base says that a SIB byte
 * follows, and as the index there, that there is none. RBP with no displacement says that there is
 * a displacement and no base, which without a SIB byte means relative to the instruction. */
static void take_operand(struct instruction *instruction)
{
    struct fields modrm = take_fields(instruction);
    unsigned mode = modrm.high, base = modrm.low;
    instruction->reg = with_rex_bit(instruction, modrm.middle, REX_R);
    instruction->in_memory = mode != MODE_REGISTER;

    bool has_sib = instruction->in_memory && base == RSP;
    bool has_index = false;
    if (has_sib) {
        struct fields sib = take_fields(instruction);
        base = sib.low;
        has_index = with_rex_bit(instruction, sib.middle, REX_X) != RSP;
    }
    bool has_base = mode != MODE_MEMORY || base != RBP;
    if (mode == MODE_MEMORY_PLUS_BYTE)
        instruction->displacement = take_signed(instruction, sizeof(int8_t));
    else if (mode == MODE_MEMORY_PLUS_4_BYTES || !has_base)
        instruction->displacement = take_signed(instruction, sizeof(int32_t));

    if (has_base && !has_index)
        instruction->base = with_rex_bit(instruction, base, REX_B);
    else
        instruction->base = has_sib ? NO_REGISTER : RIP;
}

/* For an opcode that stands for several operations. */
static unsigned operation_of(const struct instruction *instruction)
{
    return instruction->reg % R8;
}

static int shape_of(const struct instruction *instruction)
{
    if (instruction->map == MAP_ONE_BYTE)
        return one_byte_shapes[instruction->opcode];
    if (instruction->map == MAP_0F)
        return two_byte_shapes[instruction->opcode];
    return instruction->map == MAP_0F3A ? 'B' : 'm';
}

static size_t usual_immediate_size(const struct instruction *instruction)
{
    bool is_16_bit = instruction->is_16_bit && !(instruction->rex & REX_W);
    return is_16_bit ? sizeof(int16_t) : sizeof(int32_t);
}

static size_t immediate_size(const struct instruction *instruction, int shape)
{
    switch (shape) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'z':
    case 'Z':
        return usual_immediate_size(instruction);
    case 'v':
        return instruction->rex & REX_W ? WORD : usual_immediate_size(instruction);
    case 'a':
        return WORD;
    case 't':
        if (operation_of(instruction) > TEST_LAST)
            return 0;
        return instruction->opcode == TEST_BYTE ? 1 : usual_immediate_size(instruction);
    default:
        return 0;
    }
}

static bool decode(struct instruction *instruction)
{
    take_prefixes(instruction);
    take_escape(instruction);
    instruction->opcode = *instruction->next++;
    int shape = shape_of(instruction);
    if (shape == 'm' || shape == 'B' || shape == 'Z' || shape == 't')
        take_operand(instruction);
    instruction->immediate = take_signed(instruction, immediate_size(instruction, shape));
    return shape != 'x';
}

/* ---- Effects */

/* DWARF has the first eight registers in another order than instructions do. */
static uintptr_t *place_of(struct dry_run *run, unsigned number)
{
    static const unsigned char in_dwarf[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    return &run->processor.registers[in_dwarf[number]];
}

static uintptr_t address_of(struct dry_run *run, const struct instruction *instruction)
{
    if (instruction->base >= NO_REGISTER)
        return NOT_KNOWN;
    return known_plus(*place_of(run, instruction->base), instruction->displacement);
}

/* The value of the operand's second half. Most registers point to the program's data, which is not
 * worth a check of its page, so only the stack is read. */
static uintptr_t value_of_other(struct dry_run *run, const struct instruction *instruction)
{
    enum { RED_ZONE_BYTES = 128 }; /* below the stack pointer, and still the function's */
    if (!instruction->in_memory)
        return *place_of(run, instruction->base);
    uintptr_t address = address_of(run, instruction);
    uintptr_t frame_bottom = *place_of(run, RSP) - RED_ZONE_BYTES;
    bool is_in_frame = address - frame_bottom < FRAME_BYTES_MAX || instruction->base == RBP;
    return is_in_frame ? dry_run_load(run, address) : NOT_KNOWN;
}

static void push(struct dry_run *run, uintptr_t value)
{
    uintptr_t *sp = place_of(run, RSP);
    *sp = known_plus(*sp, -WORD);
    dry_run_store(run, *sp, value);
}

static uintptr_t pop(struct dry_run *run)
{
    uintptr_t *sp = place_of(run, RSP);
    uintptr_t value = dry_run_load(run, *sp);
    *sp = known_plus(*sp, WORD);
    return value;
}

static uintptr_t calculate(const struct instruction *instruction, uintptr_t value)
{
    switch (operation_of(instruction)) {
    case CALCULATE_ADD:
        return known_plus(value, instruction->immediate);
    case CALCULATE_SUB:
        return known_plus(value, -instruction->immediate);
    case CALCULATE_AND:
        return value & (uintptr_t)instruction->immediate;
    case CALCULATE_COMPARE:
        return value;
    default:
        return NOT_KNOWN;
    }
}

/* Instructions on whole registers. Others are passed over: what they write is never a frame's
 * address by the time of the return. */
static void move_words(struct dry_run *run, const struct instruction *instruction)
{
    uintptr_t *reg = place_of(run, instruction->reg);
    uintptr_t *other = instruction->in_memory ? NULL : place_of(run, instruction->base);
    switch (instruction->opcode) {
    case MOVE_TO_OTHER:
        if (other)
            *other = *reg;
        else if (instruction->base == RSP || instruction->base == RBP)
            dry_run_store(run, address_of(run, instruction), *reg);
        break;
    case MOVE_TO_REG:
        *reg = value_of_other(run, instruction);
        break;
    case LOAD_ADDRESS:
        *reg = address_of(run, instruction);
        break;
    case CALCULATE_WITH_CONSTANT:
    case CALCULATE_WITH_BYTE:
        if (other)
            *other = calculate(instruction, *other);
        break;
    /* As in alloca: the amount may come from instructions that were passed over. */
    case ADD_TO_OTHER:
    case AND_TO_OTHER:
    case SUB_FROM_OTHER:
        if (other)
            *other = NOT_KNOWN;
        break;
    case ADD_TO_REG:
    case AND_TO_REG:
    case SUB_FROM_REG:
        *reg = NOT_KNOWN;
        break;
    default:
        break;
    }
}

static enum flow leave_function(struct dry_run *run, intptr_t argument_bytes)
{
    run->processor.pc = pop(run);
    *place_of(run, RSP) = known_plus(*place_of(run, RSP), argument_bytes);
    return FLOW_RETURN;
}

static enum flow apply_indirect(struct dry_run *run, const struct instruction *instruction)
{
    switch (operation_of(instruction)) {
    case INDIRECT_CALL:
        return FLOW_CALL;
    case INDIRECT_JUMP: /* through a linkage table it is a tail call; any other may be a switch */
        return instruction->base == RIP ? leave_function(run, 0) : FLOW_UNKNOWN;
    case INDIRECT_PUSH:
        push(run, value_of_other(run, instruction));
        return FLOW_ONWARD;
    default:
        return FLOW_ONWARD;
    }
}

/* A push or a pop has its register in the opcode's lowest bits. */
static uintptr_t *place_in_opcode(struct dry_run *run, const struct instruction *instruction)
{
    return place_of(run, with_rex_bit(instruction, instruction->opcode % R8, REX_B));
}

static enum flow apply_one_byte(struct dry_run *run, const struct instruction *instruction)
{
    switch (instruction->opcode) {
    case PUSH_RAX ... PUSH_RDI:
        push(run, *place_in_opcode(run, instruction));
        break;
    case POP_RAX ... POP_RDI:
        *place_in_opcode(run, instruction) = pop(run);
        break;
    case PUSH_CONSTANT:
    case PUSH_BYTE:
    case PUSH_FLAGS:
        push(run, NOT_KNOWN);
        break;
    case POP_OTHER:
    case POP_FLAGS:
        pop(run);
        break;
    case LEAVE:
        *place_of(run, RSP) = *place_of(run, RBP);
        *place_of(run, RBP) = pop(run);
        break;
    case ENTER:
        return FLOW_UNKNOWN;
    case RETURN:
    case RETURN_AND_POP:
        return leave_function(run, instruction->immediate);
    case BRANCH_FIRST ... BRANCH_LAST:
    case LOOP_FIRST ... LOOP_LAST:
        return FLOW_BRANCH;
    case CALL:
        return FLOW_CALL;
    case JUMP:
    case SHORT_JUMP:
        run->processor.pc += (uintptr_t)instruction->immediate;
        break;
    case INDIRECT:
        return apply_indirect(run, instruction);
    default:
        if (instruction->rex & REX_W)
            move_words(run, instruction);
    }
    return FLOW_ONWARD;
}

/* Copies the code at pc into the window, and returns where it starts there, or NULL. */
static const unsigned char *copy_code(struct dry_run *run, unsigned char window[PADDED_BYTES])
{
    uintptr_t pc = run->processor.pc;
    if (mapping_copy(run->checked, window, pc, WINDOW_BYTES))
        return window;
    /* The last instruction of a mapping has less than a window after it. */
    size_t offset = pc % WINDOW_BYTES;
    return mapping_copy(run->checked, window, pc - offset, WINDOW_BYTES) ? window + offset : NULL;
}

enum flow instruction_apply(struct dry_run *run, uintptr_t *target)
{
    unsigned char window[PADDED_BYTES] = {0};
    const unsigned char *start = copy_code(run, window);
    struct instruction instruction = {.next = start};
    if (!start || !decode(&instruction))
        return FLOW_UNKNOWN;
    run->processor.pc += (size_t)(instruction.next - start);
    *target = run->processor.pc + (uintptr_t)instruction.immediate;
    if (instruction.is_vector)
        return FLOW_ONWARD;
    if (instruction.map == MAP_ONE_BYTE)
        return apply_one_byte(run, &instruction);
    bool is_branch = instruction.map == MAP_0F && instruction.opcode >= LONG_BRANCH_FIRST &&
                     instruction.opcode <= LONG_BRANCH_LAST;
    return is_branch ? FLOW_BRANCH : FLOW_ONWARD;
}

static bool is_indirect_call(const unsigned char *start, const unsigned char *end)
{
    if (*start != INDIRECT)
        return false;
    struct instruction call = {.next = start + 1};
    take_operand(&call);
    return operation_of(&call) == INDIRECT_CALL && call.next == end;
}

/* Code cannot be decoded backwards, so this tries each length that a call can have. */
enum call_kind call_before(uintptr_t address, struct checked_pages *checked)
{
    enum { DIRECT_BYTES = 5, INDIRECT_BYTES_MIN = 2, INDIRECT_BYTES_MAX = 7 };
    unsigned char padded[3 * WORD] = {0};
    if (!mapping_copy(checked, padded, address - WORD, WORD))
        return CALL_NONE;
    const unsigned char *end = padded + WORD;
    if (end[-DIRECT_BYTES] == CALL)
        return CALL_DIRECT;
    for (size_t length = INDIRECT_BYTES_MIN; length <= INDIRECT_BYTES_MAX; length++)
        if (is_indirect_call(end - length, end))
            return CALL_INDIRECT;
    return CALL_NONE;
}

#endif
