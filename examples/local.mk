itt_cppflags = -I$(srcdir)/src/itt/include

noinst_PROGRAMS += examples/solver examples/tasks
examples_solver_SOURCES = examples/solver.c
examples_solver_CPPFLAGS = $(itt_cppflags) $(MPI_CPPFLAGS)
examples_solver_LDADD = libhpcprof-itt.a $(MPI_LIBS) -lm
examples_tasks_SOURCES = examples/tasks.c
examples_tasks_CPPFLAGS = $(itt_cppflags)
examples_tasks_LDADD = libhpcprof-itt.a

EXTRA_DIST += examples/CMakeLists.txt examples/ring.f90 examples/ring.py examples/uneven.lammps
