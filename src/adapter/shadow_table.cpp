#include "adapter/shadow_table.h"

#include "adapter/session.h"

namespace drumlin {

void ShadowTable::create_from_query(const Relation& table, std::string query) {
  shadowed_name_ = table.render_name();
  session_.mark_connection_dirty();
  session_.apply_step(
      CreateTable{.table = table, .query = std::move(query), .temporary = true, .replace = true});
}

void ShadowTable::create_as_clone(const Relation& table, const Relation& source) {
  shadowed_name_ = table.render_name();
  session_.apply_step(CloneTable{.table = table, .source = source, .temporary = true});
}

Relation ShadowTable::unshadow_table(const Relation& table) {
  Relation renamed = session_.get_dialect().make_temporary_relation(table, "__dbt_rebuilt");
  session_.apply_step(DropRelation{.relation = renamed});
  session_.apply_step(RenameRelation{.from = table, .to = renamed});
  shadowed_name_.clear();
  return renamed;
}

void ShadowTable::discard_table() noexcept {
  // Dropping the table by name might drop the stored table, so the connection is closed instead.
  if (!shadowed_name_.empty()) {
    shadowed_name_.clear();
    session_.mark_connection_dirty();
  }
}

}  // namespace drumlin
