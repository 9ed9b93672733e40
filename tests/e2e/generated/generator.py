"""Makes the source of one program from a seed, by nesting blocks at random.

Not every block may run everywhere: stdio overflows a small stack, and OpenMP hangs in a forked
child. So each place in the program has a set of facts, and each step names those that rule it out.
"""
import random
from dataclasses import dataclass
from enum import Flag, auto

DEEPEST = 4
STEPS = 24  # once there are this many, bodies nest no further
MPI_SHARE = 0.08
TRACE_FILLING_TASKS = 17000

SIGNALS = ["SIGURG", "SIGURG", "SIGURG", "SIGPROF", "SIGUSR1", "SIGALRM", "SIGTERM", "SIGINT",
           "SIGSEGV", "SIGRTMIN", "SIGRTMAX"]
FATAL_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGPROF", "SIGPIPE",
                 "SIGFPE", "SIGBUS", "SIGXCPU", "SIGRTMIN", "SIGKILL"]
EXECS = ["EXECL", "EXECLE", "EXECLP", "EXECV", "EXECVE", "EXECVP", "EXECVPE", "EXECVEAT"]


class Place(Flag):
    PLAIN = 0
    SMALL = auto()  # a few kilobytes of stack, or an exit handler, which may get no more
    TIGHT = auto()  # stack for computing and nothing else
    FORKED = auto()  # the parent's helper threads are gone
    BARE = auto()  # after _Fork(), where only async-signal-safe functions work
    FULL = auto()  # no descriptor is free
    MPI_LOADED = auto()  # descriptors, children and exit handlers are partly the MPI library's
    MPI_ACTIVE = auto()
    NO_HELPERS = auto()  # the process ends with its last thread, so none may linger


CRAMPED = Place.SMALL | Place.BARE
NO_FILES = CRAMPED | Place.FULL


@dataclass
class Program:
    seed: int
    source: str
    blocks: set  # the names of those that it calls
    limits: str  # shell commands to run before it

    @property
    def may_deny_results(self):
        """Whether it may keep any file from being written."""
        return "RLIMIT_FSIZE" in self.source

    @property
    def may_end_unseen(self):
        return "SIGKILL" in self.source


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions, self.images, self.blocks = [], [], set()
        self.steps = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def call(self, block, *arguments):
        self.blocks.add(block)
        return f"{block}({', '.join(map(str, arguments))});"

    def choose(self, place, options):
        """Makes one of the options, each (weight, facts that rule it out, maker)."""
        allowed = [option for option in options if not option[1] & place]
        self.steps += 1
        return self.random.choices(allowed, [option[0] for option in allowed])[0][2]()

    def function(self, statements):
        name = f"body_{len(self.functions)}"
        lines = "".join(f"    {statement}\n" for statement in statements)
        self.functions.append(f"static void {name}(void)\n{{\n{lines}}}\n")
        return name

    def work(self):
        return self.call("work", self.pick(1, 1, 2, 3))

    def may_nest(self, place, depth):
        return depth < DEEPEST and self.steps < STEPS and not place & CRAMPED

    def statements(self, place, depth, ends=False):
        """With `ends`, they end the process or replace its image."""
        if place & Place.TIGHT:
            return [self.call("work", 6)]
        found = [self.work()]
        for _ in range(self.pick(3, 4, 5) if depth == 0 else self.pick(1, 1, 2)):
            nests = self.may_nest(place, depth) and self.chance(0.65)
            found.append(self.nest(place, depth) if nests else self.leaf(place))
        if ends and self.may_nest(place, depth) and self.chance(0.6):
            found.append(self.nest(place, depth, ends=True))
        elif ends:
            found += self.ending(place, depth)
        return found

    def body(self, place, depth, ends=False):
        return self.function(self.statements(place, depth + 1, ends))

    def image(self, depth):
        """The number of a new entry point of the program, with what its main() does."""
        number = len(self.images)
        self.images.append(None)
        place, found = Place.PLAIN, []
        if number == 0 and self.chance(MPI_SHARE):
            place = Place.MPI_LOADED
            found = [self.call("with_mpi", self.body(place | Place.MPI_ACTIVE, depth - 1))]
        if not place and self.chance(0.15):
            ends = self.chance(0.4)
            place = Place.PLAIN if ends else Place.NO_HELPERS
            found += self.statements(place, depth)
            found.append(self.call("after_main_thread", self.body(place, depth, ends)))
        else:
            found += self.statements(place, depth, ends=self.chance(0.7))
        self.images[number] = self.function(found)
        return number

    def leaf(self, place):
        call, pick = self.call, self.pick
        shared_files = NO_FILES | Place.MPI_LOADED
        if place & Place.MPI_ACTIVE and not place & NO_FILES and self.chance(0.4):
            return call("mpi_calls", pick(1, 100, TRACE_FILLING_TASKS // 2))
        return self.choose(place, [
            (4, Place.BARE, lambda: call("tasks", pick(1, 100, TRACE_FILLING_TASKS))),
            (2, Place.PLAIN, lambda: call("show_mask")),
            (2, Place.PLAIN, lambda: call("show_signal_stack")),
            (2, Place.PLAIN, lambda: call("show_action", pick(*SIGNALS))),
            (3, Place.PLAIN, lambda: call(
                "sleep_briefly", pick("NANOSLEEP", "POLL", "SELECT", "SEMAPHORE"))),
            (3, CRAMPED, lambda: call("big_frame", pick(40, 100, 400))),
            (2, CRAMPED, lambda: call("print_buffered", self.steps)),
            (1, CRAMPED, lambda: call("at_exit", self.function([self.work(), call("tasks", 3),
                                                                call("show_mask")]))),
            (3, CRAMPED, lambda: call("receive_pending", pick(*SIGNALS), pick(
                "SIGWAIT", "SIGTIMEDWAIT", "SIGSUSPEND", "UNBLOCK"))),
            (1, CRAMPED, lambda: call("signal_whole_process")),
            (1, CRAMPED, lambda: call("use_profiling_timer")),
            (2, CRAMPED, lambda: call("overflow_stack")),
            (1, CRAMPED, lambda: call("skip_illegal_instruction")),
            (1, NO_FILES, lambda: call("cancel_at_start", pick(3, 20))),
            (3, NO_FILES, lambda: call("keep_cancel_pending", pick(
                "ACROSS_TASKS", "ACROSS_DLCLOSE", "ACROSS_THREAD", "ACROSS_HANDLER",
                "ACROSS_TASKS" if place & Place.MPI_LOADED else "ACROSS_FORK"))),
            (2, Place.PLAIN, lambda: call("fail_to_exec", pick(*EXECS, "FEXECVE"))),
            (1, Place.MPI_LOADED, lambda: call("wait_for_no_child")),
            (1, Place.MPI_LOADED, lambda: call("show_lowest_descriptors")),
            (1, shared_files, lambda: call("list_descriptors")),
            (2, shared_files, lambda: call(
                "close_descriptors", pick("ONE_BY_ONE", "CLOSEFROM", "REPLACE"))),
        ])

    def nest(self, place, depth, ends=False):
        """A block with a body. With `ends`, the body runs in this process and ends it."""
        call, pick = self.call, self.pick

        def around(block, *arguments, adding=Place.PLAIN):
            return call(block, *arguments, self.body(place | adding, depth, ends))

        # With no descriptor free, the unwinder that cancels and exits threads cannot be loaded.
        options = [
            (5, Place.PLAIN, lambda: around("in_thread", pick(
                "JOINED", "DETACHED", "KEY_DESTRUCTOR", "OWN_STACK", "C11"))),
            (1, Place.FULL, lambda: around("in_thread", "EXITING")),
            (3, Place.PLAIN, lambda: around("in_thread", "SMALL", adding=Place.SMALL)),
            (1, Place.PLAIN, lambda: around("in_std_thread")),
            (1, Place.NO_HELPERS, lambda: around("in_timer_thread")),
            (1, Place.NO_HELPERS | Place.FORKED, lambda: around("in_aio_thread")),
            (2, Place.NO_HELPERS | Place.FORKED, lambda: around("in_openmp", pick(2, 3))),
            (2, Place.PLAIN, lambda: around("beside_busy_threads", pick(1, 2))),
            (4, Place.FULL, lambda: around("in_cancelled_thread", pick(
                "DEFERRED", "ASYNCHRONOUS", "ASLEEP", "DISABLED", "IN_CLEANUP"))),
            (8, Place.PLAIN, lambda: self.handler(around, ends)),
            (2, Place.PLAIN, lambda: around("with_unused_signal_stack", pick(2048, 4096, 8192))),
            (2, Place.PLAIN, lambda: around("with_blocked", pick(0, 0, *SIGNALS[:5]))),
            (1, Place.PLAIN, lambda: around("with_ignored", pick(*SIGNALS))),
            (2, Place.PLAIN, lambda: around("with_counting_handler", pick(*SIGNALS), pick(
                0, "SA_RESTART", "SA_ONSTACK", "SA_RESETHAND"))),
            (1, Place.PLAIN, lambda: around("before_jump", pick(0, 1))),
            (2, Place.PLAIN, lambda: around("in_coroutine", 1 << 20)),
            (1, Place.PLAIN, lambda: around("in_coroutine", 8192, adding=Place.SMALL)),
            (2, Place.PLAIN, lambda: around("with_exception", pick(
                "BEFORE_THROW", "WHILE_UNWINDING", "WHILE_CAUGHT"))),
            (2, Place.FULL, lambda: around("in_library")),
            (2, Place.PLAIN, lambda: around("in_task")),
            (2, Place.MPI_LOADED | Place.FULL, lambda: around(
                "with_no_descriptor_left", adding=Place.FULL)),
            (3, Place.MPI_LOADED | Place.FULL, lambda: around("with_limit", *pick(
                ("RLIMIT_NOFILE", 32), ("RLIMIT_NOFILE", 100), ("RLIMIT_FSIZE", pick(0, 4096)),
                ("RLIMIT_STACK", 2 << 20), ("RLIMIT_AS", "16L << 30")))),
        ]
        child = place & ~(Place.MPI_ACTIVE | Place.NO_HELPERS) | Place.FORKED
        returning = [
            (1, Place.PLAIN, lambda: around("in_thread", "NEARLY_FULL", adding=Place.TIGHT)),
            (1, Place.PLAIN, lambda: around("in_coroutine", 2048, adding=Place.TIGHT)),
            (5, Place.PLAIN, lambda: call(
                "in_child", pick("FORK", "FORK", "DAEMON"), self.body(child, depth, True))),
            (1, Place.PLAIN, lambda: call(
                "in_child", "BARE_FORK", self.body(child | Place.BARE, depth, True))),
            (4, Place.FULL, lambda: call("spawn", pick(
                "POSIX_SPAWN", "POSIX_SPAWNP", "VFORK", "SYSTEM", "POPEN"), self.image(depth + 2))),
        ]
        return self.choose(place, options if ends else options + returning)

    def handler(self, around, ends):
        sizes = {"NO_STACK": Place.PLAIN, "ROOMY_STACK": Place.PLAIN,
                 "DISARMING_STACK": Place.PLAIN, "SMALL_STACK": Place.SMALL}
        if not ends:
            sizes["TIGHT_STACK"] = Place.TIGHT
        stack = self.pick("NO_STACK", *sizes)
        flags = [flag for flag, share in [("SA_ONSTACK", 0.8), ("SA_NODEFER", 0.25),
                                          ("SA_RESETHAND", 0.25), ("SA_RESTART", 0.25)]
                 if self.chance(share)]
        # A fortified jump off a disarmed stack aborts or not, depending on the two addresses.
        leaving = self.pick("RETURN", "EDIT_MASK",
                            "RETURN" if stack == "DISARMING_STACK" else "JUMP_OUT")
        return around("in_handler", self.pick(*SIGNALS), " | ".join(flags) or 0, stack, leaving,
                      adding=sizes[stack])

    def ending(self, place, depth):
        call, pick = self.call, self.pick
        status = pick(0, 0, 1, 7, 255)

        def exec_image(*variants):
            pending = [call("leave_pending", "SIGURG")] if self.chance(0.25) else []
            return pending + [call("exec_image", pick(*variants), self.image(depth + 2))]

        cancelled = not place & (NO_FILES | Place.MPI_LOADED) and self.chance(0.2)
        execs = EXECS if cancelled else EXECS + ["FEXECVE"]  # open() is a cancellation point
        return ([call("cancel_self")] if cancelled else []) + self.choose(place, [
            (6, Place.BARE, lambda: [call("end_with_status", "EXIT", status)]),
            (1, Place.BARE, lambda: [call("end_with_status", "QUICK_EXIT", status)]),
            (2, Place.PLAIN, lambda: [call(
                "end_with_status", pick("POSIX_EXIT", "C_EXIT"), status)]),
            (2, Place.PLAIN, lambda: [call("end_by_signal", *pick(
                ("ABORT", "SIGABRT"), ("BAD_ADDRESS", "SIGSEGV")))]),
            (2, Place.PLAIN, lambda: [call(
                "end_by_signal", pick("RAISED", "SENT"), pick(*FATAL_SIGNALS))]),
            (4 if depth <= DEEPEST else 0, Place.FULL, lambda: exec_image(*execs)),
        ])


def generate(seed):
    generator = Generator(seed)
    generator.image(0)
    descriptors = generator.pick("-n 256", "-n 1024", "-S -n 256", "-S -n 1024")
    limits = f"ulimit -c 0 && ulimit -S -s 4096 && ulimit {descriptors}"
    source = "\n".join([
        f'/* Seed {seed}. Run after: {limits} */\n#include "blocks.h"\n',
        *generator.functions,
        "int main(int argc, char **argv)\n{\n"
        f"    static const body_fn images[] = {{{', '.join(generator.images)}}};\n"
        "    return run_image(argc, argv, images);\n}\n"])
    return Program(seed, source, generator.blocks, limits)
