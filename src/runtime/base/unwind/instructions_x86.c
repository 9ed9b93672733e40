/* x86-64: the length of any instruction, and the effect of those that prologues and epilogues use.
 */
#include "src/runtime/base/unwind/instructions.h"

#if defined(__x86_64__)

enum { WORD = 8, WINDOW_BYTES = 16, PADDED_BYTES = 64, PREFIXES_MAX = 14 };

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
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* As instructions number them. */
enum { RSP = 4, RBP = 5, NO_REGISTER = 16, RIP };

struct instruction {
    const unsigned char *next;
    unsigned map, opcode, rex;
    bool is_16_bit, is_vector;
    unsigned reg;  /* the operand's first half: a register, or more of the opcode */
    unsigned base; /* its second half: a register or, with `in_memory`, an address's base */
    bool in_memory;
    intptr_t displacement, immediate;
};

static intptr_t take_signed(struct instruction *instruction, size_t size)
{
    uint64_t bytes;
    memcpy(&bytes, instruction->next, sizeof bytes);
    instruction->next += size;
    return size ? (intptr_t)(bytes << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static bool is_prefix(unsigned byte)
{
    return (byte & 0xf0) == 0x40 || (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 ||
           byte == 0xf0 || byte == 0xf2 || byte == 0xf3;
}

static void take_opcode(struct instruction *instruction)
{
    const unsigned char *at = instruction->next;
    for (; is_prefix(*at) && at < instruction->next + PREFIXES_MAX; at++) {
        instruction->rex = (*at & 0xf0) == 0x40 ? *at : 0;
        instruction->is_16_bit |= *at == 0x66;
    }
    bool is_short_vex = *at == 0xc5, is_vex = *at == 0xc4, is_evex = *at == 0x62;
    instruction->is_vector = is_short_vex || is_vex || is_evex;
    if (instruction->is_vector) {
        instruction->map = is_short_vex ? MAP_0F : at[1] & 7;
        at += is_short_vex ? 2 : is_vex ? 3 : 4;
    } else if (*at == 0x0f) {
        instruction->map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        at += instruction->map == MAP_0F ? 1 : 2;
    }
    instruction->opcode = *at;
    instruction->next = at + 1;
}

static void take_operand(struct instruction *instruction)
{
    unsigned byte = *instruction->next++, mode = byte >> 6, base = byte & 7, index = RSP;
    instruction->reg = (byte >> 3 & 7) | (instruction->rex & REX_R ? 8 : 0);
    instruction->in_memory = mode != 3;
    bool has_index_byte = instruction->in_memory && base == RSP;
    if (has_index_byte) {
        byte = *instruction->next++;
        base = byte & 7;
        index = (byte >> 3 & 7) | (instruction->rex & REX_X ? 8 : 0);
    }
    bool has_no_base = mode == 0 && base == RBP;
    instruction->displacement = take_signed(instruction, mode == 1                  ? 1
                                                         : mode == 2 || has_no_base ? 4
                                                                                    : 0);
    if (has_no_base || index != RSP)
        instruction->base = has_index_byte ? NO_REGISTER : RIP;
    else
        instruction->base = base | (instruction->rex & REX_B ? 8 : 0);
}

static size_t immediate_size(const struct instruction *instruction, int shape)
{
    size_t usual = instruction->is_16_bit && !(instruction->rex & REX_W) ? 2 : 4;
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
        return usual;
    case 'v':
        return instruction->rex & REX_W ? WORD : usual;
    case 'a':
        return WORD;
    case 't':
        return instruction->reg % 8 > 1 ? 0 : instruction->opcode & 1 ? usual : 1;
    default:
        return 0;
    }
}

static bool decode(struct instruction *instruction)
{
    take_opcode(instruction);
    int shape = instruction->map == MAP_ONE_BYTE ? one_byte_shapes[instruction->opcode]
                : instruction->map == MAP_0F     ? two_byte_shapes[instruction->opcode]
                : instruction->map == MAP_0F3A   ? 'B'
                                                 : 'm';
    if (shape == 'm' || shape == 'B' || shape == 'Z' || shape == 't')
        take_operand(instruction);
    instruction->immediate = take_signed(instruction, immediate_size(instruction, shape));
    return shape != 'x';
}

static uintptr_t *place_of(struct dry_run *run, unsigned number)
{
    static const unsigned char in_dwarf[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    return &run->processor.registers[in_dwarf[number]];
}

static uintptr_t address_of(struct dry_run *run, const struct instruction *instruction)
{
    return instruction->base < NO_REGISTER
               ? known_plus(*place_of(run, instruction->base), instruction->displacement)
               : 0;
}

/* Most registers point to the program's data, which is not worth a check of its page. */
static uintptr_t stack_address_of(struct dry_run *run, const struct instruction *instruction)
{
    enum { FRAME_BYTES_MAX = 1 << 20, RED_ZONE_BYTES = 128 };
    uintptr_t address = address_of(run, instruction);
    return address + RED_ZONE_BYTES - *place_of(run, RSP) < FRAME_BYTES_MAX ||
                   instruction->base == RBP
               ? address
               : 0;
}

static void push(struct dry_run *run, uintptr_t value)
{
    uintptr_t *sp = place_of(run, RSP);
    *sp = known_plus(*sp, -WORD);
    dry_run_store(run, *sp, value);
}

static uintptr_t pop(struct dry_run *run)
{
    uintptr_t *sp = place_of(run, RSP), value = dry_run_load(run, *sp);
    *sp = known_plus(*sp, WORD);
    return value;
}

static uintptr_t calculate(const struct instruction *instruction, uintptr_t value)
{
    enum { ADD = 0, AND = 4, SUB = 5, CMP = 7 };
    switch (instruction->reg % 8) {
    case ADD:
        return known_plus(value, instruction->immediate);
    case SUB:
        return known_plus(value, -instruction->immediate);
    case AND:
        return value & (uintptr_t)instruction->immediate;
    case CMP:
        return value;
    default:
        return 0;
    }
}

/* Instructions on whole registers. Others are passed over: what they write is never a frame's
 * address by the time of the return. */
static void move_words(struct dry_run *run, const struct instruction *instruction)
{
    uintptr_t *reg = place_of(run, instruction->reg),
              *other = instruction->in_memory ? NULL : place_of(run, instruction->base);
    switch (instruction->opcode) {
    case 0x89: /* mov, from reg */
        if (other)
            *other = *reg;
        else if (instruction->base == RSP || instruction->base == RBP)
            dry_run_store(run, address_of(run, instruction), *reg);
        break;
    case 0x8b: /* mov, to reg */
        *reg = other ? *other : dry_run_load(run, stack_address_of(run, instruction));
        break;
    case 0x8d: /* lea */
        *reg = address_of(run, instruction);
        break;
    case 0x81:
    case 0x83:
        if (other)
            *other = calculate(instruction, *other);
        break;
    case 0x01: /* add, and, sub: of a size that may be still to be worked out */
    case 0x21:
    case 0x29:
        if (other)
            *other = 0;
        break;
    case 0x03:
    case 0x23:
    case 0x2b:
        *reg = 0;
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
    enum { CALL = 2, JUMP = 4, PUSH = 6 };
    unsigned operation = instruction->reg % 8;
    if (operation == PUSH)
        push(run, instruction->in_memory ? dry_run_load(run, stack_address_of(run, instruction))
                                         : *place_of(run, instruction->base));
    /* A jump through a linkage table is a tail call; any other may be a switch. */
    if (operation == JUMP)
        return instruction->base == RIP ? leave_function(run, 0) : FLOW_UNKNOWN;
    return operation == CALL ? FLOW_CALL : FLOW_ONWARD;
}

static enum flow apply_one_byte(struct dry_run *run, const struct instruction *instruction)
{
    unsigned named = instruction->opcode % 8 | (instruction->rex & REX_B ? 8 : 0);
    switch (instruction->opcode) {
    case 0x50 ... 0x57:
        push(run, *place_of(run, named));
        break;
    case 0x58 ... 0x5f:
        *place_of(run, named) = pop(run);
        break;
    case 0x68: /* push, of a constant or the flags */
    case 0x6a:
    case 0x9c:
        push(run, 0);
        break;
    case 0x8f: /* pop, to memory or the flags */
    case 0x9d:
        pop(run);
        break;
    case 0xc9: /* leave */
        *place_of(run, RSP) = *place_of(run, RBP);
        *place_of(run, RBP) = pop(run);
        break;
    case 0xc8: /* enter */
        return FLOW_UNKNOWN;
    case 0xc2:
    case 0xc3:
        return leave_function(run, instruction->immediate);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3:
        return FLOW_BRANCH;
    case 0xe8:
        return FLOW_CALL;
    case 0xe9:
    case 0xeb:
        run->processor.pc += (uintptr_t)instruction->immediate;
        break;
    case 0xff:
        return apply_indirect(run, instruction);
    default:
        if (instruction->rex & REX_W)
            move_words(run, instruction);
    }
    return FLOW_ONWARD;
}

/* The last instruction of a mapping has less than a window after it. */
static bool copy_code(struct dry_run *run, unsigned char window[PADDED_BYTES], size_t *start)
{
    uintptr_t pc = run->processor.pc;
    *start = 0;
    if (mapping_copy(run->checked, window, pc, WINDOW_BYTES))
        return true;
    *start = pc % WINDOW_BYTES;
    return mapping_copy(run->checked, window, pc - *start, WINDOW_BYTES);
}

enum flow instruction_apply(struct dry_run *run, uintptr_t *target)
{
    unsigned char window[PADDED_BYTES] = {0};
    size_t start;
    if (!copy_code(run, window, &start))
        return FLOW_UNKNOWN;
    struct instruction instruction = {window + start};
    if (!decode(&instruction))
        return FLOW_UNKNOWN;
    run->processor.pc += (size_t)(instruction.next - window) - start;
    *target = run->processor.pc + (uintptr_t)instruction.immediate;
    if (instruction.is_vector)
        return FLOW_ONWARD;
    if (instruction.map == MAP_ONE_BYTE)
        return apply_one_byte(run, &instruction);
    return instruction.map == MAP_0F && instruction.opcode >> 4 == 8 ? FLOW_BRANCH : FLOW_ONWARD;
}

enum call_kind call_before(uintptr_t address, struct checked_pages *checked)
{
    enum { DIRECT_BYTES = 5, INDIRECT_BYTES_MAX = 7 };
    unsigned char code[3 * WORD] = {0};
    if (!mapping_copy(checked, code, address - WORD, WORD))
        return CALL_NONE;
    if (code[WORD - DIRECT_BYTES] == 0xe8)
        return CALL_DIRECT;
    for (const unsigned char *at = code + WORD - 2; at >= code + WORD - INDIRECT_BYTES_MAX; at--) {
        struct instruction call = {at + 1};
        take_operand(&call);
        if (*at == 0xff && call.reg == 2 && call.next == code + WORD)
            return CALL_INDIRECT;
    }
    return CALL_NONE;
}

#endif
