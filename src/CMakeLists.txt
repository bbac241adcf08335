# A layer may include headers only from itself and from the layers that it depends on, directly or
# transitively. cmake/layers.cmake documents these functions.

add_layer(common LIBRARIES lib::Boost lib::utf8proc)
add_layer(value DEPENDS common LIBRARIES lib::Boost lib::PCRE2 lib::RapidJSON lib::utf8proc lib::YAML)
add_layer(jinja DEPENDS value)
add_layer(sql DEPENDS value)
add_layer(translation DEPENDS sql)
add_layer(project DEPENDS jinja sql)
add_layer(http DEPENDS common LIBRARIES runtime::CURL)
add_layer(packages DEPENDS http project LIBRARIES lib::Boost runtime::LibArchive)
add_layer(planner DEPENDS project sql)

add_layer(adapter DEPENDS project sql)
add_layer(adapters/duckdb DEPENDS adapter translation LIBRARIES runtime::DuckDB)
add_layer(adapters/postgres DEPENDS adapter planner LIBRARIES runtime::PostgreSQL)
add_layer(adapters/snowflake DEPENDS adapter http translation LIBRARIES lib::ADBC runtime::OpenSSL)
add_layer(adapters/snowflake_on_duckdb DEPENDS adapters/duckdb adapters/snowflake translation)
add_layer(adapters DEPENDS adapter)
register_adapters()

add_layer(context DEPENDS adapter jinja planner project)
add_layer(compiler DEPENDS context)
add_layer(parser DEPENDS context)
add_layer(graph DEPENDS parser LIBRARIES simdjson::simdjson)
add_layer(state DEPENDS context planner)
add_layer(refresh DEPENDS compiler state)
add_layer(maintenance DEPENDS refresh)
add_layer(testing DEPENDS compiler refresh state)
add_layer(ingest DEPENDS adapter planner
          LIBRARIES Iconv::Iconv lib::Boost lib::RapidJSON lib::zstd simdjson::simdjson ZLIB::ZLIB)
add_layer(materialization DEPENDS compiler ingest maintenance state testing)
add_layer(analysis DEPENDS materialization)
add_layer(artifacts DEPENDS compiler graph testing)
add_layer(reporting DEPENDS artifacts)
add_layer(workspace DEPENDS adapters graph state)
add_layer(execution DEPENDS analysis graph materialization reporting LIBRARIES lib::Boost)

add_layer(commands/backup DEPENDS ingest materialization)
add_layer(commands/check DEPENDS analysis)
add_layer(commands/docs DEPENDS analysis execution LIBRARIES lib::Boost lib::httplib lib::site_scripts)
add_layer(commands/history DEPENDS compiler planner)
add_layer(commands/lineage DEPENDS analysis)
add_layer(commands/load DEPENDS ingest materialization)
add_layer(commands/plan DEPENDS analysis)
add_layer(commands/verify DEPENDS materialization)
add_layer(commands/diff DEPENDS commands/verify)
add_layer(cli DEPENDS adapters adapters/snowflake commands/backup commands/check commands/diff
                      commands/docs commands/history commands/lineage commands/load commands/plan
                      commands/verify execution packages workspace
          LIBRARIES CLI11::CLI11 DEFINITIONS DRUMLIN_VERSION="${PROJECT_VERSION}")

embed_macros(context macros)
set(allocator_source common/platform/allocator.cpp)  # only the executable replaces malloc
add_layer_sources(EXCLUDE ${allocator_source})

add_executable(drumlin main.cpp)
use_project_settings(drumlin)
target_link_libraries(drumlin PRIVATE drumlin_cli)
set_target_properties(drumlin PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(NOT DRUMLIN_SANITIZERS)  # a sanitizer replaces the allocator itself
  target_sources(drumlin PRIVATE ${allocator_source})
  target_link_libraries(drumlin PRIVATE lib::mimalloc)
endif()
