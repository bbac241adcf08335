# Clang from .toolchain, for libFuzzer. It uses the standard library and the sysroot of GCC.
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
set(CMAKE_CXX_COMPILER "${DRUMLIN_TOOLCHAIN}/clang/bin/clang++-22")
set(CMAKE_CXX_COMPILER_TARGET x86_64-conda-linux-gnu)
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN "${conda_prefix}")
set(CMAKE_SYSROOT "${conda_prefix}/x86_64-conda-linux-gnu/sysroot")
