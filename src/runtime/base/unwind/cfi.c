#include "src/runtime/base/unwind/cfi.h"

#include "src/common/frame_table.h"

/* Call frame instructions and expression operators, as numbered in DWARF 5. */
enum {
    NOP,
    SET_LOC,
    ADVANCE_LOC1,
    ADVANCE_LOC2,
    ADVANCE_LOC4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE = 0x2d,
    GNU_ARGS_SIZE = 0x2e,
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    OP_DEREF = 0x06,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
};

enum { REMEMBERED_MAX = 4 };

struct machine {
    const unsigned char *next, *end;
    uintptr_t at, target;
    uint64_t code_factor;
    int64_t data_factor;
    unsigned char pointer_encoding;
    bool has_augmentation;
    struct step_rule rule, initial, remembered[REMEMBERED_MAX];
    size_t remembered_count;
};

static uint64_t take_fixed(struct machine *machine, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, machine->next, size);
    machine->next += size;
    return value;
}

static uint64_t take_leb(struct machine *machine, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && machine->next < machine->end; shift += 7) {
        unsigned char byte = *machine->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && byte & 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7)
                                                          : value;
    }
    return value;
}

static uint64_t take_unsigned(struct machine *machine)
{
    return take_leb(machine, false);
}

static int32_t take_factored(struct machine *machine, bool is_signed)
{
    return (int32_t)(take_leb(machine, is_signed) * (uint64_t)machine->data_factor);
}

static size_t encoded_size(unsigned char encoding)
{
    return (encoding & 7) == 2 ? 2 : (encoding & 7) == 3 ? 4 : 8;
}

/* Understands `register + offset` with or without a load, which covers realigned stacks and signal
 * frames, and the expression that linkers write for x86-64's PLT. */
static struct location take_expression(struct machine *machine)
{
    uint64_t length = take_unsigned(machine);
    const unsigned char *end =
        machine->next + SMALLER(length, (uint64_t)(machine->end - machine->next));
    struct location location = {.base = BASE_UNKNOWN};
    unsigned operator= machine->next<end ? *machine->next++ : 0;
    if (operator>= OP_BREG0 && operator<= OP_BREG31) {
        int32_t offset = (int32_t)take_leb(machine, true);
        bool loads = machine->next + 1 == end && *machine->next == OP_DEREF;
        if (machine->next == end || loads)
            location = (struct location){offset, (uint8_t)(operator- OP_BREG0), loads};
        else if (end - machine->next == 9 && machine->next[0] == OP_BREG0 + REGISTER_RA)
            location = (struct location){
                offset + ((machine->target & 15) >= (machine->next[4] & 15U) ? 8 : 0), REGISTER_SP};
    }
    machine->next = end;
    return location;
}

static void set_register(struct machine *machine, uint64_t number, struct location location)
{
    if (number == REGISTER_FP)
        machine->rule.fp = location;
    else if (number == REGISTER_RA)
        machine->rule.ra = location;
}

static void restore_register(struct machine *machine, uint64_t number)
{
    set_register(machine, number,
                 number == REGISTER_FP ? machine->initial.fp : machine->initial.ra);
}

static uint8_t as_base(uint64_t number)
{
    return number < BASE_CFA ? (uint8_t)number : BASE_UNKNOWN;
}

/* The instructions whose first operand is the register that they describe. */
static bool describe_register(struct machine *machine, unsigned code)
{
    uint64_t number = take_unsigned(machine);
    struct location location = {.base = BASE_CFA};
    switch (code) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        location.is_loaded = true;
        location.offset = take_factored(machine, code == OFFSET_EXTENDED_SF);
        break;
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        location.offset = take_factored(machine, code == VAL_OFFSET_SF);
        break;
    case RESTORE_EXTENDED:
        restore_register(machine, number);
        return true;
    case UNDEFINED:
    case SAME_VALUE:
        location.base = code == UNDEFINED ? BASE_UNDEFINED : BASE_UNCHANGED;
        break;
    case REGISTER:
        location.base = as_base(take_unsigned(machine));
        break;
    case EXPRESSION:
    case VAL_EXPRESSION:
        location = take_expression(machine);
        if (code == EXPRESSION && location.is_loaded)
            location.base = BASE_UNKNOWN;
        location.is_loaded |= code == EXPRESSION;
        break;
    default:
        return false;
    }
    set_register(machine, number, location);
    return true;
}

static bool run_instruction(struct machine *machine)
{
    unsigned code = *machine->next++, operand = code & 0x3f;
    struct location *cfa = &machine->rule.cfa;
    switch (code & 0xc0 ? code & 0xc0 : code) {
    case NOP:
    case NEGATE_RA_STATE:
        return true;
    case GNU_ARGS_SIZE:
        take_unsigned(machine);
        return true;
    case ADVANCE_LOC:
        machine->at += operand * machine->code_factor;
        return true;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->at +=
            take_fixed(machine, (size_t)1 << (code - ADVANCE_LOC1)) * machine->code_factor;
        return true;
    case OFFSET:
        set_register(machine, operand,
                     (struct location){take_factored(machine, false), BASE_CFA, true});
        return true;
    case RESTORE:
        restore_register(machine, operand);
        return true;
    case REMEMBER_STATE:
        if (machine->remembered_count < REMEMBERED_MAX)
            machine->remembered[machine->remembered_count] = machine->rule;
        return machine->remembered_count++ < REMEMBERED_MAX;
    case RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        machine->rule = machine->remembered[--machine->remembered_count];
        return true;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
        cfa->base = as_base(take_unsigned(machine));
        cfa->is_loaded = false;
        if (code != DEF_CFA_REGISTER)
            cfa->offset =
                code == DEF_CFA ? (int32_t)take_unsigned(machine) : take_factored(machine, true);
        return true;
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
        cfa->offset =
            code == DEF_CFA_OFFSET ? (int32_t)take_unsigned(machine) : take_factored(machine, true);
        return true;
    case DEF_CFA_EXPRESSION:
        *cfa = take_expression(machine);
        return true;
    default:
        return describe_register(machine, code);
    }
}

static bool run_to_target(struct machine *machine)
{
    while (machine->next < machine->end && machine->at <= machine->target)
        if (!run_instruction(machine))
            return false;
    return true;
}

/* Steps over an entry's length and returns its next word. */
static uint32_t open_entry(struct machine *machine, const unsigned char *entry)
{
    machine->next = entry;
    uint32_t length = (uint32_t)take_fixed(machine, 4);
    machine->end = machine->next + (length == UINT32_MAX ? 0 : length);
    return (uint32_t)take_fixed(machine, 4);
}

/* Reads the entry that functions share and runs its instructions. */
static bool read_common_entry(struct machine *machine, const unsigned char *entry,
                              bool *is_signal_frame)
{
    if (open_entry(machine, entry) != 0 || machine->next >= machine->end)
        return false;
    machine->next++; /* the version */
    const char *augmentation = (const char *)machine->next;
    machine->next += strlen(augmentation) + 1;
    machine->code_factor = take_unsigned(machine);
    machine->data_factor = (int64_t)take_leb(machine, true);
    if (take_unsigned(machine) != REGISTER_RA || (*augmentation && *augmentation != 'z'))
        return false;
    machine->has_augmentation = *augmentation == 'z';
    uint64_t length = machine->has_augmentation ? take_unsigned(machine) : 0;
    const unsigned char *data = machine->next;
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R')
            machine->pointer_encoding = *data;
        data += *letter == 'P' ? 1 + encoded_size(*data) : *letter == 'R' || *letter == 'L';
        *is_signal_frame |= *letter == 'S';
    }
    machine->next += length;
    return run_to_target(machine);
}

bool cfi_find_rule(const void *table, uintptr_t address, struct step_rule *rule)
{
    intptr_t start, entry_offset;
    if (!table || !frame_table_find(table, SIZE_MAX, (intptr_t)(address - (uintptr_t)table), &start,
                                    &entry_offset))
        return false;
    const unsigned char *entry = (const unsigned char *)table + entry_offset;
    struct machine machine = {
        .at = (uintptr_t)table + (uintptr_t)start,
        .target = address,
        .rule = {{.base = BASE_UNKNOWN}, {.base = BASE_UNCHANGED}, {.base = BASE_UNCHANGED}}};
    bool is_signal_frame = false;
    uint32_t distance = open_entry(&machine, entry);
    if (!distance || !read_common_entry(&machine, entry + 4 - distance, &is_signal_frame))
        return false;
    machine.initial = machine.rule;

    open_entry(&machine, entry);
    size_t pointer_size = encoded_size(machine.pointer_encoding);
    machine.next += pointer_size;
    if (address - machine.at >= take_fixed(&machine, pointer_size))
        return false;
    uint64_t skipped = machine.has_augmentation ? take_unsigned(&machine) : 0;
    machine.next += skipped;
    bool is_default = machine.next >= machine.end || *machine.next == NOP;
    if (!run_to_target(&machine))
        return false;
    *rule = machine.rule;
    rule->is_default = is_default;
    rule->cfa.is_signal_frame = is_signal_frame;
    return true;
}
