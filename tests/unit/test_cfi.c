/* Rules from hand-assembled .eh_frame entries. */
#include "tests/unit/synthetic_process.h"

enum { FUNCTION_BYTES = 0x20000, OTHER_REGISTER = 3 };

#define PLUS(number, bytes) ((struct location){.base = (number), .offset = (bytes)})
#define LOADED(number, bytes) \
    ((struct location){.base = (number), .offset = (bytes), .is_loaded = true})
#define UNCHANGED PLUS(BASE_UNCHANGED, 0)

#define assert_location(found, expected)                           \
    do {                                                           \
        assert_int_equal((found).base, (expected).base);           \
        assert_int_equal((found).offset, (expected).offset);       \
        assert_int_equal((found).is_loaded, (expected).is_loaded); \
    } while (0)

/* Makes a table of one function, which starts at code_end(). */
static void describe_with(struct bytes common, struct bytes instructions)
{
    synthetic_reset(NULL);
    add_function_entry(add_common_entry(common), code_end(), FUNCTION_BYTES, instructions);
}

static void describe(struct bytes instructions)
{
    describe_with(USUAL_COMMON_ENTRY, instructions);
}

static bool has_rule_at(intptr_t offset)
{
    struct step_rule rule;
    return cfi_find_rule(synthetic.table, code_end() + (uintptr_t)offset, &rule);
}

static struct step_rule rule_at(uintptr_t offset)
{
    struct step_rule rule;
    assert_true(cfi_find_rule(synthetic.table, code_end() + offset, &rule));
    return rule;
}

static struct step_rule rule_from(struct bytes instructions)
{
    describe(instructions);
    return rule_at(0);
}

// clang-format off

static void a_prologue_changes_the_rule_at_each_instruction(void **state)
{
    describe(BYTES(DW_CFA_advance_loc + 1,                      /* push %rbp */
                   DW_CFA_def_cfa_offset, 16,
                   DW_CFA_offset + REGISTER_FP, 2,
                   DW_CFA_advance_loc + 3,                      /* mov %rsp, %rbp */
                   DW_CFA_def_cfa_register, REGISTER_FP,
                   DW_CFA_offset + OTHER_REGISTER, 3,
                   DW_CFA_advance_loc + 40,                     /* ... leave */
                   DW_CFA_def_cfa, REGISTER_SP, 8,
                   DW_CFA_restore + REGISTER_FP));
    assert_location(rule_at(0).cfa, PLUS(REGISTER_SP, 8));
    assert_location(rule_at(0).fp, UNCHANGED);
    assert_location(rule_at(1).cfa, PLUS(REGISTER_SP, 16));
    assert_location(rule_at(3).cfa, PLUS(REGISTER_SP, 16));
    assert_location(rule_at(4).cfa, PLUS(REGISTER_FP, 16));
    assert_location(rule_at(43).fp, LOADED(BASE_CFA, -16));
    assert_location(rule_at(43).ra, LOADED(BASE_CFA, -8));
    assert_location(rule_at(44).cfa, PLUS(REGISTER_SP, 8));
    assert_location(rule_at(44).fp, UNCHANGED);
    assert_false(rule_at(0).is_default || rule_at(0).cfa.is_signal_frame);
}

static void advances_of_every_width(void **state)
{
    describe(BYTES(DW_CFA_advance_loc1, 0xf0,             DW_CFA_def_cfa_offset, 16,
                   DW_CFA_advance_loc2, 0x10, 0x01,       DW_CFA_def_cfa_offset, 24,
                   DW_CFA_advance_loc4, 0, 0, 0x01, 0,    DW_CFA_def_cfa_offset, LEB2(4000)));
    assert_int_equal(rule_at(0xef).cfa.offset, 8);
    assert_int_equal(rule_at(0xf0).cfa.offset, 16);
    assert_int_equal(rule_at(0x1ff).cfa.offset, 16);
    assert_int_equal(rule_at(0x200).cfa.offset, 24);
    assert_int_equal(rule_at(0x101ff).cfa.offset, 24);
    assert_int_equal(rule_at(0x10200).cfa.offset, 4000);
}

/* As on AArch64, where code comes in fours and the return address starts in a register. */
static void factors_come_from_the_common_entry(void **state)
{
    describe_with(BYTES(1, 'z', 'R', 0, 4, LEB1(-4), REGISTER_RA, 1, DW_EH_PE_pcrel_sdata4,
                        DW_CFA_def_cfa, REGISTER_SP, 0),
                  BYTES(DW_CFA_AARCH64_negate_ra_state,
                        DW_CFA_advance_loc + 2,
                        DW_CFA_GNU_args_size, LEB2(300),
                        DW_CFA_offset + REGISTER_RA, 6));
    assert_location(rule_at(7).ra, UNCHANGED);
    assert_location(rule_at(8).ra, LOADED(BASE_CFA, -24));
}

static void remembered_states_come_back_in_order(void **state)
{
    describe(BYTES(DW_CFA_def_cfa_offset, 48, DW_CFA_offset + REGISTER_FP, 2,
                   DW_CFA_remember_state,
                   DW_CFA_advance_loc + 1, DW_CFA_def_cfa_offset, 16,
                   DW_CFA_remember_state,
                   DW_CFA_advance_loc + 1, DW_CFA_def_cfa_offset, 8, DW_CFA_restore + REGISTER_FP,
                   DW_CFA_advance_loc + 1, DW_CFA_restore_state,
                   DW_CFA_advance_loc + 1, DW_CFA_restore_state,
                   DW_CFA_advance_loc + 1, DW_CFA_restore_state));
    const int32_t frame_bytes[] = {48, 16, 8, 16, 48};
    for (size_t offset = 0; offset < COUNT_OF(frame_bytes); offset++)
        assert_int_equal(rule_at(offset).cfa.offset, frame_bytes[offset]);
    assert_location(rule_at(2).fp, UNCHANGED);
    assert_location(rule_at(3).fp, LOADED(BASE_CFA, -16));
    assert_false(has_rule_at(5)); /* one more restored than remembered */

    describe(BYTES(DW_CFA_remember_state, DW_CFA_remember_state,
                   DW_CFA_remember_state, DW_CFA_remember_state,
                   DW_CFA_advance_loc + 1, DW_CFA_remember_state));
    assert_true(has_rule_at(0));
    assert_false(has_rule_at(1));
}

static void every_way_to_describe_a_register(void **state)
{
    const struct {
        struct bytes instructions;
        struct location expected;
    } cases[] = {
        {BYTES(DW_CFA_offset_extended, REGISTER_RA, 100),         LOADED(BASE_CFA, -800)},
        {BYTES(DW_CFA_offset_extended_sf, REGISTER_RA, LEB1(-3)), LOADED(BASE_CFA, 24)},
        {BYTES(DW_CFA_val_offset, REGISTER_RA, 100),              PLUS(BASE_CFA, -800)},
        {BYTES(DW_CFA_val_offset_sf, REGISTER_RA, LEB2(-200)),    PLUS(BASE_CFA, 1600)},
        {BYTES(DW_CFA_undefined, REGISTER_RA),                    PLUS(BASE_UNDEFINED, 0)},
        {BYTES(DW_CFA_same_value, REGISTER_RA),                   UNCHANGED},
        {BYTES(DW_CFA_register, REGISTER_RA, OTHER_REGISTER),     PLUS(OTHER_REGISTER, 0)},
        {BYTES(DW_CFA_register, REGISTER_RA, LEB2(256 + 7)),      PLUS(BASE_UNKNOWN, 0)},
        {BYTES(DW_CFA_undefined, OTHER_REGISTER),                 LOADED(BASE_CFA, -8)},
        {BYTES(DW_CFA_undefined, REGISTER_RA,
               DW_CFA_restore_extended, REGISTER_RA),             LOADED(BASE_CFA, -8)},
        {BYTES(DW_CFA_expression, REGISTER_RA,
               2, DW_OP_breg0 + REGISTER_FP, LEB1(-8)),           LOADED(REGISTER_FP, -8)},
        {BYTES(DW_CFA_val_expression, REGISTER_RA,
               2, DW_OP_breg0 + REGISTER_FP, 8),                  PLUS(REGISTER_FP, 8)},
        {BYTES(DW_CFA_val_expression, REGISTER_RA,
               3, DW_OP_breg0 + REGISTER_FP, 8, DW_OP_deref),     LOADED(REGISTER_FP, 8)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_location(rule_from(cases[i].instructions).ra, cases[i].expected);
}

static void every_way_to_describe_the_frame_address(void **state)
{
    const struct {
        struct bytes instructions;
        struct location expected;
    } cases[] = {
        {BYTES(DW_CFA_def_cfa, OTHER_REGISTER, 100),          PLUS(OTHER_REGISTER, 100)},
        {BYTES(DW_CFA_def_cfa_sf, REGISTER_FP, LEB1(-4)),     PLUS(REGISTER_FP, 32)},
        {BYTES(DW_CFA_def_cfa_offset_sf, LEB1(-5)),           PLUS(REGISTER_SP, 40)},
        {BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg0 + REGISTER_FP, LEB1(-40), DW_OP_deref),
                                                              LOADED(REGISTER_FP, -40)},
        {BYTES(DW_CFA_def_cfa_expression, 3, DW_OP_breg0 + REGISTER_FP, LEB1(-40), DW_OP_deref,
               DW_CFA_def_cfa, REGISTER_SP, 8),               PLUS(REGISTER_SP, 8)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_location(rule_from(cases[i].instructions).cfa, cases[i].expected);
}

static void a_harder_expression_is_unknown_and_passed_over(void **state)
{
    struct step_rule rule = rule_from(BYTES(
        DW_CFA_def_cfa_expression, 4, DW_OP_breg0 + REGISTER_SP, 8, DW_OP_lit0 + 8, DW_OP_plus,
        DW_CFA_expression, REGISTER_RA, 3, DW_OP_breg0 + REGISTER_SP, 8, DW_OP_deref,
        DW_CFA_val_expression, REGISTER_FP, 1, DW_OP_lit0,
        DW_CFA_advance_loc + 1, DW_CFA_offset + REGISTER_FP, 2));
    assert_int_equal(rule.cfa.base, BASE_UNKNOWN);
    assert_int_equal(rule.ra.base, BASE_UNKNOWN);
    assert_int_equal(rule.fp.base, BASE_UNKNOWN);
    assert_location(rule_at(1).fp, LOADED(BASE_CFA, -16));

    /* It only begins like a linkage table's. */
    rule = rule_from(BYTES(DW_CFA_def_cfa_expression,
                           4, DW_OP_breg0 + REGISTER_SP, 8, DW_OP_breg0 + REGISTER_RA, 0));
    assert_int_equal(rule.cfa.base, BASE_UNKNOWN);
}

static void each_stub_of_a_linkage_table_pushes_a_word(void **state)
{
    enum { STUB_BYTES = 16, PUSHED_FROM = 11 };
    describe(BYTES(DW_CFA_def_cfa_expression, 11,
                   DW_OP_breg0 + REGISTER_SP, 8,
                   DW_OP_breg0 + REGISTER_RA, 0, DW_OP_lit0 + 15, DW_OP_and,
                   DW_OP_lit0 + PUSHED_FROM, DW_OP_ge, DW_OP_lit0 + 3, DW_OP_shl, DW_OP_plus));
    assert_location(rule_at(STUB_BYTES).cfa, PLUS(REGISTER_SP, 8));
    assert_location(rule_at(STUB_BYTES + PUSHED_FROM - 1).cfa, PLUS(REGISTER_SP, 8));
    assert_location(rule_at(STUB_BYTES + PUSHED_FROM).cfa, PLUS(REGISTER_SP, 16));
    assert_location(rule_at(2 * STUB_BYTES - 1).cfa, PLUS(REGISTER_SP, 16));
}

static void a_signal_frame_is_known_by_its_letter(void **state)
{
    describe_with(SIGNAL_COMMON_ENTRY,
                  BYTES(DW_CFA_def_cfa_expression,
                        4, DW_OP_breg0 + REGISTER_SP, LEB2(160), DW_OP_deref,
                        DW_CFA_expression, REGISTER_RA, 3, DW_OP_breg0 + REGISTER_SP, LEB2(168)));
    assert_true(rule_at(0).cfa.is_signal_frame);
    assert_location(rule_at(0).cfa, LOADED(REGISTER_SP, 160));
    assert_location(rule_at(0).ra, LOADED(REGISTER_SP, 168));
}

/* Each function has 9 bytes and a frame of 32, in another layout of the fields. */
static void augmentations_and_pointer_sizes(void **state)
{
    const struct {
        struct bytes common, function;
    } cases[] = {
        {BYTES(1, 0, USUAL_FACTORS, AFTER_A_CALL),
         BYTES(0, 0, 0, 0, 0, 0, 0, 0,   9, 0, 0, 0, 0, 0, 0, 0,   DW_CFA_def_cfa_offset, 32)},
        {BYTES(1, 'z', 'R', 0, USUAL_FACTORS, 1, DW_EH_PE_udata2, AFTER_A_CALL),
         BYTES(0, 0,   9, 0,   0,   DW_CFA_def_cfa_offset, 32)},
        {BYTES(1, 'z', 'P', 'L', 'R', 0, USUAL_FACTORS,
               7, DW_EH_PE_udata4, 0, 0, 0, 0, DW_EH_PE_absptr, DW_EH_PE_pcrel_sdata4,
               AFTER_A_CALL),
         BYTES(0, 0, 0, 0,   9, 0, 0, 0,   8, 1, 1, 1, 1, 1, 1, 1, 1,   DW_CFA_def_cfa_offset, 32)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        synthetic_reset(NULL);
        add_raw_function_entry(add_common_entry(cases[i].common), code_end(), cases[i].function);
        assert_location(rule_at(8).cfa, PLUS(REGISTER_SP, 32));
        assert_false(has_rule_at(9));
    }
}

// clang-format on

static void an_entry_without_instructions_is_a_default(void **state)
{
    assert_true(rule_from(STRING("")).is_default);
    assert_true(rule_from(BYTES(DW_CFA_nop, DW_CFA_nop)).is_default);
    assert_location(rule_at(0).cfa, PLUS(REGISTER_SP, 8));
}

static void each_address_finds_its_own_function(void **state)
{
    enum { FUNCTIONS = 50, SPACING = 16, SIZE = 10 };
    const void *common = add_common_entry(USUAL_COMMON_ENTRY);
    for (unsigned i = 0; i < FUNCTIONS; i++)
        add_function_entry(common, code_end() + i * SPACING, SIZE, BYTES(DW_CFA_def_cfa_offset, i));
    assert_false(has_rule_at(-1));
    for (unsigned offset = 0; offset < FUNCTIONS * SPACING; offset++)
        if (offset % SPACING < SIZE)
            assert_int_equal(rule_at(offset).cfa.offset, offset / SPACING);
        else
            assert_false(has_rule_at(offset));
}

static void what_is_not_understood_gives_no_rule(void **state)
{
    struct step_rule rule;
    assert_false(cfi_find_rule(NULL, code_end(), &rule));
    assert_false(has_rule_at(0));

    describe(BYTES(DW_CFA_advance_loc + 1, DW_CFA_set_loc, 0, 0, 0, 0));
    assert_true(has_rule_at(0));
    assert_false(has_rule_at(1));

    describe_with(BYTES(1, 'e', 'h', 0, USUAL_FACTORS, 0, AFTER_A_CALL),
                  BYTES(0, 0, 0, 0, 1, 0, 0, 0));
    assert_false(has_rule_at(0));
    describe_with(BYTES(1, 'z', 'R', 0, 1, 1, OTHER_REGISTER, 1, DW_EH_PE_udata4), STRING(""));
    assert_false(has_rule_at(0));

    describe(STRING(""));
    ++*(unsigned char *)synthetic.table; /* the header's version */
    assert_false(has_rule_at(0));
}

/* Here and below, a read past the end of an entry is a crash. */
static void a_truncated_entry_is_read_no_further(void **state)
{
    enum { FIELD_BYTES = 8 }; /* the function's start and size */
    const struct bytes common = USUAL_COMMON_ENTRY;
    const struct bytes function = BYTES(0, 0, 0, 0, 9, 0, 0, 0, 0, DW_CFA_advance_loc4, 1, 0, 0, 0,
                                        DW_CFA_def_cfa_expression, 3, DW_OP_breg0, LEB2(200));
    for (size_t size = 0; size <= function.size; size++) {
        synthetic_reset(NULL);
        add_raw_function_entry(add_common_entry(common), code_end(),
                               (struct bytes){function.start, size});
        assert_int_equal(has_rule_at(8), size >= FIELD_BYTES);
    }
    const size_t before_ra = sizeof(char[]){1, 'z', 'R', 0, USUAL_FACTORS} - 1;
    for (size_t size = 0; size <= before_ra; size++) {
        describe_with((struct bytes){common.start, size}, STRING(""));
        assert_false(has_rule_at(0));
    }
}

/* A sound entry with a few bytes changed gets much further than random bytes would. */
static struct bytes spoilt(struct bytes sound, unsigned char *copy)
{
    memcpy(copy, sound.start, sound.size);
    for (uint64_t changes = random_below(4); changes > 0; changes--)
        fill_randomly(&copy[random_below(sound.size)], 1);
    return (struct bytes){copy, sound.size};
}

static void corrupt_entries_are_read_no_further(void **state)
{
    enum { ROUNDS = 2000, FUNCTIONS = 30, SPACING = 16, INSTRUCTIONS_AT = 9 };
    size_t found = 0;
    for (int round = 0; round < ROUNDS; round++) {
        synthetic_reset(NULL);
        for (unsigned i = 0; i < FUNCTIONS; i++) {
            unsigned char copy[32], function[32] = {[4] = SPACING};
            const void *common = add_common_entry(spoilt(USUAL_COMMON_ENTRY, copy));
            size_t size = INSTRUCTIONS_AT + random_below(sizeof function - INSTRUCTIONS_AT);
            for (size_t at = INSTRUCTIONS_AT; at < size; at++)
                function[at] = (unsigned char)random_below(DW_CFA_val_expression + 1);
            add_raw_function_entry(common, code_end() + i * SPACING,
                                   spoilt((struct bytes){function, size}, copy));
            found += has_rule_at(i * SPACING + SPACING - 1);
        }
    }
    assert_in_range(found, ROUNDS * FUNCTIONS / 10, ROUNDS * FUNCTIONS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_prologue_changes_the_rule_at_each_instruction),
        SYNTHETIC_TEST(advances_of_every_width),
        SYNTHETIC_TEST(factors_come_from_the_common_entry),
        SYNTHETIC_TEST(remembered_states_come_back_in_order),
        SYNTHETIC_TEST(every_way_to_describe_a_register),
        SYNTHETIC_TEST(every_way_to_describe_the_frame_address),
        SYNTHETIC_TEST(a_harder_expression_is_unknown_and_passed_over),
        SYNTHETIC_TEST(each_stub_of_a_linkage_table_pushes_a_word),
        SYNTHETIC_TEST(a_signal_frame_is_known_by_its_letter),
        SYNTHETIC_TEST(augmentations_and_pointer_sizes),
        SYNTHETIC_TEST(an_entry_without_instructions_is_a_default),
        SYNTHETIC_TEST(each_address_finds_its_own_function),
        SYNTHETIC_TEST(what_is_not_understood_gives_no_rule),
        SYNTHETIC_TEST(a_truncated_entry_is_read_no_further),
        SYNTHETIC_TEST(corrupt_entries_are_read_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
