"""Passes a block of bytes round a ring of ranks, pausing for the set-up.

    mpirun -n 4 hpcprof python3 ring.py
"""
from mpi4py import MPI

LENGTH = 100_000
LAPS = 200


def main() -> None:
    world = MPI.COMM_WORLD
    rank, ranks = world.Get_rank(), world.Get_size()

    MPI.Pcontrol(0)
    block = bytearray([rank % 256]) * LENGTH
    MPI.Pcontrol(1)

    for _ in range(LAPS):
        world.Sendrecv_replace(block, dest=(rank + 1) % ranks, source=(rank - 1) % ranks)

    total = world.allreduce(sum(block))
    if rank == 0:
        print(f"sum of all blocks: {total}")


if __name__ == "__main__":
    main()
