# The compiler options and the precompiled header that every target shares.

add_library(drumlin_settings INTERFACE)
target_include_directories(drumlin_settings INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(drumlin_settings INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Designated initializers omit the members that keep their default value.
target_compile_options(drumlin_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # This heuristic reports a function that takes a temporary and returns any reference.
  target_compile_options(drumlin_settings INTERFACE -Wno-dangling-reference)
elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Clang reports #embed as an extension, and its default timestamp defeats a compiler cache.
  target_compile_options(drumlin_settings INTERFACE -Wno-c23-extensions
                         "SHELL:-Xclang -fno-pch-timestamp")
endif()

if(DRUMLIN_SANITIZERS)
  target_compile_options(drumlin_settings INTERFACE -fsanitize=${DRUMLIN_SANITIZERS}
                         -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # A sanitizer's runtime intercepts dlopen, which then searches DT_RPATH but not DT_RUNPATH.
  target_link_options(drumlin_settings INTERFACE -fsanitize=${DRUMLIN_SANITIZERS}
                      LINKER:--disable-new-dtags)
endif()

set(common_headers
  <algorithm> <array> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional>
  <ranges> <set> <span> <string> <thread> <unordered_map> <unordered_set> <variant> <vector>
  <fmt/format.h> <fmt/ranges.h>)
set(empty_source "${PROJECT_BINARY_DIR}/empty.cpp")
file(CONFIGURE OUTPUT "${empty_source}" CONTENT "")
add_library(drumlin_precompiled OBJECT "${empty_source}")
target_link_libraries(drumlin_precompiled PRIVATE drumlin_settings)
target_precompile_headers(drumlin_precompiled PRIVATE ${common_headers})

function(use_project_settings target)
  target_link_libraries(${target} PUBLIC drumlin_settings)
  target_precompile_headers(${target} REUSE_FROM drumlin_precompiled)
endfunction()
