! The cost of an MPI call through the deepest binding, on one rank.
program calls
    use mpi_f08
    use iso_fortran_env, only: int64
    implicit none
    integer, parameter :: batches = 300, steps = 3000
    real(kind(1d0)) :: mine = 1, total, best = huge(1d0)
    integer(int64) :: start, finish, rate
    integer :: batch, step

    call MPI_Init()
    do batch = 1, batches
        call system_clock(start, rate)
        do step = 1, steps
            call MPI_Allreduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
        end do
        call system_clock(finish)
        best = min(best, 1d9 * real(finish - start, kind(1d0)) / real(rate, kind(1d0)) / steps)
    end do
    print '(a, f0.3)', 'fortran ', best
    call MPI_Finalize()
end program
