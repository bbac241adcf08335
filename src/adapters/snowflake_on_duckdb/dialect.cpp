#include "adapters/duckdb/dialect.h"

#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake_on_duckdb/snowflake_on_duckdb.h"
#include "adapters/snowflake_on_duckdb/translator.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

/// DuckDB stores a name as it is written, and Snowflake stores an unquoted one in upper case.
void fold_relation_name(Relation& relation) {
  if (!relation.quoted.schema) {
    relation.schema = to_upper(relation.schema);
  }
  if (!relation.quoted.identifier) {
    relation.identifier = to_upper(relation.identifier);
  }
  relation.quoted.schema = true;
  relation.quoted.identifier = true;
}

/// Folds the names that `step` creates.
Step fold_new_names(Step step) {
  if (auto* schema = std::get_if<CreateSchema>(&step)) {
    fold_relation_name(schema->schema);
  } else if (auto* table = std::get_if<CreateTable>(&step)) {
    fold_relation_name(table->table);
    table->definition.source_names.clear();
  } else if (auto* view = std::get_if<CreateView>(&step)) {
    fold_relation_name(view->view);
  } else if (auto* rename = std::get_if<RenameRelation>(&step)) {
    fold_relation_name(rename->to);
  }
  return step;
}

class SnowflakeOnDuckDbDialect final : public DuckDbDialect {
 public:
  const SqlTranslator* get_translator() const override { return &get_snowflake_translator(); }

  /// Each capability that decides what a project's settings mean is Snowflake's.
  Capabilities get_capabilities() const override {
    const Capabilities emulated = get_snowflake_dialect().get_capabilities();
    Capabilities capabilities = DuckDbDialect::get_capabilities();
    for (const auto member :
         {&Capabilities::reads_external_locations, &Capabilities::creates_indexes,
          &Capabilities::sorts_by_cluster_keys, &Capabilities::dbt_replaces_by_renaming,
          &Capabilities::dbt_lists_merge_columns, &Capabilities::enforces_keys,
          &Capabilities::foreign_keys_block_ddl, &Capabilities::keyed_microbatches,
          &Capabilities::check_constraints, &Capabilities::overwrites_whole_table,
          &Capabilities::quotes_seed_columns}) {
      capabilities.*member = emulated.*member;
    }
    capabilities.float_as_double_flag = emulated.float_as_double_flag;
    capabilities.declares_keys = false;  // DuckDB would enforce them.
    return capabilities;
  }

  std::string fold_identifier(std::string_view name) const override { return to_upper(name); }

  std::string render_step(const Step& step) const override {
    return DuckDbDialect::render_step(fold_new_names(step));
  }

  std::string map_file_type(std::string_view type) const override {
    const DataType parsed = parse_portable_type(type);
    const std::string source_type = get_snowflake_dialect().map_file_type(type);
    if (source_type == "VARIANT" || parsed.category == TypeCategory::Float) {
      return get_snowflake_translator().translate_type_name(source_type);
    }
    const bool is_small_integer = parsed.category == TypeCategory::Null ||
                                  (parsed.category == TypeCategory::Integer && parsed.bits < 64);
    return is_small_integer ? "BIGINT" : std::string(type);
  }

  std::string get_contract_type_class(const DataType& type) const override {
    const std::string name = get_snowflake_dialect().get_contract_type_class(
        get_snowflake_translator().get_source_type(type));
    // A TIMESTAMP_TZ whose offset is known to be zero has the representation of a TIMESTAMP_LTZ.
    return name == "TIMESTAMP_LTZ" ? "TIMESTAMP_TZ" : name;
  }

  std::string_view get_default_strategy(bool has_key) const override {
    return get_snowflake_dialect().get_default_strategy(has_key);
  }
};

}  // namespace

const Dialect& get_snowflake_on_duckdb_dialect() {
  static const SnowflakeOnDuckDbDialect dialect;
  return dialect;
}

}  // namespace drumlin
