#include "state/tombstones.h"

#include "state/records.h"

namespace drumlin {

Relation get_tombstone_table(const Dialect& dialect, const Relation& table) {
  const Relation prefix{.identifier = dialect.fold_identifier("_drumlin_tombstones_")};
  Relation tombstones = table
                            .with_identifier(dialect.make_suffixed_name(
                                prefix, get_recorded_table_name(dialect, table)))
                            .with_kind(RelationKind::Table);
  tombstones.quoted.identifier = true;
  return tombstones;
}

std::optional<Relation> find_tombstone_table(Session& session, const Relation& table) {
  const Relation tombstones = get_tombstone_table(session.get_dialect(), table);
  return session.find_relation(tombstones) ? std::optional(tombstones) : std::nullopt;
}

void replace_tombstones(Session& session, const Relation& table, std::string query) {
  session.apply_step(CreateTable{.table = get_tombstone_table(session.get_dialect(), table),
                                 .query = std::move(query),
                                 .replace = true});
}

void drop_tombstones(Session& session, const Relation& table) {
  if (const std::optional<Relation> tombstones = find_tombstone_table(session, table)) {
    session.apply_step(DropRelation{.relation = *tombstones});
  }
}

void copy_tombstones(Session& session, const Relation& source, const Relation& table) {
  if (const std::optional<Relation> tombstones = find_tombstone_table(session, source)) {
    replace_tombstones(session, table, "select * from " + tombstones->render_name());
  } else {
    drop_tombstones(session, table);
  }
}

}  // namespace drumlin
