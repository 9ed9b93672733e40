! The same calls through mpif.h, `use mpi` or `use mpi_f08`. Tests find lines by their comments.
program bindings
#if defined(F08)
    use mpi_f08
#elif defined(MODULE)
    use mpi
#endif
    use hpcprof
    implicit none
#if defined(F08)
    type(MPI_Request) :: requests(2)
#else
    integer :: requests(2)
#endif
#if !defined(F08) && !defined(MODULE)
    include 'mpif.h'
#endif
    integer :: rank, ranks, error, step, mine(10) = 1, theirs(100)
    integer :: counts(2) = [3, 3], places(2) = [0, 3]
    integer(kind=MPI_ADDRESS_KIND) :: highest_tag
    logical :: found
    character(len=20) :: padded = 'exchange'

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, highest_tag, found, error)
    if (.not. found) stop 1
    do step = 1, 3
        call hpcprof_region_begin(padded)
        call MPI_Irecv(theirs, 100, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(mine, 10, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        call hpcprof_region_end()
        call MPI_Allreduce(MPI_IN_PLACE, mine, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! first
        call MPI_Allreduce(MPI_IN_PLACE, mine, 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error) ! second
    end do
    call MPI_Allgatherv(mine, 3, MPI_INTEGER, theirs, counts, places, MPI_INTEGER, MPI_COMM_WORLD, error)
    call MPI_Pcontrol(0)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Pcontrol(1)
    call hpcprof_pause()
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call hpcprof_resume()
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Finalize(error)
end program
