#include "analysis/relation_schemas.h"

#include "planner/snapshot_config.h"
#include "project/model_config.h"

namespace drumlin {

TableSchema get_declared_schema(const Node& node, const Dialect& dialect) {
  TableSchema schema{.is_open = true};
  for (const ColumnInfo& column : node.columns) {
    const bool is_quoted = column.quote.value_or(false) || column.name.starts_with('"');
    const std::string name = as_identifier(column.name).value_or(column.name);
    schema.columns.push_back(
        dialect.make_column(is_quoted ? name : dialect.fold_identifier(name), DataType()));
  }
  return schema;
}

void merge_schema(TableSchema& schema, const TableSchema& other) {
  schema.is_open = schema.is_open || other.is_open;
  for (const Column& column : other.columns) {
    if (const Column* existing = find_column(schema.columns, column.name); existing == nullptr) {
      schema.columns.push_back(column);
    } else if (existing->type != column.type) {
      schema.columns[static_cast<std::size_t>(existing - schema.columns.data())].type = DataType();
    }
  }
}

void mark_schema_uncertain(TableSchema& schema) {
  schema.is_open = true;
  for (Column& column : schema.columns) {
    column.type = DataType();
  }
}

Columns predict_snapshot_columns(const Node& snapshot, const Dialect& dialect,
                                 const Columns& columns) {
  const SnapshotConfig& config = snapshot.config.get_parsed().snapshot;
  MetaColumns meta = make_meta_columns(config.meta_column_names, dialect);
  const Column* updated_at =
      config.updated_at
          ? find_column(columns, as_identifier(*config.updated_at).value_or(*config.updated_at))
          : nullptr;
  if (updated_at != nullptr && config.valid_to_current.empty()) {
    meta.updated_at.type = meta.valid_from.type = meta.valid_to.type = updated_at->type;
  }
  Columns added{meta.scd_id, meta.updated_at, meta.valid_from, meta.valid_to};
  if (config.hard_deletes.is_valid() && config.hard_deletes.get_value() == HardDeletes::NewRecord) {
    added.push_back(meta.is_deleted);
  }
  return added;
}

bool keeps_stored_columns(const Node& node, bool has_full_refresh_flag) {
  if (node.type == ResourceType::Snapshot) {
    return true;
  }
  if (node.get_materialization() != "incremental") {
    return false;
  }
  const ModelConfig& config = node.config.get_parsed();
  const IncrementalConfig& incremental = config.incremental;
  if (config.should_full_refresh(has_full_refresh_flag) ||
      !incremental.on_schema_change.is_valid()) {
    return false;
  }
  // Under `ignore`, a batch may omit only the columns that a merge or a macro does not write.
  const OnSchemaChange policy = incremental.on_schema_change.get_value();
  return policy == OnSchemaChange::AppendNewColumns ||
         (policy == OnSchemaChange::Ignore &&
          (incremental.merge.restricts_updated_columns || config.full_refresh == false));
}

}  // namespace drumlin
