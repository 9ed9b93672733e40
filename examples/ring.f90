! Passes a block of numbers round a ring of ranks, with regions from the hpcprof module.
!
!   mpifort -O2 -g ring.f90 $(pkg-config --cflags --libs hpcprof-itt) -o ring
!   mpirun -n 4 hpcprof ./ring
program ring
    use mpi_f08
    use hpcprof
    implicit none
    integer, parameter :: length = 100000, laps = 200
    real(kind(1d0)), allocatable :: values(:)
    integer :: rank, ranks, lap

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    call hpcprof_pause()
    allocate (values(length), source=1d0 + rank)
    call hpcprof_resume()

    do lap = 1, laps
        call hpcprof_region_begin('compute')
        values = sqrt(values + lap)
        call hpcprof_region_end()

        call hpcprof_region_begin('pass on')
        call MPI_Sendrecv_replace(values, length, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 0, &
                                  modulo(rank - 1, ranks), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call hpcprof_region_end()
    end do

    if (rank == 0) print '(a, f0.6)', 'first value: ', values(1)
    call MPI_Finalize()
end program
