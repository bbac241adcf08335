#include "planner/snapshot_config.h"

#include <fmt/format.h>

namespace drumlin {

MetaColumns make_meta_columns(const MetaColumnNames& names, const Syntax& syntax) {
  const auto make_column = [&](const std::string& source_text) {
    return syntax.make_column(source_text.starts_with('"')
                                  ? as_identifier(source_text).value_or(source_text)
                                  : syntax.fold_identifier(source_text),
                              DataType());
  };
  return {.scd_id = make_column(names.scd_id),
          .updated_at = make_column(names.updated_at),
          .valid_from = make_column(names.valid_from),
          .valid_to = make_column(names.valid_to),
          .is_deleted = make_column(names.is_deleted)};
}

SnapshotHistory read_history_config(const Node& snapshot, const Syntax& syntax) {
  const ModelConfig& config = snapshot.config.get_parsed();
  SnapshotHistory history{.table = snapshot.relation.with_kind(RelationKind::Table),
                          .meta = make_meta_columns(config.snapshot.meta_column_names, syntax),
                          .key = parse_key(config.unique_key),
                          .valid_to_current = config.snapshot.valid_to_current};
  if (history.key.empty()) {
    throw Error(fmt::format("the snapshot {} has no unique_key", snapshot.name));
  }
  for (KeyPart& part : history.key) {
    part.nullable = true;
  }
  return history;
}

MetaColumns resolve_meta_columns(const SnapshotHistory& history) {
  MetaColumns meta = history.meta;
  for (Column* column :
       {&meta.scd_id, &meta.updated_at, &meta.valid_from, &meta.valid_to, &meta.is_deleted}) {
    if (const Column* stored = find_column(history.columns, column->name)) {
      *column = *stored;
    } else if (column != &meta.is_deleted) {
      throw Error(
          fmt::format("{} lacks the snapshot's column {}", history.table.get_label(), column->name))
          .with_hint("rename it in the table, or set snapshot_meta_column_names");
    }
  }
  return meta;
}

}  // namespace drumlin
