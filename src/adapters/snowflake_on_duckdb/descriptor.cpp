#include <algorithm>
#include <array>
#include <cctype>

#include "adapters/duckdb/duckdb.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake_on_duckdb/snowflake_on_duckdb.h"
#include "sql/keywords.h"

namespace drumlin {
namespace {

constexpr auto macro_files = std::to_array<EmbeddedFile>({
#include "embedded_macros.inc"
});

/// Returns Snowflake's macro files that need no account.
std::vector<EmbeddedFile> list_portable_macro_files() {
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : get_snowflake_adapter().macro_files) {
    if (file.path.ends_with("/expressions.sql") || file.path.ends_with("/relations.sql")) {
      files.push_back(file);
    }
  }
  return files;
}

/// Returns DuckDB's name for the file as a valid unquoted identifier, because Snowflake's relations
/// are rendered without quotes.
std::string get_default_database_name(const Dict& profile) {
  std::string name = get_duckdb_adapter().profile.default_database(profile);
  std::ranges::replace_if(
      name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  const bool needs_prefix = name.empty() ||
                            std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
                            is_reserved_word(name);
  return needs_prefix ? "_" + name : name;
}

ProfileSchema build_profile_schema() {
  ProfileSchema schema{.defaults = get_duckdb_adapter().profile.defaults,
                       .visible = get_snowflake_adapter().profile.visible,
                       .default_database = get_default_database_name};
  for (const char* field : {"account", "user", "role", "warehouse"}) {
    schema.defaults.set_value(field, "local");
  }
  schema.visible.emplace_back("path");
  schema.visible.emplace_back("dialect");
  return schema;
}

AdapterDescriptor build_descriptor() {
  const AdapterDescriptor& host = get_duckdb_adapter();
  const AdapterDescriptor& emulated = get_snowflake_adapter();
  return {.type = emulated.type,
          .host_type = host.type,
          .dialect = get_snowflake_on_duckdb_dialect(),
          .value_codec = host.value_codec,
          .make_warehouse = make_snowflake_on_duckdb_warehouse,
          .make_read_only_target = host.make_read_only_target,
          .should_prefetch_connection = host.should_prefetch_connection,
          .macro_files = macro_files,
          .inherited_macro_files = list_portable_macro_files(),
          .profile = build_profile_schema(),
          .quoting = emulated.quoting,
          .quoted_names_ignore_case = host.quoted_names_ignore_case,
          .materializations = emulated.materializations};
}

}  // namespace

const AdapterDescriptor& get_snowflake_on_duckdb_adapter() {
  static const AdapterDescriptor adapter = build_descriptor();
  return adapter;
}

}  // namespace drumlin
