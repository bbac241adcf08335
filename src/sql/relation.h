#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sql/identifier_quote.h"

namespace drumlin {

enum class RelationKind : std::uint8_t {
  Unknown,
  Table,
  View,
  MaterializedView,
  DynamicTable,
  External,
  Cte,
  Function,
};

/// Returns dbt's name for `kind`, such as `table` or `materialized_view`. Empty for Unknown.
std::string_view get_relation_kind_name(RelationKind kind);
std::optional<RelationKind> parse_relation_kind(std::string_view name);

/// One flag for each part of a relation's name.
struct NameParts {
  bool database = true;
  bool schema = true;
  bool identifier = true;

  bool operator==(const NameParts&) const = default;
};

/// Which parts of a relation's name are quoted, and how.
struct Quoting : NameParts {
  IdentifierQuote quote;
};

/// The name of a table or view, or of a schema if `identifier` is empty. Empty parts are omitted.
struct Relation {
  std::string database;
  std::string schema;
  std::string identifier;
  RelationKind kind = RelationKind::Unknown;
  Quoting quoted;
  NameParts included;

  /// Returns the qualified name as SQL.
  std::string render_name() const;
  /// `schema.identifier`, for messages.
  std::string get_label() const;

  /// Returns the relation named `name` in the same schema.
  Relation with_identifier(std::string name) const;
  Relation with_kind(RelationKind new_kind) const;
};

}  // namespace drumlin
