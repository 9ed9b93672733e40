# HPCPROF_LIBRARY(name, VARIABLE, header, link flags, function, required|optional)
#
# Adds --with-name=PREFIX. Sets VARIABLE_CPPFLAGS and VARIABLE_LIBS, the conditional and the macro
# HAVE_VARIABLE, and hpcprof_found_name for the summary. A prefix goes into the run path, so that
# the library is found with no module loaded.
AC_DEFUN([HPCPROF_LIBRARY], [
AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1=PREFIX], [where $1 is installed ($6)])], [], [with_$1=check])
$2_CPPFLAGS= $2_LIBS="$4" hpcprof_found_$1=no
AS_CASE([$with_$1], [yes|no|check], [], [
    hpcprof_lib=$with_$1/lib
    AS_IF([test ! -d "$hpcprof_lib"], [hpcprof_lib=$with_$1/lib64])
    $2_CPPFLAGS="-isystem $with_$1/include"
    $2_LIBS="-L$hpcprof_lib -Wl,-rpath,$hpcprof_lib $4"])
AS_IF([test "$with_$1" != no], [
    AC_MSG_CHECKING([for $1])
    hpcprof_saved_cppflags=$CPPFLAGS hpcprof_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $$2_CPPFLAGS" LIBS="$$2_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <setjmp.h>
#include <$3>]], [[void *volatile used = (void *)$5; return !used;]])], [hpcprof_found_$1=yes])
    CPPFLAGS=$hpcprof_saved_cppflags LIBS=$hpcprof_saved_libs
    AC_MSG_RESULT([$hpcprof_found_$1])])
AS_IF([test $hpcprof_found_$1 = yes],
    [AC_DEFINE([HAVE_$2], [1], [Define to 1 if $1 is available.])],
    [test $6 = required || { test "$with_$1" != check && test "$with_$1" != no; }],
    [AC_MSG_ERROR([$1 was not found; install its development files or give --with-$1=PREFIX])],
    [$2_CPPFLAGS= $2_LIBS=])
AM_CONDITIONAL([HAVE_$2], [test $hpcprof_found_$1 = yes])
AC_SUBST([$2_CPPFLAGS]) AC_SUBST([$2_LIBS])
])

# HPCPROF_LIBRARY_FILE(name, VARIABLE, file)
#
# For a library that is opened at run time: defines VARIABLE_LIBRARY as the versioned file that the
# development link `file` stands for.
AC_DEFUN([HPCPROF_LIBRARY_FILE], [
AS_IF([test $hpcprof_found_$1 = yes], [
    AS_CASE([$with_$1],
        [yes|check], [hpcprof_file=`$CC $LDFLAGS -print-file-name=$3`],
        [hpcprof_file=$with_$1/lib/$3
         AS_IF([test ! -f "$hpcprof_file"], [hpcprof_file=$with_$1/lib64/$3])])
    hpcprof_soname=`$OBJDUMP -p "$hpcprof_file" 2>&AS_MESSAGE_LOG_FD | sed -n 's/^ *SONAME *//p'`
    AS_IF([test -z "$hpcprof_soname"],
        [AC_MSG_ERROR([$3 was not found; hpcprof needs the shared library, or --without-$1])])
    hpcprof_folder=`AS_DIRNAME(["$hpcprof_file"])`
    hpcprof_found_$1=`cd "$hpcprof_folder" && pwd -P`/$hpcprof_soname
    AC_DEFINE_UNQUOTED([$2_LIBRARY], ["$hpcprof_found_$1"], [The $1 library to open at run time.])])
])

# HPCPROF_PRIVATE_ZSTD
#
# A library that the preload needs would be loaded before, and instead of, the program's own copy.
# Sets PRELOAD_ZSTD_LIBS to the static zstd if that can go into a shared object.
AC_DEFUN([HPCPROF_PRIVATE_ZSTD], [
AC_MSG_CHECKING([for a static zstd])
PRELOAD_ZSTD_LIBS=`echo "$ZSTD_LIBS" | sed 's/-Wl,-rpath,@<:@^ @:>@*//; s/-lzstd$/-Wl,-l:libzstd.a,--exclude-libs,libzstd.a/'`
hpcprof_saved_cppflags=$CPPFLAGS hpcprof_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $ZSTD_CPPFLAGS -fPIC" LIBS="-shared $PRELOAD_ZSTD_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <zstd.h>]], [[return ZSTD_compress2(0, 0, 0, 0, 0) > 0;]])],
    [PRIVATE_ZSTD=yes], [PRIVATE_ZSTD=no PRELOAD_ZSTD_LIBS=$ZSTD_LIBS])
CPPFLAGS=$hpcprof_saved_cppflags LIBS=$hpcprof_saved_libs
AC_MSG_RESULT([$PRIVATE_ZSTD])
AC_SUBST([PRELOAD_ZSTD_LIBS]) AC_SUBST([PRIVATE_ZSTD])
])
