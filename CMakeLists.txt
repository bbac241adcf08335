cmake_minimum_required(VERSION 4.4)
project(drumlin VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "GCC 16 or later is required, found ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(BUILD_TESTING "Build the C++ tests, which require GoogleTest" ON)
set(DRUMLIN_SANITIZERS "" CACHE STRING "The value of -fsanitize=, or empty for no sanitizer")

include(cmake/libraries.cmake)
include(cmake/settings.cmake)
include(cmake/layers.cmake)

add_subdirectory(src)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()

if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  install(TARGETS drumlin)
endif()
