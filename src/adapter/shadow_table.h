#pragma once

#include <string>

#include "sql/relation.h"

namespace drumlin {

class Session;

/// A temporary table with the name of a stored table. The name resolves to the temporary table in
/// one session, while other sessions still read the stored table. A session has at most one.
class ShadowTable {
 public:
  explicit ShadowTable(Session& session) : session_(session) {}

  void create_from_query(const Relation& table, std::string query);
  /// `source` may be `table`.
  void create_as_clone(const Relation& table, const Relation& source);
  /// Renames the temporary table, so that `table` resolves to the stored one again. Returns the new
  /// name.
  Relation unshadow_table(const Relation& table);

  bool is_shadowing(const Relation& table) const { return table.render_name() == shadowed_name_; }

  /// Discards the temporary table, if any, when the session's node ends.
  void discard_table() noexcept;

 private:
  Session& session_;
  std::string shadowed_name_;
};

}  // namespace drumlin
