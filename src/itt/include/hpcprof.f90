! Regions and the pause switch for Fortran. The module holds interfaces only, so any compiler can
! build it from this file. Link with `pkg-config --libs hpcprof-itt`.
module hpcprof
    implicit none

    interface
        ! Opens a region inside the one that is open on this thread. Trailing blanks are dropped.
        subroutine hpcprof_region_begin(name)
            implicit none
            character(len=*), intent(in) :: name
        end subroutine

        ! Closes the innermost region of this thread.
        subroutine hpcprof_region_end()
        end subroutine

        subroutine hpcprof_pause()
        end subroutine

        subroutine hpcprof_resume()
        end subroutine
    end interface
end module
