# The C++ test programs. The target unit_tests builds them all, and ctest runs the unit tests.
find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)
add_test(NAME drumlin_starts COMMAND drumlin --version)

# Unit tests compile several times faster with -O0, which requires a separate precompiled header.
add_library(test_settings INTERFACE)
target_compile_options(test_settings INTERFACE -O0)
target_link_libraries(test_settings INTERFACE drumlin_settings GTest::gtest_main)
add_library(test_precompiled OBJECT "${empty_source}")
target_link_libraries(test_precompiled PRIVATE test_settings)
target_precompile_headers(test_precompiled PRIVATE ${common_headers} <gtest/gtest.h>)

# Links `target` to every layer from which the file `source` includes a header.
function(link_included_layers target source)
  file(STRINGS "${source}" includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
  foreach(header IN LISTS includes)
    find_layer("${header}" layer)
    if(NOT layer STREQUAL "")
      get_layer_target(${layer} layer_target)
      target_link_libraries(${target} PRIVATE ${layer_target})
    endif()
  endforeach()
endfunction()

function(add_test_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unit")
  add_dependencies(unit_tests ${target})
endfunction()

# One program for each directory of tests/unit, linked to the layer with the same path:
# tests/unit/adapters/duckdb becomes unit/adapters_duckdb_test.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/unit"
     unit/*_test.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH directory)
  string(REPLACE "/" "_" target "${directory}_test")
  if(NOT TARGET ${target})
    find_layer("${directory}" layer)
    if(layer STREQUAL "")
      message(FATAL_ERROR "tests/unit/${directory} matches no layer of src/CMakeLists.txt")
    endif()
    get_layer_target(${layer} layer_target)
    add_test_program(${target})
    target_link_libraries(${target} PRIVATE ${layer_target} test_settings)
    target_precompile_headers(${target} REUSE_FROM test_precompiled)
    gtest_discover_tests(${target} TEST_PREFIX "${directory}/" DISCOVERY_MODE PRE_TEST)
  endif()
  target_sources(${target} PRIVATE "unit/${source}")
  link_included_layers(${target} "unit/${source}")
endforeach()
target_compile_definitions(
  adapters_test PRIVATE DRUMLIN_SNAPSHOT_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/unit/adapters/snapshots")

add_test_program(render_templates jinja/render_templates.cpp)
use_project_settings(render_templates)
link_included_layers(render_templates jinja/render_templates.cpp)

add_test_program(translate_sql translation/translate_sql.cpp)
use_project_settings(translate_sql)
link_included_layers(translate_sql translation/translate_sql.cpp)

add_test_program(bind_queries binder/bind_queries.cpp)
use_project_settings(bind_queries)
link_included_layers(bind_queries binder/bind_queries.cpp)

# One program for each fuzz target. Without libFuzzer the files are compiled but not linked, so
# that an interface change that breaks them fails the build.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM target)
  if(DRUMLIN_SANITIZERS MATCHES fuzzer)
    add_executable(${target} "${source}")
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  else()
    add_library(${target} OBJECT "${source}")
    add_dependencies(unit_tests ${target})
  endif()
  use_project_settings(${target})
  link_included_layers(${target} "${source}")
endforeach()
