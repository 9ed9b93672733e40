/* Dry runs of x86-64 code, on any host. The bytes are the GNU assembler's. */
#include "tests/unit/dry_runs.h"

enum { RBX = 3 }; /* DWARF's number */

// clang-format off

#define DIRECT_CALL STRING("\xe8\x00\x01\x00\x00")

static struct scene returning_from(intptr_t slot, struct bytes code)
{
    struct scene scene = scene_of(DIRECT_CALL, code);
    set_slot(slot, scene.return_address);
    return scene;
}

static void an_epilogue_of_pops(void **state)
{
    struct scene scene = returning_from(39, STRING(
        "\x48\x81\xc4\x20\x01\x00\x00"          /* add $0x120, %rsp */
        "\x48\x83\xec\xf8"                      /* sub $-8, %rsp */
        "\x5d"                                  /* pop %rbp */
        "\x41\x5d"                              /* pop %r13 */
        "\xc3"));                               /* ret */
    set_slot(37, CALLERS_FP);
    assert_returns(scene, 40, CALLERS_FP);
    assert_int_equal(scene.budget, AMPLE_BUDGET - 5);
}

static void epilogues_through_the_frame_pointer(void **state)
{
    const struct bytes epilogues[] = {
        STRING("\xc9"                           /* leave */
               "\xc3"),                         /* ret */
        STRING("\x48\x29\xc4"                   /* sub %rax, %rsp */
               "\x48\x8d\x65\xf8"               /* lea -8(%rbp), %rsp */
               "\x5b"                           /* pop %rbx */
               "\x5d"                           /* pop %rbp */
               "\xc3"),                         /* ret */
        STRING("\x49\x89\xec"                   /* mov %rbp, %r12 */
               "\x49\x8b\x2c\x24"               /* mov (%r12), %rbp */
               "\x49\x8d\x64\x24\x08"           /* lea 8(%r12), %rsp */
               "\xc3"),                         /* ret */
    };
    for (size_t i = 0; i < COUNT_OF(epilogues); i++) {
        struct scene scene = returning_from(OWN_FP_SLOT + 1, epilogues[i]);
        set_slot(OWN_FP_SLOT, CALLERS_FP);
        assert_returns(scene, OWN_FP_SLOT + 2, CALLERS_FP);
    }
}

static void a_stack_pointer_that_was_kept_in_another_register(void **state)
{
    struct scene scene = returning_from(32, STRING(
        "\x48\x89\xdc"                          /* mov %rbx, %rsp */
        "\x48\x8b\x6c\x24\x08"                  /* mov 8(%rsp), %rbp */
        "\x48\x83\xc4\x60"                      /* add $0x60, %rsp */
        "\xc3"));                               /* ret */
    scene.processor.registers[RBX] = slot_address(20);
    set_slot(21, CALLERS_FP);
    assert_returns(scene, 33, CALLERS_FP);
}

/* The stack does not yet hold what the prologue is about to save. */
static void a_whole_function_from_its_first_instruction(void **state)
{
    struct scene scene = returning_from(0, STRING(
        "\x55"                                  /* push %rbp */
        "\x48\x89\xe0"                          /* mov %rsp, %rax */
        "\x48\x83\xe4\xc0"                      /* and $-64, %rsp */
        "\x48\x83\xec\x20"                      /* sub $32, %rsp */
        "\x48\x89\x44\x24\x08"                  /* mov %rax, 8(%rsp) */
        "\x48\x83\xfc\x01"                      /* cmp $1, %rsp */
        "\x48\x01\xc8"                          /* add %rcx, %rax */
        "\x48\x89\xfd"                          /* mov %rdi, %rbp */
        "\xff\xd2"                              /* call *%rdx */
        "\x48\x8b\x64\x24\x08"                  /* mov 8(%rsp), %rsp */
        "\x5d"                                  /* pop %rbp */
        "\xc3"));                               /* ret */
    assert_returns(scene, 1, slot_address(OWN_FP_SLOT));
}

static void other_pushes_and_pops(void **state)
{
    struct scene scene = returning_from(0, STRING(
        "\x6a\x01"                              /* push $1 */
        "\x68\x00\x10\x00\x00"                  /* push $0x1000 */
        "\x9c"                                  /* pushf */
        "\x9d"                                  /* popf */
        "\xff\x74\x24\x18"                      /* push 24(%rsp) */
        "\x5d"                                  /* pop %rbp */
        "\x8f\x00"                              /* pop (%rax) */
        "\x59"                                  /* pop %rcx */
        "\xc2\x10\x00"));                       /* ret $16 */
    set_slot(1, CALLERS_FP);
    assert_returns(scene, 3, CALLERS_FP);
}

static void loops_are_left_and_dead_ends_avoided(void **state)
{
    const struct bytes functions[] = {
        STRING("\x48\xff\xc9"                   /* 1: dec %rcx */
               "\x75\xfb"                       /* jne 1b */
               "\x5b"                           /* pop %rbx */
               "\xc3"),                         /* ret */
        STRING("\x74\x02"                       /* 1: je 2f */
               "\xeb\xfc"                       /* jmp 1b */
               "\x5b"                           /* 2: pop %rbx */
               "\xc3"),                         /* ret */
        STRING("\xe2\x02"                       /* 1: loop 2f */
               "\x5b"                           /* pop %rbx */
               "\xc3"                           /* ret */
               "\xeb\xfa"),                     /* 2: jmp 1b */
        STRING("\x0f\x84\x02\x00\x00\x00"       /* je 1f */
               "\x5b"                           /* pop %rbx */
               "\xc3"                           /* ret */
               "\x0f\x0b"),                     /* 1: ud2 */
        STRING("\x0f\x85\x02\x00\x00\x00"       /* jne 1f */
               "\xff\xe0"                       /* jmp *%rax */
               "\x5b"                           /* 1: pop %rbx */
               "\xc3"),                         /* ret */
        STRING("\xe9\x01\x00\x00\x00"           /* jmp 1f */
               "\xc3"                           /* ret */
               "\x5b"                           /* 1: pop %rbx */
               "\xff\x25\x00\x01\x00\x00"),     /* jmp *0x100(%rip) */
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct scene scene = returning_from(1, functions[i]);
        assert_returns(scene, 2, slot_address(OWN_FP_SLOT));
    }
}

static void the_way_ahead_is_tried_first(void **state)
{
    struct scene scene = returning_from(1, STRING(
        "\x74\x01"                              /* je 1f */
        "\xc3"                                  /* ret */
        "\x5b"                                  /* 1: pop %rbx */
        "\xc3"));                               /* ret */
    assert_returns(scene, 2, slot_address(OWN_FP_SLOT));
}

/* The frame pointer is on the stack even when the stack pointer is not known. */
static void only_the_stack_is_read(void **state)
{
    struct scene scene = returning_from(20, STRING(
        "\x48\x29\xc4"                          /* sub %rax, %rsp */
        "\x48\x8b\x65\xf8"                      /* mov -8(%rbp), %rsp */
        "\xc3"));                               /* ret */
    set_slot(OWN_FP_SLOT - 1, slot_address(20));
    assert_returns(scene, 21, slot_address(OWN_FP_SLOT));

    scene = returning_from(20, STRING(
        "\x48\x8b\x23"                          /* mov (%rbx), %rsp */
        "\xc3"));                               /* ret */
    scene.processor.registers[RBX] = slot_address(-100);
    set_slot(-100, slot_address(20));
    assert_false(finds_caller(&scene));
}

static void no_caller_is_made_up(void **state)
{
    const struct bytes functions[] = {
        STRING("\xff\xe0"                       /* jmp *%rax */
               "\xc3"),                         /* ret */
        STRING("\xcc"                           /* int3 */
               "\xc3"),                         /* ret */
        STRING("\x48\x29\xc4"                   /* sub %rax, %rsp */
               "\xc3"),                         /* ret */
        STRING("\xc8\x10\x00\x00"               /* enter $16, $0 */
               "\xc3"),                         /* ret */
        STRING("\x48\x81\xc4\x00\xff\xff\x7f"   /* add $0x7fffff00, %rsp */
               "\xc3"),                         /* ret */
        STRING("\x55"                           /* push %rbp */
               "\xc3"),                         /* ret */
        /* A call that never returns, and then the next function. */
        STRING("\xff\xd0"                       /* call *%rax */
               "\xc3"),                         /* ret */
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct scene scene = returning_from(0, functions[i]);
        assert_false(finds_caller(&scene));
    }
    struct scene scene = returning_from(0, STRING("\xc3")); /* ret */
    scene.is_in_call = true;
    assert_false(finds_caller(&scene));
}

static void endless_loops_end(void **state)
{
    struct scene scene = returning_from(0, STRING(
        "\xeb\xfe"));                           /* 1: jmp 1b */
    assert_false(finds_caller(&scene));
    assert_int_equal(scene.budget, 0);

    scene = returning_from(0, STRING(
        "\x74\xfe"                              /* 1: je 1b */
        "\xeb\xfc"));                           /* jmp 1b */
    assert_false(finds_caller(&scene));
    assert_true(scene.budget > AMPLE_BUDGET / 2);
}

static void a_return_in_the_last_byte_of_a_mapping(void **state)
{
    struct scene scene = returning_from(0, STRING(""));
    synthetic.code[CODE_BYTES - 1] = 0xc3;
    scene.processor.pc = (uintptr_t)&synthetic.code[CODE_BYTES - 1];
    assert_returns(scene, 1, slot_address(OWN_FP_SLOT));
}

static void the_length_of_each_shape_of_instruction(void **state)
{
    const struct bytes instructions[] = {
        STRING("\x90"),                                         /* nop */
        STRING("\xf3\x0f\x1e\xfa"),                             /* endbr64 */
        STRING("\x0f\x05"),                                     /* syscall */
        STRING("\x2e\x66\x0f\x1f\x84\x00\x00\x01\x00\x00"),     /* cs nopw 0x100(%rax,%rax,1) */
        STRING("\x04\x01"),                                     /* add $1, %al */
        STRING("\x66\x05\x34\x12"),                             /* add $0x1234, %ax */
        STRING("\x05\x78\x56\x34\x12"),                         /* add $0x12345678, %eax */
        STRING("\x66\xb9\x34\x12"),                             /* mov $0x1234, %cx */
        STRING("\x49\xb9\x88\x77\x66\x55\x44\x33\x22\x11"),     /* movabs $constant, %r9 */
        STRING("\xa0\x88\x77\x66\x55\x44\x33\x22\x11"),         /* movabs address, %al */
        STRING("\x66\xc7\x40\x02\x01\x00"),                     /* movw $1, 2(%rax) */
        STRING("\x48\xc7\x05\x00\x01\x00\x00\x01\x00\x00\x00"), /* movq $1, 0x100(%rip) */
        STRING("\x64\x48\x8b\x04\x25\x28\x00\x00\x00"),         /* mov %fs:0x28, %rax */
        STRING("\x41\x8b\x45\x00"),                             /* mov (%r13), %eax */
        STRING("\x48\x8b\x04\xcd\x08\x00\x00\x00"),             /* mov 8(,%rcx,8), %rax */
        STRING("\x67\x8b\x08"),                                 /* mov (%eax), %ecx */
        STRING("\x6b\xd1\x03"),                                 /* imul $3, %ecx, %edx */
        STRING("\xf6\x07\x01"),                                 /* testb $1, (%rdi) */
        STRING("\xf7\x07\x01\x00\x00\x00"),                     /* testl $1, (%rdi) */
        STRING("\xf7\x1f"),                                     /* negl (%rdi) */
        STRING("\xf0\x48\x0f\xb1\x0a"),                         /* lock cmpxchg %rcx, (%rdx) */
        STRING("\xf3\xa4"),                                     /* rep movsb */
        STRING("\xdd\x44\x24\x08"),                             /* fldl 8(%rsp) */
        STRING("\x66\x0f\x70\xd1\x01"),                         /* pshufd $1, %xmm1, %xmm2 */
        STRING("\x66\x44\x0f\x38\x00\x08"),                     /* pshufb (%rax), %xmm9 */
        STRING("\x66\x0f\x3a\x0b\xc8\x04"),                     /* roundsd $4, %xmm0, %xmm1 */
        STRING("\xc5\xf8\x77"),                                 /* vzeroupper */
        STRING("\xc5\xf5\x58\x54\x24\x20"),                     /* vaddpd 32(%rsp), %ymm1, %ymm2 */
        STRING("\xc4\x82\xf5\xb8\x14\xc8"),                     /* vfmadd231pd (%r8,%r9,8), ... */
        STRING("\xc4\xe3\xfd\x01\xd1\x1b"),                     /* vpermpd $27, %ymm1, %ymm2 */
        STRING("\x62\x61\xf5\x48\x59\xb0\x44\x00\x00\x00"),     /* vmulpd 0x44(%rax), %zmm1, ... */
    };
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        struct checked_pages checked = {0};
        struct dry_run run = {.processor = returning_from(0, instructions[i]).processor,
                              .checked = &checked};
        uintptr_t target;
        assert_int_equal(instruction_apply(&run, &target), FLOW_ONWARD);
        assert_int_equal(run.processor.pc, code_end());
        assert_int_equal(run.processor.registers[REGISTER_SP], slot_address(0));
    }
}

static void calls_are_known_from_behind(void **state)
{
    const struct bytes indirect[] = {
        STRING("\xff\xd0"),                     /* call *%rax */
        STRING("\x41\xff\xd3"),                 /* call *%r11 */
        STRING("\xff\x50\x08"),                 /* call *8(%rax) */
        STRING("\xff\x54\x24\x08"),             /* call *8(%rsp) */
        STRING("\xff\x15\x00\x01\x00\x00"),     /* call *0x100(%rip) */
        STRING("\xff\x94\xc8\x00\x01\x00\x00"), /* call *0x100(%rax,%rcx,8) */
    };
    const struct bytes others[] = {
        STRING("\xff\xe0"),             /* jmp *%rax */
        STRING("\xff\x70\x08"),         /* push 8(%rax) */
        STRING("\xb8\x01\x00\x00\x00"), /* mov $1, %eax */
        STRING("\xff\xd0"                       /* call *%rax */
               "\x90"),                         /* nop */
    };
    assert_int_equal(kind_of_call(DIRECT_CALL), CALL_DIRECT);
    for (size_t i = 0; i < COUNT_OF(indirect); i++)
        assert_int_equal(kind_of_call(indirect[i]), CALL_INDIRECT);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(kind_of_call(others[i]), CALL_NONE);
}

static void random_code_does_no_harm(void **state)
{
    run_random_code(DIRECT_CALL, STRING(
        "\x5d"                                  /* pop %rbp */
        "\xc3"));                               /* ret */
}

// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(an_epilogue_of_pops),
        SYNTHETIC_TEST(epilogues_through_the_frame_pointer),
        SYNTHETIC_TEST(a_stack_pointer_that_was_kept_in_another_register),
        SYNTHETIC_TEST(a_whole_function_from_its_first_instruction),
        SYNTHETIC_TEST(other_pushes_and_pops),
        SYNTHETIC_TEST(loops_are_left_and_dead_ends_avoided),
        SYNTHETIC_TEST(the_way_ahead_is_tried_first),
        SYNTHETIC_TEST(only_the_stack_is_read),
        SYNTHETIC_TEST(no_caller_is_made_up),
        SYNTHETIC_TEST(endless_loops_end),
        SYNTHETIC_TEST(a_return_in_the_last_byte_of_a_mapping),
        SYNTHETIC_TEST(the_length_of_each_shape_of_instruction),
        SYNTHETIC_TEST(calls_are_known_from_behind),
        SYNTHETIC_TEST(random_code_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
