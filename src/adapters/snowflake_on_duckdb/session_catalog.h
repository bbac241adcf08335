#pragma once

#include "adapter/translation.h"
#include "adapters/snowflake_on_duckdb/stored_functions.h"
#include "translation/translate.h"

namespace drumlin {

/// The tables and functions that the translation of one statement reads.
class SessionCatalog final : public translation::Catalog {
 public:
  /// Without a `session` there are no functions. `lookup`, if set, replaces its tables.
  SessionCatalog(Session* session, const StoredFunctions& functions, ColumnLookup lookup = {})
      : session_(session), functions_(functions), lookup_(std::move(lookup)) {}

  std::optional<std::vector<translation::StoredColumn>> find_columns(
      const translation::ObjectName& table) const override;
  std::vector<std::string> find_functions(const translation::ObjectName& function) const override;

 private:
  Session* session_;
  const StoredFunctions& functions_;
  ColumnLookup lookup_;
  mutable StringMap<Columns> columns_;  ///< By relation name. Empty for a missing relation.
};

std::vector<translation::StoredColumn> to_stored_columns(const Columns& columns);

}  // namespace drumlin
