# A layer is a directory of src/ that is built as one static library. src/CMakeLists.txt declares
# the layers, and tools/layers.py checks every #include against those declarations.

# Sets `result` to the target of `layer`: drumlin_adapters_duckdb for adapters/duckdb.
function(get_layer_target layer result)
  string(REPLACE "/" "_" name "${layer}")
  set(${result} drumlin_${name} PARENT_SCOPE)
endfunction()

# Sets `result` to the innermost layer that contains `path`, which is relative to src/, or to the
# empty string if there is none.
function(find_layer path result)
  get_property(layers GLOBAL PROPERTY drumlin_layers)
  while(NOT path STREQUAL "" AND NOT path IN_LIST layers)
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# add_layer(<directory> [DEPENDS <layer>...] [LIBRARIES <target>...] [DEFINITIONS <macro>...])
#
# Declares src/<directory> as a layer. DEPENDS names layers that are already declared, and is
# transitive. LIBRARIES and DEFINITIONS are private to the layer.
function(add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS;LIBRARIES;DEFINITIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "add_layer(${layer}): unknown arguments ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_layer_target(${layer} target)
  add_library(${target} STATIC "${empty_source}")  # a layer may consist of headers only
  use_project_settings(${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  get_property(layers GLOBAL PROPERTY drumlin_layers)
  foreach(dependency IN LISTS arg_DEPENDS)
    if(NOT dependency IN_LIST layers)
      message(FATAL_ERROR "add_layer(${layer}): the dependency ${dependency} is not declared yet")
    endif()
    get_layer_target(${dependency} dependency_target)
    target_link_libraries(${target} PUBLIC ${dependency_target})
  endforeach()
  set_property(GLOBAL APPEND PROPERTY drumlin_layers ${layer})
endfunction()

# add_layer_sources([EXCLUDE <file>...])
#
# Adds each source file in a subdirectory of src/ to its layer. Call it after the last add_layer.
function(add_layer_sources)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "EXCLUDE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
  list(FILTER sources INCLUDE REGEX /)
  list(REMOVE_ITEM sources ${arg_EXCLUDE})
  foreach(source IN LISTS sources)
    find_layer("${source}" layer)
    if(layer STREQUAL "")
      message(FATAL_ERROR "src/${source} is in no layer of src/CMakeLists.txt")
    endif()
    get_layer_target(${layer} target)
    target_sources(${target} PRIVATE "${source}")
  endforeach()
endfunction()

# Generates embedded_macros.inc for `layer`, with one {path, text} initializer for each SQL file
# under src/<layer>/macros. Each path is `prefix`, a slash, and the path relative to that directory.
function(embed_macros layer prefix)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}/${layer}/macros")
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE "${directory}" "${directory}/*.sql")
  set(initializers "")
  foreach(path IN LISTS paths)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${directory}/${path}")
    file(READ "${directory}/${path}" text)
    string(APPEND initializers "{\"${prefix}/${path}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT "${layer}/embedded_macros.inc" CONTENT "@initializers@" @ONLY)
  get_layer_target(${layer} target)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${layer}")
endfunction()

# Registers each layer adapters/<name> that is declared so far in the layer `adapters`, and embeds
# its macros. Its header <name>.h must declare get_<name>_adapter().
function(register_adapters)
  get_property(layers GLOBAL PROPERTY drumlin_layers)
  list(FILTER layers INCLUDE REGEX "^adapters/[^/]+$")
  set(headers "")
  set(descriptors "")
  foreach(layer IN LISTS layers)
    cmake_path(GET layer FILENAME name)
    embed_macros(${layer} macros/${name})
    get_layer_target(${layer} target)
    target_link_libraries(drumlin_adapters PUBLIC ${target})
    string(APPEND headers "#include \"${layer}/${name}.h\"\n")
    string(APPEND descriptors "&get_${name}_adapter(),\n")
  endforeach()
  file(CONFIGURE OUTPUT adapters/adapter_headers.inc CONTENT "@headers@" @ONLY)
  file(CONFIGURE OUTPUT adapters/adapter_descriptors.inc CONTENT "@descriptors@" @ONLY)
  target_include_directories(drumlin_adapters PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/adapters")
endfunction()
