#include "pmpi/collectives.h"

static int64_t block_count(const struct blocks *blocks, int peer)
{
    if (!blocks->counts)
        return blocks->count;
    return blocks->count_size == sizeof(int) ? ((const int *)blocks->counts)[peer]
                                             : ((const MPI_Count *)blocks->counts)[peer];
}

static uint64_t block_bytes(const struct blocks *blocks, int peer)
{
    return datatype_bytes(block_count(blocks, peer),
                          blocks->types ? blocks->types[peer] : blocks->type);
}

/* Over `peers` blocks, but for those with a bit in `absent`. */
static uint64_t total_bytes(const struct blocks *blocks, int peers, uint64_t absent)
{
    if (!blocks->counts)
        return datatype_bytes(blocks->count * (peers - __builtin_popcountll(absent)), blocks->type);
    uint64_t total = 0;
    for (int peer = 0; peer < peers; peer++, absent >>= 1)
        if (!(absent & 1))
            total +=
                blocks->types ? block_bytes(blocks, peer) : (uint64_t)block_count(blocks, peer);
    return blocks->types ? total : datatype_bytes((int64_t)total, blocks->type);
}

/* In an intercommunicator the root only collects or hands out, and its own group takes no part. */
struct role {
    bool is_root, has_block;
};

static struct role role_in(const struct members *members, int root)
{
    if (members->is_inter)
        return (struct role){root == MPI_ROOT, root != MPI_ROOT && root != MPI_PROC_NULL};
    return (struct role){root == members->rank, true};
}

struct transfer broadcast(int64_t count, MPI_Datatype type, int root, MPI_Comm comm)
{
    struct role role = role_in(communicator_members(comm), root);
    uint64_t bytes = role.is_root || role.has_block ? datatype_bytes(count, type) : 0;
    return role.is_root ? transfer_of(bytes, 0) : transfer_of(0, bytes);
}

struct transfer reduce(int64_t count, MPI_Datatype type, int root, MPI_Comm comm)
{
    struct role role = role_in(communicator_members(comm), root);
    uint64_t bytes = role.is_root || role.has_block ? datatype_bytes(count, type) : 0;
    return transfer_of(role.has_block ? bytes : 0, role.is_root ? bytes : 0);
}

struct transfer exclusive_scan(int64_t count, MPI_Datatype type, MPI_Comm comm)
{
    uint64_t bytes = datatype_bytes(count, type);
    return transfer_of(bytes, communicator_members(comm)->rank ? bytes : 0);
}

struct transfer reduce_scatter(struct blocks blocks, MPI_Comm comm)
{
    const struct members *members = communicator_members(comm);
    return transfer_of(total_bytes(&blocks, members->size, 0), block_bytes(&blocks, members->rank));
}

struct transfer gather(const void *buffer, struct blocks out, struct blocks in, int root,
                       MPI_Comm comm)
{
    const struct members *members = communicator_members(comm);
    struct role role = role_in(members, root);
    const struct blocks *own = role.is_root && buffer == MPI_IN_PLACE ? &in : &out;
    return transfer_of(role.has_block ? block_bytes(own, members->rank) : 0,
                       role.is_root ? total_bytes(&in, members->peers, 0) : 0);
}

struct transfer scatter(struct blocks out, const void *buffer, struct blocks in, int root,
                        MPI_Comm comm)
{
    struct transfer reversed = gather(buffer, in, out, root, comm);
    return transfer_of(reversed.received, reversed.sent);
}

struct transfer gather_for_all(const void *buffer, struct blocks out, struct blocks in,
                               MPI_Comm comm)
{
    const struct members *members = communicator_members(comm);
    return transfer_of(block_bytes(buffer == MPI_IN_PLACE ? &in : &out, members->rank),
                       total_bytes(&in, members->peers, 0));
}

struct transfer all_to_all(const void *buffer, struct blocks out, struct blocks in, MPI_Comm comm)
{
    int peers = communicator_members(comm)->peers;
    uint64_t received = total_bytes(&in, peers, 0);
    return transfer_of(buffer == MPI_IN_PLACE ? received : total_bytes(&out, peers, 0), received);
}

struct transfer neighbour_gather(struct blocks out, struct blocks in, MPI_Comm comm)
{
    const struct members *members = communicator_with_neighbours(comm);
    bool sends = members->destinations > __builtin_popcountll(members->absent_neighbours);
    return transfer_of(sends ? block_bytes(&out, 0) : 0,
                       total_bytes(&in, members->sources, members->absent_neighbours));
}

struct transfer neighbour_exchange(struct blocks out, struct blocks in, MPI_Comm comm)
{
    const struct members *members = communicator_with_neighbours(comm);
    return transfer_of(total_bytes(&out, members->destinations, members->absent_neighbours),
                       total_bytes(&in, members->sources, members->absent_neighbours));
}
