pmpi_sources = \
    pmpi/callbacks.c \
    pmpi/callbacks.h \
    pmpi/collectives.c \
    pmpi/collectives.h \
    pmpi/completion.c \
    pmpi/completion.h \
    pmpi/envelope.c \
    pmpi/envelope.h \
    pmpi/handles.c \
    pmpi/handles.h \
    pmpi/joint.c \
    pmpi/joint.h \
    pmpi/library.c \
    pmpi/library.h \
    pmpi/lifecycle.c \
    pmpi/lifecycle.h \
    pmpi/messages.h \
    pmpi/mpi_header.h \
    pmpi/naming.c \
    pmpi/naming.h \
    pmpi/observe.c \
    pmpi/observe.h \
    pmpi/pcontrol.c \
    pmpi/pcontrol.h \
    pmpi/request_objects.c \
    pmpi/request_objects.h \
    pmpi/requests.c \
    pmpi/requests.h \
    pmpi/spawn.c \
    pmpi/spawn.h \
    pmpi/status.h \
    pmpi/transfer.h \
    pmpi/waitall.c \
    pmpi/waitall.h \
    pmpi/wrapper.c \
    pmpi/wrapper.h

pmpi_generator = pmpi/generate.awk pmpi/functions.table pmpi/wrappers.in
EXTRA_DIST += $(pmpi_generator)
CLEANFILES += pmpi/wrappers.c

pmpi/wrappers.c: $(pmpi_generator) pmpi/mpi_header.h Makefile
	$(AM_V_GEN)$(MKDIR_P) pmpi && \
	$(CPP) $(CPPFLAGS) $(MPI_CPPFLAGS) $(srcdir)/pmpi/mpi_header.h | \
	    (cd $(srcdir)/pmpi && $(AWK) -f generate.awk functions.table wrappers.in -) > $@.part && \
	mv $@.part $@
