#include "pmpi/handles.h"

#include <stdlib.h>

#include "pmpi/lifecycle.h"
#include "src/runtime/base/notes.h"

struct handle_table datatypes = {.index = &index_empty}, communicators = {.index = &index_empty},
                    windows = {.index = &index_empty}, files = {.index = &index_empty};

struct members *world_members;

static struct members nobody;

/* Returns what the table holds now, which is another thread's value if that came first. */
static uintptr_t remember(struct handle_table *table, uint64_t key, uintptr_t value)
{
    lock_take(&table->lock);
    uintptr_t known = index_get(table->index, key);
    if (!known && index_set(&table->index, &table->arena, key, value))
        known = value;
    lock_release(&table->lock);
    return known;
}

static uintptr_t forget(struct handle_table *table, uint64_t key)
{
    if (!index_get(ACQUIRE(table->index), key))
        return 0;
    lock_take(&table->lock);
    uintptr_t known = index_get(table->index, key);
    index_set(&table->index, &table->arena, key, 0);
    lock_release(&table->lock);
    return known;
}

uint64_t datatype_learn_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    REAL(Type_size_x)(type, &size);
    size = LARGER(size, 0);
    remember(&datatypes, HANDLE_KEY(type), (uintptr_t)size + 1);
    return (uint64_t)size;
}

void datatype_forget(const MPI_Datatype *type)
{
    if (type)
        forget(&datatypes, HANDLE_KEY(*type));
}

static struct members *remember_members(struct handle_table *table, uint64_t key,
                                        struct members facts)
{
    struct members *members = calloc(1, sizeof facts + (size_t)facts.peers * sizeof(int));
    if (!members)
        return &nobody;
    *members = facts;
    members->world_ranks = (int *)(members + 1);
    struct members *known = (struct members *)remember(table, key, (uintptr_t)members);
    if (known != members)
        free(members);
    return known ? known : &nobody;
}

struct members *communicator_learn(MPI_Comm comm)
{
    struct members facts = {0};
    int is_inter = 0;
    REAL(Comm_test_inter)(comm, &is_inter);
    REAL(Comm_rank)(comm, &facts.rank);
    REAL(Comm_size)(comm, &facts.size);
    facts.is_inter = is_inter;
    facts.peers = facts.size;
    if (is_inter)
        REAL(Comm_remote_size)(comm, &facts.peers);
    struct members *members = remember_members(&communicators, HANDLE_KEY(comm), facts);
    if (comm == library.world)
        PUBLISH(world_members, members);
    return members;
}

/* What a call in progress is freeing is left to that call. */
static void drop_communicator(MPI_Comm comm)
{
    lock_take(&communicators.lock);
    struct members *members = index_find(communicators.index, HANDLE_KEY(comm));
    if (members)
        index_set(&communicators.index, &communicators.arena, HANDLE_KEY(comm), 0);
    bool is_ours_to_free = members && !members->is_being_freed;
    lock_release(&communicators.lock);
    if (is_ours_to_free)
        free(members);
}

struct members *communicator_learn_anew(MPI_Comm comm)
{
    drop_communicator(comm);
    return communicator_learn(comm);
}

struct members *communicator_learn_copy(MPI_Comm comm, const struct members *original)
{
    drop_communicator(comm);
    return remember_members(&communicators, HANDLE_KEY(comm),
                            (struct members){.rank = original->rank,
                                             .size = original->size,
                                             .peers = original->peers,
                                             .is_inter = original->is_inter});
}

static struct members *members_to_free(const MPI_Comm *comm)
{
    struct members *members = comm && *comm != library.world ? communicator_if_known(*comm) : NULL;
    return members && !members->is_being_freed ? members : NULL;
}

void communicator_forget(const MPI_Comm *comm)
{
    if (members_to_free(comm))
        drop_communicator(*comm);
}

struct ending communicator_begin_free(const MPI_Comm *comm)
{
    struct members *members = members_to_free(comm);
    if (!members)
        return (struct ending){0};
    members->is_being_freed = true;
    return (struct ending){HANDLE_KEY(*comm), members};
}

void communicator_end_free(struct ending ending, bool is_freed)
{
    if (!ending.members)
        return;
    lock_take(&communicators.lock);
    bool is_listed = index_find(communicators.index, ending.key) == ending.members;
    if (is_listed && is_freed)
        index_set(&communicators.index, &communicators.arena, ending.key, 0);
    ending.members->is_being_freed = false;
    lock_release(&communicators.lock);
    if (is_freed || !is_listed)
        free(ending.members);
}

struct members members_forget(struct handle_table *table, uint64_t key)
{
    struct members *members = (struct members *)forget(table, key);
    struct members facts = members ? *members : (struct members){0};
    facts.world_ranks = NULL;
    free(members);
    return facts;
}

void members_learn_anew(struct handle_table *table, uint64_t key, struct members facts)
{
    members_forget(table, key);
    remember_members(table, key, facts);
}

enum { OUTSIDE_THE_JOB = -1 };

/* One rank at a time: translating a whole group takes Open MPI quadratic time. Frees `group`. */
static int translate(struct members *members, MPI_Group group, int rank)
{
    int world_rank = MPI_UNDEFINED;
    MPI_Group world;
    if (lifecycle_world_group(&world)) {
        REAL(Group_translate_ranks)(group, 1, &rank, world, &world_rank);
        REAL(Group_free)(&world);
    }
    REAL(Group_free)(&group);
    POKE(members->world_ranks[rank], world_rank < 0 ? OUTSIDE_THE_JOB : world_rank + 1);
    if (world_rank < 0)
        NOTE_ONCE("Messages to processes outside MPI_COMM_WORLD are not in the matrix.");
    return world_rank < 0 ? NO_PEER : world_rank;
}

static bool is_untranslated(const struct members *members, int rank)
{
    return rank >= 0 && rank < members->peers && PEEK(members->world_ranks[rank]) == 0;
}

static int known_peer(const struct members *members, int rank)
{
    int known = rank >= 0 && rank < members->peers ? PEEK(members->world_ranks[rank]) : 0;
    return known > 0 ? known - 1 : NO_PEER;
}

int communicator_translate(MPI_Comm comm, int rank)
{
    struct members *members = communicator_members(comm);
    if (!is_untranslated(members, rank))
        return known_peer(members, rank);
    MPI_Group group;
    int result =
        members->is_inter ? REAL(Comm_remote_group)(comm, &group) : REAL(Comm_group)(comm, &group);
    return result == MPI_SUCCESS ? translate(members, group, rank) : NO_PEER;
}

int window_peer(MPI_Win win, int rank)
{
    struct members *members = members_if_known(&windows, HANDLE_KEY(win));
    if (members && !is_untranslated(members, rank))
        return known_peer(members, rank);
    MPI_Group group;
    if (REAL(Win_get_group)(win, &group) != MPI_SUCCESS)
        return NO_PEER;
    if (!members) {
        struct members facts = {0};
        REAL(Group_size)(group, &facts.peers);
        members = remember_members(&windows, HANDLE_KEY(win), facts);
    }
    if (is_untranslated(members, rank))
        return translate(members, group, rank);
    REAL(Group_free)(&group);
    return known_peer(members, rank);
}

/* A few evenly spaced members stand for a large group. Frees `group`. */
static uint64_t hash_group(MPI_Group group, int size)
{
    enum { PROBES = 16 };
    int ranks[PROBES], world_ranks[PROBES + 1] = {[PROBES] = size}, count = SMALLER(size, PROBES);
    MPI_Group world;
    for (int i = 0; i < count; i++)
        ranks[i] = (int)((int64_t)i * (size - 1) / LARGER(count - 1, 1));
    if (lifecycle_world_group(&world)) {
        REAL(Group_translate_ranks)(group, count, ranks, world, world_ranks);
        REAL(Group_free)(&world);
    }
    REAL(Group_free)(&group);
    return hash_bytes(HASH_SEED, world_ranks, sizeof world_ranks);
}

uint64_t communicator_group_id(MPI_Comm comm)
{
    const struct members *members = communicator_members(comm);
    MPI_Group group;
    uint64_t id =
        REAL(Comm_group)(comm, &group) == MPI_SUCCESS ? hash_group(group, members->size) : 0;
    if (members->is_inter && REAL(Comm_remote_group)(comm, &group) == MPI_SUCCESS)
        id += hash_group(group, members->peers);
    return id;
}

/* A grid has two neighbours in each dimension, the one below first. */
static void learn_grid(MPI_Comm comm, struct members *members)
{
    enum { DIMENSIONS_WITH_BITS = 32 };
    int dimensions = 0;
    REAL(Cartdim_get)(comm, &dimensions);
    members->sources = members->destinations = 2 * dimensions;
    for (int dimension = 0; dimension < SMALLER(dimensions, DIMENSIONS_WITH_BITS); dimension++) {
        int below, above;
        REAL(Cart_shift)(comm, dimension, 1, &below, &above);
        if (below == MPI_PROC_NULL)
            members->absent_neighbours |= UINT64_C(1) << 2 * dimension;
        if (above == MPI_PROC_NULL)
            members->absent_neighbours |= UINT64_C(1) << (2 * dimension + 1);
    }
}

const struct members *communicator_with_neighbours(MPI_Comm comm)
{
    struct members *members = communicator_members(comm);
    if (members->knows_neighbours || members == &nobody)
        return members;
    int topology = MPI_UNDEFINED, weighted;
    REAL(Topo_test)(comm, &topology);
    if (topology == MPI_CART) {
        learn_grid(comm, members);
    } else if (topology == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(comm, members->rank, &members->sources);
        members->destinations = members->sources;
    } else if (topology == MPI_DIST_GRAPH) {
        REAL(Dist_graph_neighbors_count)
        (comm, &members->sources, &members->destinations, &weighted);
    }
    members->knows_neighbours = true;
    return members;
}
