# Finds the third-party libraries, and defines the targets that src/CMakeLists.txt links.

# import_library(<name> HEADER <file> [NAMES <library>...])
#
# Defines the target lib::<name> for a library that does not install a CMake package on every
# system. Omit NAMES for a header-only library. The cache variables <name>_INCLUDE_DIR and
# <name>_LIBRARY override the search.
function(import_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" HEADER NAMES)
  add_library(lib::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR "${arg_HEADER}" REQUIRED)
  target_include_directories(lib::${name} INTERFACE "${${name}_INCLUDE_DIR}")
  if(arg_NAMES)
    find_library(${name}_LIBRARY NAMES ${arg_NAMES} REQUIRED)
    target_link_libraries(lib::${name} INTERFACE "${${name}_LIBRARY}")
  endif()
endfunction()

# import_runtime_library(<name> <include directories> <library file>)
#
# Defines the target runtime::<name> for a library that drumlin loads with dlopen on first use. The
# target provides the headers and links nothing. The library's directory is added to the run path.
function(import_runtime_library name include_directories library)
  add_library(runtime::${name} INTERFACE IMPORTED)
  target_include_directories(runtime::${name} INTERFACE ${include_directories})
  cmake_path(GET library PARENT_PATH directory)
  if(NOT directory IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES
     AND NOT directory IN_LIST CMAKE_BUILD_RPATH)
    set(CMAKE_BUILD_RPATH ${CMAKE_BUILD_RPATH} "${directory}" PARENT_SCOPE)
  endif()
endfunction()

# If GNU libiconv is installed, its header hides that of the C library, so it must be linked.
find_library(Iconv_LIBRARY iconv)
if(Iconv_LIBRARY)
  set(Iconv_IS_BUILT_IN OFF)
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Iconv REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
import_library(ADBC HEADER arrow-adbc/adbc.h)
import_library(Boost HEADER boost/hash2/md5.hpp)
import_library(httplib HEADER httplib.h)
import_library(mimalloc HEADER mimalloc.h NAMES mimalloc)
import_library(PCRE2 HEADER pcre2.h NAMES pcre2-8)
import_library(RapidJSON HEADER rapidjson/reader.h)
import_library(utf8proc HEADER utf8proc.h NAMES utf8proc)
import_library(YAML HEADER yaml.h NAMES yaml)
import_library(zstd HEADER zstd.h NAMES zstd)

set(CURL_NO_CURL_CMAKE ON)  # only the module mode reports the library file
find_package(CURL REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL 3...<4 REQUIRED COMPONENTS Crypto)
find_package(PostgreSQL REQUIRED)
import_library(DuckDB HEADER duckdb.h NAMES duckdb)
import_runtime_library(CURL "${CURL_INCLUDE_DIRS}" "${CURL_LIBRARY_RELEASE}")
import_runtime_library(DuckDB "${DuckDB_INCLUDE_DIR}" "${DuckDB_LIBRARY}")
import_runtime_library(LibArchive "${LibArchive_INCLUDE_DIRS}" "${LibArchive_LIBRARY}")
import_runtime_library(OpenSSL "${OPENSSL_INCLUDE_DIR}" "${OPENSSL_CRYPTO_LIBRARY}")
import_runtime_library(PostgreSQL "${PostgreSQL_INCLUDE_DIR}" "${PostgreSQL_LIBRARY}")

# The scripts that the documentation site embeds. Each is found in a directory of
# CMAKE_PREFIX_PATH, either directly or at its path in the npm package.
add_library(lib::site_scripts INTERFACE IMPORTED)
foreach(script @dagrejs/dagre/dist/dagre.min.js markdown-it/dist/browser/markdown-it.umd.min.js
               prismjs/components/prism-core.min.js prismjs/components/prism-sql.min.js)
  cmake_path(GET script FILENAME file_name)
  cmake_path(GET script PARENT_PATH package_directory)
  cmake_path(GET script STEM name)
  find_path(${name}_SCRIPT_DIR "${file_name}" PATH_SUFFIXES "node_modules/${package_directory}"
            REQUIRED)
  target_compile_options(lib::site_scripts INTERFACE "--embed-dir=${${name}_SCRIPT_DIR}")
endforeach()

# By default, the build tree and the installation share one run path. CMake would otherwise pad the
# former with an empty entry, which makes the loader search the working directory.
if(NOT DEFINED CMAKE_INSTALL_RPATH)
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_INSTALL_RPATH ${CMAKE_BUILD_RPATH})
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()
