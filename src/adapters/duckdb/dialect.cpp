#include "adapters/duckdb/dialect.h"

#include <fmt/format.h>

#include "adapters/duckdb/binding_rules.h"
#include "adapters/duckdb/duckdb.h"
#include "common/error.h"
#include "sql/data_type.h"
#include "sql/expression.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

/// A DuckDB condition, constant once it is bound, that is true if `expression` compares text byte
/// by byte. A `case` takes the collation of its unreachable branch, and applies it to the literal.
std::string render_has_binary_collation(std::string_view expression) {
  const auto collate = [&](std::string_view literal) {
    return fmt::format("(case when false then cast({} as varchar) else {} end)", expression,
                       literal);
  };
  return fmt::format("{} > 'B' and {} <> 'e\u0301'", collate("'a'"), collate("'\u00e9'"));
}

}  // namespace

Capabilities DuckDbDialect::get_capabilities() const {
  return {.accesses_local_files = true,
          .reads_external_locations = true,
          .sorts_by_cluster_keys = true,
          .renames_duplicate_columns = true,
          .foreign_keys_name_database = false,
          .compares_by_checksum = true,
          .reuses_seed_tables = false,
          .dbt_lists_merge_columns = false,
          .float_as_double_flag = "duckdb_float_as_double",
          .grants = false,
          .case_sensitive_names = false,
          .foreign_keys_block_ddl = true,
          .keyed_microbatches = true,
          .error_recovery_setup_sql =
              "set current_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'"};
}

LexicalRules DuckDbDialect::get_lexical_rules() const { return standard_lexical_rules; }
Grammar DuckDbDialect::get_grammar() const { return {.has_prefix_aliases = true}; }

const BindingRules& DuckDbDialect::get_binding_rules() const { return get_duckdb_binding_rules(); }

std::span<const NamedType> DuckDbDialect::get_named_types() const {
  return get_portable_named_types();
}

std::string DuckDbDialect::render_step(const Step& step) const {
  if (const auto* create = std::get_if<CreateTable>(&step);
      create != nullptr && create->settings["table_properties"].is_truthy()) {
    throw Error("drumlin does not support table_properties")
        .with_hint("remove the setting, or build this model with dbt");
  }
  return Dialect::render_step(step);
}

std::string DuckDbDialect::render_try_cast(std::string_view value, const DataType& /*from_type*/,
                                           const DataType& to_type) const {
  return fmt::format("try_cast({} as {})", value, to_type);
}

std::string DuckDbDialect::render_regex_match(std::string_view text,
                                              std::string_view pattern) const {
  return fmt::format("regexp_matches({}, {})", text, render_literal(pattern));
}

std::string DuckDbDialect::render_row_identity(std::span<const Column> columns) const {
  return fmt::format("encode(cast(row({}) as varchar))", render_column_list(columns));
}

/// The catalog does not list collations, so the query tests how each column compares.
std::string DuckDbDialect::render_collation_probe(const Relation& table,
                                                  std::span<const Column> columns) const {
  std::vector<std::string> conditions;
  for (const Column& column : columns) {
    if (column.type.category == TypeCategory::Text) {
      conditions.push_back(
          fmt::format("not ({})", render_has_binary_collation(column.get_quoted_name())));
    } else if (column.type.name.contains("VARCHAR")) {
      conditions.emplace_back("true");  // The members of a nested type are not inspected.
    }
  }
  return conditions.empty() ? ""
                            : fmt::format("select 1 from (select 1) left join {} on false where {}",
                                          table.render_name(), render_disjunction(conditions));
}

/// False for collated text, and for nested types, which may contain collated text.
std::string DuckDbDialect::render_is_hashable(std::string_view expression) const {
  // One regular expression instead of a list of names, because DuckDB's parser is slow per token.
  return fmt::format(
      "typeof({}) ~ 'VARCHAR|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|HUGEINT|DECIMAL.[0-9, ]+.|FLOAT|"
      "DOUBLE|BOOLEAN|UUID|BLOB|ENUM.*[)]|DATE|TIMESTAMP( WITH TIME ZONE)?' and {}",
      expression, render_has_binary_collation(expression));
}

DataType DuckDbDialect::get_double_type() const { return parse_type("DOUBLE"); }

Relation DuckDbDialect::make_temporary_relation(const Relation& target,
                                                std::string_view suffix) const {
  // Qualified, so that dropping it can never drop a user's table of the same name.
  Relation relation = Dialect::make_temporary_relation(target, suffix);
  relation.database = "temp";
  relation.schema = "main";
  return relation;
}

std::string_view DuckDbDialect::get_default_strategy(bool /*has_key*/) const {
  return "delete+insert";
}

const Dialect& get_duckdb_dialect() {
  static const DuckDbDialect dialect;
  return dialect;
}

}  // namespace drumlin
