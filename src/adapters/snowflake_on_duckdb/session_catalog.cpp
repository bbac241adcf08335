#include "adapters/snowflake_on_duckdb/session_catalog.h"

#include "sql/portable_type.h"

namespace drumlin {

std::optional<std::vector<translation::StoredColumn>> SessionCatalog::find_columns(
    const translation::ObjectName& table) const {
  const Relation relation{
      .database = table.database, .schema = table.schema, .identifier = table.name};
  const auto [entry, is_new] = columns_.try_emplace(relation.render_name());
  if (is_new && lookup_) {
    entry->second = lookup_(relation).value_or(Columns());
    for (Column& column : entry->second) {
      column.type = parse_portable_type(translation::translate_type(column.type.name).value_or(""));
    }
  } else if (is_new && session_ != nullptr) {
    entry->second = session_->get_columns(relation);
  }
  return entry->second.empty() ? std::nullopt : std::optional(to_stored_columns(entry->second));
}

std::vector<std::string> SessionCatalog::find_functions(
    const translation::ObjectName& function) const {
  return session_ != nullptr ? functions_.find_statements(*session_, function)
                             : std::vector<std::string>();
}

std::vector<translation::StoredColumn> to_stored_columns(const Columns& columns) {
  std::vector<translation::StoredColumn> stored;
  stored.reserve(columns.size());
  for (const Column& column : columns) {
    stored.push_back({.name = column.name, .duckdb_type = column.type.name});
  }
  return stored;
}

}  // namespace drumlin
