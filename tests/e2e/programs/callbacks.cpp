// Ways into the user's code from inside an MPI call, and ways out of one that is not over.
#include <csetjmp>
#include <csignal>
#include <mpi.h>
#include <pthread.h>
#include <ucontext.h>

#include "plant.h"

// NOLINTBEGIN(cert-err52-cpp,cert-dcl50-cpp,bugprone-exception-escape,bugprone-signal-handler)
namespace
{

constexpr int CALLS = 100;
constexpr double WORK_S = 0.2;

sigjmp_buf escape;
int word;

__attribute__((noinline)) void barriers()
{
    for (int i = 0; i < CALLS; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

__attribute__((noinline)) void barriers_far_down()
{
    volatile char depth[1 << 16];
    depth[0] = 0;
    barriers();
    depth[1] = depth[0];
}

} // namespace

extern "C" __attribute__((noinline)) void work_afterwards()
{
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + WORK_S;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 100000;)
            i = i + 1;
}

// It ends by jumping to MPI, so its own address is not on the stack.
extern "C" int free_private(MPI_Comm comm, int key, void *value, void *state)
{
    return MPI_Comm_free(static_cast<MPI_Comm *>(value));
}

namespace
{

// Work that makes no call comes first, so that nothing but the escape can have closed the call.
void go_on()
{
    nap(WORK_S);
    work_afterwards();
    barriers_far_down();
}

void handle_errors_with(MPI_Comm_errhandler_function *handler)
{
    MPI_Errhandler ours;
    MPI_Comm_create_errhandler(handler, &ours);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, ours);
}

void fail_to_send()
{
    MPI_Send(&word, 1, MPI_INT, 77, 0, MPI_COMM_SELF);
}

void receive_for_ever()
{
    MPI_Recv(&word, 1, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

// The signal is for this thread, and not for one of MPI's.
void soon(void (*handler)(int))
{
    static pthread_t target = pthread_self();
    pthread_t timer;
    CHECK(std::signal(SIGALRM, handler) != SIG_ERR);
    pthread_create(
        &timer, nullptr,
        [](void *) -> void * {
            nap(0.02);
            pthread_kill(target, SIGALRM);
            return nullptr;
        },
        nullptr);
}

void jump_from_error(MPI_Comm *comm, int *code, ...)
{
    siglongjmp(escape, 1);
}

void handler_jumps()
{
    handle_errors_with(jump_from_error);
    if (!sigsetjmp(escape, 0))
        fail_to_send();
    go_on();
}

void throw_from_file_error(MPI_File *file, int *code, ...)
{
    throw int{*code};
}

void handler_throws()
{
    MPI_Errhandler ours;
    MPI_File file;
    MPI_File_create_errhandler(throw_from_file_error, &ours);
    MPI_File_set_errhandler(MPI_FILE_NULL, ours);
    try {
        MPI_File_open(MPI_COMM_SELF, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    } catch (int) {
        go_on();
    }
}

void reduce_with(MPI_User_function *function)
{
    MPI_Op operation;
    int other = 0;
    MPI_Op_create(function, 1, &operation);
    MPI_Reduce_local(&word, &other, 1, MPI_INT, operation);
}

void operation_throws()
{
    try {
        reduce_with([](void *, void *, int *, MPI_Datatype *) { throw int{1}; });
    } catch (int) {
        go_on();
    }
}

void signal_jumps()
{
    soon([](int) { siglongjmp(escape, 1); });
    if (!sigsetjmp(escape, 1))
        receive_for_ever();
    go_on();
    exit(0); // MPI may be in no state to finalise
}

// The compiler's own jump passes through no function, so only the stack shows it.
void *unseen_escape[5];

__attribute__((noinline)) void jump_unseen(void *, void *, int *, MPI_Datatype *)
{
    __builtin_longjmp(unseen_escape, 1);
}

void unseen_jump()
{
    if (!__builtin_setjmp(unseen_escape))
        reduce_with(jump_unseen);
    work_afterwards();
    barriers_far_down();
}

void cancelled()
{
    pthread_t thread;
    pthread_create(
        &thread, nullptr,
        [](void *) -> void * {
            struct farewell {
                ~farewell()
                {
                    go_on();
                }
            } farewell;
            reduce_with([](void *, void *, int *, MPI_Datatype *) { pause(); });
            return nullptr;
        },
        nullptr);
    nap(0.02);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
}

ucontext_t first_fibre, second_fibre;

void switch_fibres()
{
    static char stack[1 << 20];
    getcontext(&second_fibre);
    second_fibre.uc_stack = {stack, 0, sizeof stack};
    second_fibre.uc_link = &first_fibre;
    makecontext(&second_fibre, go_on, 0);
    swapcontext(&first_fibre, &second_fibre);
}

void fibre_in_operation()
{
    reduce_with([](void *, void *, int *, MPI_Datatype *) { switch_fibres(); });
}

void switch_on_error(MPI_Comm *comm, int *code, ...)
{
    switch_fibres();
}

void fibre_in_handler()
{
    handle_errors_with(switch_on_error);
    fail_to_send();
}

// ---- Callbacks that call MPI

void slow_barriers()
{
    nap(rank * WORK_S);
    for (int i = 0; i < CALLS; i++)
        MPI_Barrier(MPI_COMM_WORLD);
}

int copy_slowly(MPI_Comm comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    slow_barriers();
    *is_copied = 0;
    return MPI_SUCCESS;
}

int delete_slowly(MPI_Comm comm, int key, void *value, void *state)
{
    slow_barriers();
    return MPI_SUCCESS;
}

void attributes()
{
    static MPI_Comm outer, copy, inner;
    int slow, freeing;
    MPI_Comm_create_keyval(copy_slowly, delete_slowly, &slow, nullptr);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_private, &freeing, nullptr);
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_dup(MPI_COMM_WORLD, &inner);
    MPI_Comm_set_attr(outer, slow, nullptr);
    MPI_Comm_set_attr(outer, freeing, &inner);
    MPI_Comm_dup(outer, &copy);
    MPI_Comm_free(&outer);
}

void at_finalize()
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_slowly, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    slow_barriers();
}

void operation()
{
    reduce_with([](void *, void *, int *, MPI_Datatype *) { slow_barriers(); });
}

// The query completes more requests than the call that it runs in.
int query_with_traffic(void *state, MPI_Status *status)
{
    static int in[CALLS];
    MPI_Request requests[2 * CALLS];
    for (int i = 0; i < CALLS; i++) {
        MPI_Irecv(&in[i], 1, MPI_INT, 0, 2, MPI_COMM_SELF, &requests[i]);
        MPI_Isend(&word, 1, MPI_INT, 0, 2, MPI_COMM_SELF, &requests[CALLS + i]);
    }
    return MPI_Waitall(2 * CALLS, requests, MPI_STATUSES_IGNORE);
}

void generalised()
{
    int out[3] = {0}, in[8];
    MPI_Request requests[2];
    MPI_Recv_init(in, 8, MPI_INT, 0, 3, MPI_COMM_SELF, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Ssend(out, 3, MPI_INT, 0, 3, MPI_COMM_SELF);
    MPI_Grequest_start(
        query_with_traffic, [](void *) { return MPI_SUCCESS + 0; },
        [](void *, int) { return MPI_SUCCESS + 0; }, nullptr, &requests[0]);
    MPI_Grequest_complete(requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

} // namespace

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {
        SCENARIO(handler_jumps),    SCENARIO(handler_throws),     SCENARIO(operation_throws),
        SCENARIO(signal_jumps),     SCENARIO(unseen_jump),        SCENARIO(cancelled),
        SCENARIO(fibre_in_handler), SCENARIO(fibre_in_operation), SCENARIO(attributes),
        SCENARIO(at_finalize),      SCENARIO(operation),          SCENARIO(generalised),
    };
    int level;
    MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
// NOLINTEND(cert-err52-cpp,cert-dcl50-cpp,bugprone-exception-escape,bugprone-signal-handler)
