#include "adapters/duckdb/api.h"

#include <cstdlib>

#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"

namespace drumlin {
namespace {

DuckDbApi load_duckdb_api() {
  const char* library_path = std::getenv("DRUMLIN_DUCKDB_LIBRARY");
  // Extensions look up DuckDB's symbols in the global namespace.
  const SharedLibrary library(
      library_path != nullptr ? library_path : library_names::duckdb,
      {.hint = "set DRUMLIN_DUCKDB_LIBRARY to the path of libduckdb 1.5 or later",
       .exports_symbols = true});
  DuckDbApi api;
#define DRUMLIN_BIND(name) \
  api.name = reinterpret_cast<decltype(api.name)>(library.find_symbol("duckdb_" #name));
  DRUMLIN_DUCKDB_FUNCTIONS(DRUMLIN_BIND)
#undef DRUMLIN_BIND
  return api;
}

}  // namespace

const DuckDbApi& get_duckdb_api() {
  static const DuckDbApi api = load_duckdb_api();
  return api;
}

std::string take_duckdb_string(char* text) {
  std::string copy = text != nullptr ? text : "";
  get_duckdb_api().free(text);
  return copy;
}

}  // namespace drumlin
