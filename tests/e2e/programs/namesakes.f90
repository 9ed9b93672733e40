! Internal procedures of one name, and a submodule, whose symbols have a dot in them.
module flow
  implicit none
  interface
    module subroutine finish()
    end subroutine
  end interface
contains
  subroutine advect()
    call helper()
  contains
    subroutine helper()
      real, volatile :: x
      integer :: i
      x = 0
      do i = 1, 10000000
        x = x + 1
      end do
    end subroutine
  end subroutine

  subroutine diffuse()
    call helper()
  contains
    subroutine helper()
      real, volatile :: x
      integer :: i
      x = 0
      do i = 1, 40000000
        x = x + 1
      end do
    end subroutine
  end subroutine
end module

submodule (flow) ending
contains
  module subroutine finish()
    call tidy()
  end subroutine

  subroutine tidy()
    real, volatile :: x
    integer :: i
    x = 0
    do i = 1, 10000000
      x = x + 2
    end do
  end subroutine
end submodule

program namesakes
  use flow
  call advect()
  call diffuse()
  call finish()
end program
