! An attribute's callback, an error handler and an operation, each of which calls MPI.
module callbacks
  use mpi
  implicit none
contains
  subroutine on_delete(comm, key, value, state, error)
    integer :: comm, key, error
    integer(MPI_ADDRESS_KIND) :: value, state
    call MPI_Barrier(MPI_COMM_SELF, error)
  end subroutine

  subroutine on_error(comm, code)
    integer :: comm, code, error
    call MPI_Barrier(MPI_COMM_SELF, error)
  end subroutine

  subroutine add(from, into, count, type)
    integer :: count, type, from(count), into(count), error
    into = into + from
    call MPI_Barrier(MPI_COMM_SELF, error)
  end subroutine
end module

program main
  use callbacks
  implicit none
  integer :: key, comm, handler, operation, error, one(1) = 1, total(1) = 2
  integer(MPI_ADDRESS_KIND) :: none = 0
  call MPI_Init(error)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, key, none, error)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, none, error)
  call MPI_Comm_dup(MPI_COMM_SELF, comm, error)
  call MPI_Comm_create_errhandler(on_error, handler, error)
  call MPI_Comm_set_errhandler(comm, handler, error)
  call MPI_Send(one, 1, MPI_INTEGER, 77, 0, comm, error)
  call MPI_Comm_free(comm, error)
  call MPI_Op_create(add, .true., operation, error)
  call MPI_Reduce_local(one, total, 1, MPI_INTEGER, operation, error)
  if (total(1) /= 3) error stop
  call MPI_Finalize(error)
end program
