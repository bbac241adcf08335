# GCC from .toolchain, which builds the product.
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
set(CMAKE_CXX_COMPILER "${conda_prefix}/bin/x86_64-conda-linux-gnu-g++")
# mold 2.40 cannot parse the linker script with which GCC 16 adds libatomic, which is not needed.
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -fno-link-libatomic")
