# The install rules under scikit-build-core: the executable, and the libraries that it loads.

# Unlike DT_RUNPATH, DT_RPATH takes precedence over LD_LIBRARY_PATH and applies to indirect
# dependencies too.
target_link_options(drumlin PRIVATE LINKER:--disable-new-dtags)
set_target_properties(drumlin PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/drumlin/lib"
                      INSTALL_RPATH_USE_LINK_PATH OFF BUILD_WITH_INSTALL_RPATH ON)
# conda's GCC adds its own prefix to every run path, so restore GCC's built-in link command.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -dumpspecs OUTPUT_VARIABLE builtin_specs
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH [[\*link_command:.*]] link_command "${builtin_specs}")
file(WRITE "${PROJECT_BINARY_DIR}/link.specs" "${link_command}")
target_link_options(drumlin PRIVATE "-specs=${PROJECT_BINARY_DIR}/link.specs")
install(TARGETS drumlin DESTINATION "${SKBUILD_SCRIPTS_DIR}")

install(CODE "execute_process(
  COMMAND [[${DRUMLIN_TOOLCHAIN}/env/bin/python]] -E -s -m tools.packaging
          [[$<TARGET_FILE:drumlin>]] [[${SKBUILD_DATA_DIR}]] [[${SKBUILD_METADATA_DIR}]]
  WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}]] COMMAND_ERROR_IS_FATAL ANY)")
