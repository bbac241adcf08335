# The tools and libraries that ./dev installs into .toolchain. The build does not require them:
# only ./dev and the wheel's build backend pass these toolchain files to CMake.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}/../../.toolchain" DRUMLIN_TOOLCHAIN)
set(conda_prefix "${DRUMLIN_TOOLCHAIN}/env")

set(CMAKE_AR "${conda_prefix}/bin/x86_64-conda-linux-gnu-ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "${conda_prefix}/bin/x86_64-conda-linux-gnu-ranlib" CACHE FILEPATH "")
set(CMAKE_MAKE_PROGRAM "${conda_prefix}/bin/ninja" CACHE FILEPATH "")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-B\"${DRUMLIN_TOOLCHAIN}/linker/bin\" -fuse-ld=mold")

set(CMAKE_PREFIX_PATH "${conda_prefix}" "${DRUMLIN_TOOLCHAIN}/duckdb" "${DRUMLIN_TOOLCHAIN}/site")
# Static linking shortens the start-up time.
set(PCRE2_LIBRARY "${conda_prefix}/lib/libpcre2-8.a" CACHE FILEPATH "")
set(YAML_LIBRARY "${conda_prefix}/lib/libyaml.a" CACHE FILEPATH "")

# base_dir makes the paths of the sources relative, so that checkouts that link to one .toolchain
# share cache entries. It excludes .toolchain, whose absolute path is the same in all of them.
set(CMAKE_CXX_COMPILER_LAUNCHER
    "${conda_prefix}/bin/ccache" "cache_dir=${DRUMLIN_TOOLCHAIN}/ccache"
    "base_dir=${CMAKE_SOURCE_DIR}/src:${CMAKE_SOURCE_DIR}/tests:${CMAKE_BINARY_DIR}"
    "hash_dir=false" "depend_mode=true" "inode_cache=true"
    "sloppiness=pch_defines,time_macros,include_file_mtime,include_file_ctime")
