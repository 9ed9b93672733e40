/* Dry runs of AArch64 code, on any host. The words are the GNU assembler's. */
#include "tests/unit/dry_runs.h"

// clang-format off

#define CODE(...) ARRAY_OF(uint32_t, __VA_ARGS__)
#define DIRECT_CALL CODE(0x94000040)

/* The caller's frame pointer is saved in that slot, and the return address in the next. */
static struct scene with_record_at(intptr_t slot, struct bytes code)
{
    struct scene scene = scene_of(DIRECT_CALL, code);
    set_slot(slot, CALLERS_FP);
    set_slot(slot + 1, scene.return_address);
    return scene;
}

static struct scene with_link_register(struct bytes code)
{
    struct scene scene = scene_of(DIRECT_CALL, code);
    scene.processor.registers[REGISTER_RA] = scene.return_address;
    return scene;
}

static void epilogues(void **state)
{
    const struct {
        intptr_t record_slot, callers_slot;
        struct bytes code;
    } cases[] = {
        {0, 4, CODE(
            0xa94153f3,                         /* ldp x19, x20, [sp, #16] */
            0xa8c27bfd,                         /* ldp x29, x30, [sp], #32 */
            0xd65f03c0)},                       /* ret */
        {514, 516, CODE(
            0x914007ff,                         /* add sp, sp, #1, lsl #12 */
            0xa9417bfd,                         /* ldp x29, x30, [sp, #16] */
            0x910083ff,                         /* add sp, sp, #32 */
            0xd65f03c0)},                       /* ret */
        {1, 4, CODE(
            0xf9400bfe,                         /* ldr x30, [sp, #16] */
            0xf84083fd,                         /* ldur x29, [sp, #8] */
            0xf84207f3,                         /* ldr x19, [sp], #32 */
            0xd65f03c0)},                       /* ret */
        {8, 10, CODE(
            0x6cc127e8,                         /* ldp d8, d9, [sp], #16 */
            0xacc127e8,                         /* ldp q8, q9, [sp], #32 */
            0x28c207e0,                         /* ldp w0, w1, [sp], #16 */
            0xa8c17bfd,                         /* ldp x29, x30, [sp], #16 */
            0xd65f03c0)},                       /* ret */
        {OWN_FP_SLOT, OWN_FP_SLOT + 2, CODE(
            0xcb2063ff,                         /* sub sp, sp, x0 */
            0xd10043bf,                         /* sub sp, x29, #16 */
            0xa9417bfd,                         /* ldp x29, x30, [sp, #16] */
            0x910083ff,                         /* add sp, sp, #32 */
            0xd65f03c0)},                       /* ret */
        {OWN_FP_SLOT, OWN_FP_SLOT + 2, CODE(
            0xaa1d03e9,                         /* mov x9, x29 */
            0xa94043bd,                         /* ldp x29, x16, [x29] */
            0x9100413f,                         /* add sp, x9, #16 */
            0xd65f0200)},                       /* ret x16 */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene scene = with_record_at(cases[i].record_slot, cases[i].code);
        assert_returns(scene, cases[i].callers_slot, CALLERS_FP);
    }
}

/* The stack does not yet hold what the prologue is about to save. */
static void a_whole_function_from_its_first_instruction(void **state)
{
    struct scene scene = with_link_register(CODE(
        0xa9be7bfd,                             /* stp x29, x30, [sp, #-32]! */
        0x910003fd,                             /* mov x29, sp */
        0x927ae53f,                             /* and sp, x9, #-64 */
        0xd63f0020,                             /* blr x1 */
        0x910003bf,                             /* mov sp, x29 */
        0xa8c27bfd,                             /* ldp x29, x30, [sp], #32 */
        0xd65f03c0));                           /* ret */
    assert_returns(scene, 0, slot_address(OWN_FP_SLOT));
}

/* These have the numbers of the stack pointer, the frame pointer or the link register. */
static void namesakes_of_the_frames_registers_are_left_alone(void **state)
{
    struct scene scene = with_link_register(CODE(
        0xfd4003fe,                             /* ldr d30, [sp] */
        0x6d407bfd,                             /* ldp d29, d30, [sp] */
        0xad407bfd,                             /* ldp q29, q30, [sp] */
        0xf94003ff,                             /* ldr xzr, [sp] */
        0xaa0003ff,                             /* mov xzr, x0 */
        0xf10043ff,                             /* cmp sp, #16 */
        0xf98003fe,                             /* prfm #30, [sp] */
        0xd65f03c0));                           /* ret */
    assert_returns(scene, 0, slot_address(OWN_FP_SLOT));
}

static void a_signature_is_taken_off_the_return_address(void **state)
{
    struct scene scene = with_link_register(CODE(
        0xd65f0bff));                           /* retaa */
    scene.processor.registers[REGISTER_RA] |= UINT64_C(0x2b) << 48;
    assert_returns(scene, 0, slot_address(OWN_FP_SLOT));
}

static void loops_are_left_and_dead_ends_avoided(void **state)
{
    const struct bytes functions[] = {
        CODE(0xf1000400,                        /* 1: subs x0, x0, #1 */
             0x54ffffe1,                        /* b.ne 1b */
             0xd65f03c0),                       /* ret */
        CODE(0xb4000040,                        /* 1: cbz x0, 2f */
             0x17ffffff,                        /* b 1b */
             0xd65f03c0),                       /* 2: ret */
        CODE(0xb7180040,                        /* tbnz x0, #35, 1f */
             0xd61f0020,                        /* br x1 */
             0xd65f03c0),                       /* 1: ret */
        CODE(0x54000040,                        /* b.eq 1f */
             0xd65f03c0,                        /* ret */
             0xd4200020),                       /* 1: brk #1 */
        CODE(0x14000002,                        /* b 1f */
             0x00000000,                        /* udf #0 */
             0xd65f03c0),                       /* 1: ret */
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct scene scene = with_link_register(functions[i]);
        assert_returns(scene, 0, slot_address(OWN_FP_SLOT));
    }
}

static void no_caller_is_made_up(void **state)
{
    const struct bytes functions[] = {
        CODE(0xd61f0020,                        /* br x1 */
             0xd65f03c0),                       /* ret */
        CODE(0xd4200020,                        /* brk #1 */
             0xd65f03c0),                       /* ret */
        CODE(0x00000001,                        /* udf #1 */
             0xd65f03c0),                       /* ret */
        CODE(0xcb2063ff,                        /* sub sp, sp, x0 */
             0xd65f03c0),                       /* ret */
        CODE(0x927ae53f,                        /* and sp, x9, #-64 */
             0xd65f03c0),                       /* ret */
        CODE(0x043f503f,                        /* addvl sp, sp, #1 */
             0xd65f03c0),                       /* ret */
        CODE(0xd63f0020,                        /* blr x1 */
             0x910043ff,                        /* add sp, sp, #16 */
             0xd65f03c0),                       /* ret */
        CODE(0x910003e0,                        /* mov x0, sp */
             0xf940001e,                        /* ldr x30, [x0] */
             0xd65f03c0),                       /* ret */
        CODE(0xf90003ff,                        /* str xzr, [sp] */
             0xf94003fe,                        /* ldr x30, [sp] */
             0xd65f03c0),                       /* ret */
        CODE(0x14000000),                       /* 1: b 1b */
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct scene scene = with_link_register(functions[i]);
        assert_false(finds_caller(&scene));
    }
}

static void code_must_be_readable_and_aligned(void **state)
{
    struct scene scene = with_link_register(CODE(0xd65f03c0)); /* ret */
    scene.processor.pc++;
    assert_false(finds_caller(&scene));
    scene.processor.pc = (uintptr_t)synthetic.code + CODE_BYTES;
    assert_false(finds_caller(&scene));
}

static void calls_are_known_from_behind(void **state)
{
    assert_int_equal(kind_of_call(DIRECT_CALL), CALL_DIRECT);
    assert_int_equal(kind_of_call(CODE(0xd63f0020)), CALL_INDIRECT);         /* blr x1 */
    assert_int_equal(kind_of_call(CODE(0xd73f0822)), CALL_INDIRECT);         /* blraa x1, x2 */
    assert_int_equal(kind_of_call(CODE(0xd61f0020)), CALL_NONE);             /* br x1 */
    assert_int_equal(kind_of_call(CODE(0x14000040)), CALL_NONE);             /* b */
    assert_int_equal(kind_of_call(CODE(0x94000040, 0xd503201f)), CALL_NONE); /* bl, nop */
}

static void random_code_does_no_harm(void **state)
{
    run_random_code(DIRECT_CALL, CODE(
        0xa8c17bfd,                             /* ldp x29, x30, [sp], #16 */
        0xd65f03c0));                           /* ret */
}

// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(epilogues),
        SYNTHETIC_TEST(a_whole_function_from_its_first_instruction),
        SYNTHETIC_TEST(namesakes_of_the_frames_registers_are_left_alone),
        SYNTHETIC_TEST(a_signature_is_taken_off_the_return_address),
        SYNTHETIC_TEST(loops_are_left_and_dead_ends_avoided),
        SYNTHETIC_TEST(no_caller_is_made_up),
        SYNTHETIC_TEST(code_must_be_readable_and_aligned),
        SYNTHETIC_TEST(calls_are_known_from_behind),
        SYNTHETIC_TEST(random_code_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
