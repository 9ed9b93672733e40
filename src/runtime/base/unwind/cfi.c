/* .eh_frame does not list its rules. It holds small programs that build them, in two kinds of
 * entry: one for each function (DWARF's FDE), and a common one (CIE) that many functions share.
 *
 *     .eh_frame_hdr           the function's entry              the common entry
 *     start, entry    ---->   length                            length, 0, version
 *     start, entry            distance back to          ---->   augmentation, such as "zR"
 *     ...                     start and size of the code        two factors, ra's register
 *                             augmentation data                 augmentation data
 *                             instructions                      instructions
 *
 * The common entry's instructions give the rule at the function's start. Each of the function's own
 * either changes the rule or advances through the code. We run them until they pass our address.
 *
 * The linker has followed the links and lengths to build .eh_frame_hdr, so they are trusted. The
 * contents may have been written by hand, so no read goes past the end of an entry. */
#include "src/runtime/base/unwind/cfi.h"

#include "src/common/frame_table.h"

/* Call frame instructions, as numbered in DWARF 5. "SF" is for a signed, factored operand. */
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
};

/* The three commonest instructions take only the top two bits, and have an operand in the rest. */
enum { ADVANCE_LOC = 0x40, OFFSET = 0x80, RESTORE = 0xc0 };
enum { SHORT_CODE_BITS = 0xc0, SHORT_OPERAND_BITS = 0x3f };

/* The operators of expressions: a load, a small constant, and a register plus an offset. */
enum { OP_DEREF = 0x06, OP_LIT0 = 0x30, OP_BREG0 = 0x70, OP_BREG31 = 0x8f };

/* LEB128 stores a number seven bits to a byte, the lowest first. */
enum { LEB_BITS = 7, LEB_VALUE = 0x7f, LEB_SIGN = 0x40, LEB_CONTINUES = 0x80 };

/* The low bits of a pointer's encoding give its size. */
enum { ENCODING_SIZE_BITS = 7, ENCODED_IN_2_BYTES = 2, ENCODED_IN_4_BYTES = 3 };

#define LENGTH_IS_64_BIT UINT32_MAX /* no linker writes such an entry */

enum { REMEMBERED_MAX = 4 };

/* The bytes of an entry that are still to be read. Past the end, everything reads as 0. */
struct cursor {
    const unsigned char *next, *end;
};

/* Runs the instructions of a function. */
struct interpreter {
    struct cursor cursor;
    uintptr_t reached; /* the address that `rule` is for */
    uintptr_t target;  /* the address whose rule is wanted */

    /* From the common entry. */
    uint64_t code_factor; /* the unit of an advance */
    int64_t data_factor;  /* the unit of an offset */
    unsigned char pointer_encoding;
    bool has_augmentation, is_signal_frame;

    struct step_rule rule;
    struct step_rule initial;                    /* what RESTORE goes back to */
    struct step_rule remembered[REMEMBERED_MAX]; /* a stack, for an epilogue in mid-function */
    size_t remembered_count;
};

/* ---- Numbers */

static size_t bytes_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static void skip(struct cursor *cursor, uint64_t size)
{
    cursor->next += SMALLER(size, bytes_left(cursor));
}

/* Moves the next bytes to a cursor of their own. */
static struct cursor take_part(struct cursor *cursor, uint64_t size)
{
    const unsigned char *start = cursor->next;
    skip(cursor, size);
    return (struct cursor){.next = start, .end = cursor->next};
}

static unsigned char take_byte(struct cursor *cursor)
{
    return cursor->next < cursor->end ? *cursor->next++ : 0;
}

HOT_INLINE uint64_t take_fixed(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    if (size <= bytes_left(cursor))
        memcpy(&value, cursor->next, size);
    skip(cursor, size);
    return value;
}

HOT_INLINE uint64_t take_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned bits = 0;
    unsigned char byte;
    do {
        byte = take_byte(cursor);
        value |= (uint64_t)(byte & LEB_VALUE) << bits;
        bits += LEB_BITS;
    } while (byte & LEB_CONTINUES && bits < 64);
    if (is_signed && byte & LEB_SIGN && bits < 64)
        value |= UINT64_MAX << bits;
    return value;
}

static uint64_t take_unsigned(struct cursor *cursor)
{
    return take_leb(cursor, false);
}

/* In two's complement, so that arithmetic on a corrupt number wraps. */
static uint64_t take_signed(struct cursor *cursor)
{
    return take_leb(cursor, true);
}

static int32_t factored(const struct interpreter *interpreter, uint64_t units)
{
    return (int32_t)(units * (uint64_t)interpreter->data_factor);
}

static size_t encoded_size(unsigned char encoding)
{
    switch (encoding & ENCODING_SIZE_BITS) {
    case ENCODED_IN_2_BYTES:
        return sizeof(uint16_t);
    case ENCODED_IN_4_BYTES:
        return sizeof(uint32_t);
    default:
        return sizeof(uint64_t);
    }
}

/* ---- Expressions */

/* Linkers describe all of x86-64's procedure linkage table with one expression. Each stub has 16
 * bytes and pushes a word part of the way through, so the frame address is
 *
 *     rsp + offset + ((rip & 15) >= pushed_from ? 8 : 0)
 *
 * `rest` is what follows `rsp + offset`: breg(rip) 0, lit15, and, lit(pushed_from), ge, lit3, shl,
 * plus. */
static struct location in_linkage_table(struct cursor rest, uint64_t offset, uintptr_t address)
{
    enum { REST_BYTES = 9, PUSHED_FROM_AT = 4, STUB_BYTES = 16 };
    if (bytes_left(&rest) != REST_BYTES || rest.next[0] != OP_BREG0 + REGISTER_RA)
        return (struct location){.base = BASE_UNKNOWN};
    unsigned pushed_from = rest.next[PUSHED_FROM_AT] - (unsigned)OP_LIT0;
    if (address % STUB_BYTES >= pushed_from)
        offset += sizeof(uint64_t);
    return (struct location){.base = REGISTER_SP, .offset = (int32_t)offset};
}

/* Understands `register + offset` with or without a load, which covers realigned stacks and signal
 * frames, and the expression for the linkage table. */
static struct location take_expression(struct interpreter *interpreter)
{
    uint64_t length = take_unsigned(&interpreter->cursor);
    struct cursor expression = take_part(&interpreter->cursor, length);
    unsigned first = take_byte(&expression);
    if (first < OP_BREG0 || first > OP_BREG31)
        return (struct location){.base = BASE_UNKNOWN};
    uint64_t offset = take_signed(&expression);
    bool is_loaded = bytes_left(&expression) == 1 && *expression.next == OP_DEREF;
    if (bytes_left(&expression) > 0 && !is_loaded)
        return in_linkage_table(expression, offset, interpreter->target);
    return (struct location){
        .base = (uint8_t)(first - OP_BREG0), .offset = (int32_t)offset, .is_loaded = is_loaded};
}

/* ---- Instructions */

static void set_register(struct interpreter *interpreter, uint64_t number, struct location location)
{
    if (number == REGISTER_FP)
        interpreter->rule.fp = location;
    else if (number == REGISTER_RA)
        interpreter->rule.ra = location;
}

static void restore_register(struct interpreter *interpreter, uint64_t number)
{
    if (number == REGISTER_FP)
        interpreter->rule.fp = interpreter->initial.fp;
    else if (number == REGISTER_RA)
        interpreter->rule.ra = interpreter->initial.ra;
}

static uint8_t as_base(uint64_t number)
{
    return number < BASE_CFA ? (uint8_t)number : BASE_UNKNOWN;
}

/* The word that is stored at the location. A rule has room for only one load. */
static struct location stored_at(struct location location)
{
    if (location.is_loaded)
        location.base = BASE_UNKNOWN;
    location.is_loaded = true;
    return location;
}

static struct location cfa_plus(const struct interpreter *interpreter, uint64_t units)
{
    return (struct location){.base = BASE_CFA, .offset = factored(interpreter, units)};
}

/* The instructions whose first operand is the register that they describe. False for any other. */
static bool describe_register(struct interpreter *interpreter, unsigned code)
{
    struct cursor *cursor = &interpreter->cursor;
    uint64_t number = take_unsigned(cursor);
    struct location location;
    switch (code) {
    case OFFSET_EXTENDED:
        location = stored_at(cfa_plus(interpreter, take_unsigned(cursor)));
        break;
    case OFFSET_EXTENDED_SF:
        location = stored_at(cfa_plus(interpreter, take_signed(cursor)));
        break;
    case VAL_OFFSET:
        location = cfa_plus(interpreter, take_unsigned(cursor));
        break;
    case VAL_OFFSET_SF:
        location = cfa_plus(interpreter, take_signed(cursor));
        break;
    case UNDEFINED:
        location = (struct location){.base = BASE_UNDEFINED};
        break;
    case SAME_VALUE:
        location = (struct location){.base = BASE_UNCHANGED};
        break;
    case REGISTER:
        location = (struct location){.base = as_base(take_unsigned(cursor))};
        break;
    case EXPRESSION:
        location = stored_at(take_expression(interpreter));
        break;
    case VAL_EXPRESSION:
        location = take_expression(interpreter);
        break;
    case RESTORE_EXTENDED:
        restore_register(interpreter, number);
        return true;
    default:
        return false;
    }
    set_register(interpreter, number, location);
    return true;
}

static void advance(struct interpreter *interpreter, uint64_t units)
{
    interpreter->reached += units * interpreter->code_factor;
}

static void take_cfa_register(struct interpreter *interpreter)
{
    interpreter->rule.cfa.base = as_base(take_unsigned(&interpreter->cursor));
    interpreter->rule.cfa.is_loaded = false;
}

static void run_short_instruction(struct interpreter *interpreter, unsigned code, unsigned operand)
{
    if (code == ADVANCE_LOC) {
        advance(interpreter, operand);
    } else if (code == OFFSET) {
        uint64_t units = take_unsigned(&interpreter->cursor);
        set_register(interpreter, operand, stored_at(cfa_plus(interpreter, units)));
    } else {
        restore_register(interpreter, operand);
    }
}

/* False if the instruction is not known, or cannot be obeyed. */
static bool run_long_instruction(struct interpreter *interpreter, unsigned code)
{
    struct cursor *cursor = &interpreter->cursor;
    struct location *cfa = &interpreter->rule.cfa;
    switch (code) {
    case NOP:
    case NEGATE_RA_STATE: /* a signature is always masked off, by ADDRESS_BITS */
        return true;
    case GNU_ARGS_SIZE: /* matters only to exceptions */
        take_unsigned(cursor);
        return true;
    case ADVANCE_LOC1:
        advance(interpreter, take_byte(cursor));
        return true;
    case ADVANCE_LOC2:
        advance(interpreter, take_fixed(cursor, sizeof(uint16_t)));
        return true;
    case ADVANCE_LOC4:
        advance(interpreter, take_fixed(cursor, sizeof(uint32_t)));
        return true;
    case REMEMBER_STATE:
        if (interpreter->remembered_count == REMEMBERED_MAX)
            return false;
        interpreter->remembered[interpreter->remembered_count++] = interpreter->rule;
        return true;
    case RESTORE_STATE:
        if (interpreter->remembered_count == 0)
            return false;
        interpreter->rule = interpreter->remembered[--interpreter->remembered_count];
        return true;
    case DEF_CFA:
        take_cfa_register(interpreter);
        cfa->offset = (int32_t)take_unsigned(cursor);
        return true;
    case DEF_CFA_SF:
        take_cfa_register(interpreter);
        cfa->offset = factored(interpreter, take_signed(cursor));
        return true;
    case DEF_CFA_REGISTER:
        take_cfa_register(interpreter);
        return true;
    case DEF_CFA_OFFSET:
        cfa->offset = (int32_t)take_unsigned(cursor);
        return true;
    case DEF_CFA_OFFSET_SF:
        cfa->offset = factored(interpreter, take_signed(cursor));
        return true;
    case DEF_CFA_EXPRESSION:
        *cfa = take_expression(interpreter);
        return true;
    default:
        return describe_register(interpreter, code);
    }
}

static bool run_to_target(struct interpreter *interpreter)
{
    struct cursor *cursor = &interpreter->cursor;
    while (cursor->next < cursor->end && interpreter->reached <= interpreter->target) {
        unsigned code = *cursor->next++;
        if (code & SHORT_CODE_BITS)
            run_short_instruction(interpreter, code & SHORT_CODE_BITS, code & SHORT_OPERAND_BITS);
        else if (!run_long_instruction(interpreter, code))
            return false;
    }
    return true;
}

/* ---- Entries */

/* What follows the entry's length. */
static struct cursor open_entry(const unsigned char *entry)
{
    uint32_t length;
    memcpy(&length, entry, sizeof length);
    if (length == LENGTH_IS_64_BIT)
        length = 0;
    return (struct cursor){.next = entry + sizeof length, .end = entry + sizeof length + length};
}

/* Empty if the common entry has announced none. */
static struct cursor take_augmentation_data(struct interpreter *interpreter)
{
    uint64_t length = interpreter->has_augmentation ? take_unsigned(&interpreter->cursor) : 0;
    return take_part(&interpreter->cursor, length);
}

/* Each letter names an extension, and most have a field in the data. */
static void read_augmentation(struct interpreter *interpreter, struct cursor letters,
                              struct cursor data)
{
    while (bytes_left(&letters) > 0) {
        switch (take_byte(&letters)) {
        case 'R':
            interpreter->pointer_encoding = take_byte(&data);
            break;
        case 'P': /* for exceptions: an encoding, and the personality routine's address in it */
            skip(&data, encoded_size(take_byte(&data)));
            break;
        case 'L': /* for exceptions: an encoding */
            skip(&data, 1);
            break;
        case 'S':
            interpreter->is_signal_frame = true;
            break;
        default:
            break;
        }
    }
}

/* Moves a string to a cursor of its own, without the terminator. */
static struct cursor take_string(struct cursor *cursor)
{
    struct cursor string = {.next = cursor->next, .end = cursor->next};
    while (take_byte(cursor) != '\0')
        string.end++;
    return string;
}

/* Reads the entry that functions share, and runs its instructions. */
static bool run_common_entry(struct interpreter *interpreter, const unsigned char *entry)
{
    struct cursor *cursor = &interpreter->cursor;
    *cursor = open_entry(entry);
    bool is_common = take_fixed(cursor, sizeof(uint32_t)) == 0;
    skip(cursor, 1); /* the version */
    struct cursor letters = take_string(cursor);
    interpreter->code_factor = take_unsigned(cursor);
    interpreter->data_factor = (int64_t)take_signed(cursor);
    if (!is_common || take_unsigned(cursor) != REGISTER_RA)
        return false;

    /* A first 'z' says that the data has a length. Without it, the instructions cannot be found. */
    interpreter->has_augmentation = bytes_left(&letters) > 0;
    if (interpreter->has_augmentation && take_byte(&letters) != 'z')
        return false;
    read_augmentation(interpreter, letters, take_augmentation_data(interpreter));
    return run_to_target(interpreter);
}

bool cfi_find_rule(const void *table, uintptr_t address, struct step_rule *rule)
{
    intptr_t start_offset, entry_offset;
    if (!table || !frame_table_find(table, SIZE_MAX, (intptr_t)(address - (uintptr_t)table),
                                    &start_offset, &entry_offset))
        return false;
    uintptr_t function_start = (uintptr_t)table + (uintptr_t)start_offset;
    struct cursor entry = open_entry((const unsigned char *)table + entry_offset);

    struct interpreter interpreter = {
        .reached = function_start,
        .target = address,
        .rule = {.cfa.base = BASE_UNKNOWN, .fp.base = BASE_UNCHANGED, .ra.base = BASE_UNCHANGED}};
    const unsigned char *link = entry.next;
    uint64_t distance_back = take_fixed(&entry, sizeof(uint32_t));
    if (distance_back == 0 || !run_common_entry(&interpreter, link - distance_back))
        return false;
    interpreter.initial = interpreter.rule;

    size_t pointer_size = encoded_size(interpreter.pointer_encoding);
    skip(&entry, pointer_size); /* the function's start, again */
    uint64_t function_size = take_fixed(&entry, pointer_size);
    if (address - function_start >= function_size)
        return false; /* in the gap before the next function that has an entry */

    interpreter.cursor = entry;
    take_augmentation_data(&interpreter);
    bool has_instructions = bytes_left(&interpreter.cursor) > 0 && *interpreter.cursor.next != NOP;
    if (!run_to_target(&interpreter))
        return false;
    *rule = interpreter.rule;
    rule->is_default = !has_instructions;
    rule->cfa.is_signal_frame = interpreter.is_signal_frame;
    return true;
}
