#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "sql/column.h"
#include "sql/relation.h"

namespace drumlin {

/// A relation's owner and comments from the catalog. A field is empty if the catalog has no value.
struct RelationMetadata {
  std::string owner;
  std::string comment;
  StringMap<std::string> column_comments;
};

/// A table or view, with its stored name and its kind, and its columns.
struct RelationColumns {
  Relation relation;
  Columns columns;
};

/// The warehouse's metadata as one connection sees it, including its uncommitted changes.
class Catalog {
 public:
  virtual ~Catalog() = default;

  /// Returns `relation` with its stored name and kind, if it exists.
  virtual std::optional<Relation> find_relation(const Relation& relation) = 0;
  virtual std::vector<Relation> list_relations(const Relation& schema) = 0;
  virtual std::vector<std::string> list_schemas(const Relation& database) = 0;
  /// Empty if `relation` does not exist.
  virtual Columns get_columns(const Relation& relation) = 0;
  /// Returns every relation of `schema`, which may be missing, with its columns. An adapter should
  /// override the default, which describes each relation, with one query.
  virtual std::vector<RelationColumns> list_columns(const Relation& schema);
  /// Returns the output columns of `query` without running it.
  virtual Columns describe_query(std::string_view query) = 0;

  virtual RelationMetadata get_relation_metadata(const Relation& /*relation*/) { return {}; }

  /// Describes a policy that may filter or mask what queries read from `table`, if it has one:
  /// `masking policy EMAIL_MASK`.
  virtual std::optional<std::string> find_access_policy(const Relation& /*table*/) {
    return std::nullopt;
  }

  /// True if the table is known to have rows, without a query.
  virtual bool is_known_nonempty(const Relation& /*table*/) { return false; }

  /// Returns SQL that creates `copy` as a copy of `table` in which the columns in `retyped` have
  /// their new types. Used for a change that `Dialect::can_alter_column_type` rejects.
  virtual std::string render_retyped_copy(const Relation& table, const Relation& copy,
                                          const Columns& retyped);
};

}  // namespace drumlin
