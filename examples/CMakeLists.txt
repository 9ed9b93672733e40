# Builds the solver against an installed hpcprof, which PKG_CONFIG_PATH must lead to.
#
#   cmake -S examples -B solver-build && cmake --build solver-build
cmake_minimum_required(VERSION 3.12)
project(solver C)

find_package(MPI REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ITT REQUIRED IMPORTED_TARGET hpcprof-itt)

add_executable(solver solver.c)
target_compile_options(solver PRIVATE -O2 -g)
target_link_libraries(solver PRIVATE MPI::MPI_C PkgConfig::ITT m)
