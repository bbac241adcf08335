#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapter/swap_protocol.h"
#include "adapters/snowflake/binding_rules.h"
#include "adapters/snowflake/relation_settings.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "common/error.h"
#include "sql/data_type.h"
#include "sql/expression.h"
#include "sql/portable_type.h"
#include "translation/snowflake_syntax.h"

namespace drumlin {
namespace {

constexpr auto snowflake_types = std::to_array<NamedType>({
    {.name = "float", .category = TypeCategory::Float, .bits = 64},
    {.name = "real", .category = TypeCategory::Float, .bits = 64},
    {.name = "double", .category = TypeCategory::Float, .bits = 64},
    {.name = "timestamptz", .category = TypeCategory::Timestamp, .scale = 6, .has_time_zone = true},
    {.name = "number", .category = TypeCategory::Decimal},
    {.name = "timestamp_ntz", .category = TypeCategory::Timestamp, .scale = 9},
    {.name = "timestamp_tz",
     .category = TypeCategory::Timestamp,
     .scale = 9,
     .has_time_zone = true},
    {.name = "timestamp_ltz",
     .category = TypeCategory::Timestamp,
     .scale = 9,
     .has_time_zone = true},
});

/// Returns the grant, policy and tag clauses that follow the name and columns of a table or view.
std::string render_governance_clauses(const RelationSettings& settings) {
  std::string sql = settings.copies_grants ? " copy grants" : "";
  if (!settings.row_access_policy.empty()) {
    sql += " with row access policy " + settings.row_access_policy;
  }
  if (!settings.table_tag.empty()) {
    sql += fmt::format(" with tag ({})", settings.table_tag);
  }
  return sql;
}

std::string render_create_table(const CreateTable& step) {
  const RelationSettings settings =
      parse_relation_settings(step.temporary ? Value() : step.settings);
  if (settings.table_format_error) {
    throw Error(*settings.table_format_error);
  }
  const std::string_view transient_keyword =
      settings.transient.value_or(settings.is_transient_by_default) ? "transient " : "";
  const std::string name = step.table.render_name();
  const Columns& columns = step.definition.columns;
  const bool inherits = step.replaced_table && (settings.copies_grants || settings.copies_tags);
  const std::string_view copy_tags = settings.copies_tags ? " copy tags" : "";
  std::string sql;
  if (inherits) {
    // Grants are copied from the old table to an empty LIKE table, and from that to its
    // replacement.
    sql = fmt::format("create or replace transient table {} like {}{}{};\n", name,
                      step.replaced_table->render_name(),
                      settings.copies_grants ? " copy grants" : "", copy_tags);
  }
  sql += fmt::format("create {}{}table {}{}{}{}{}", step.replace || inherits ? "or replace " : "",
                     step.temporary ? "temporary " : transient_keyword,
                     step.if_not_exists ? "if not exists " : "", name,
                     columns.empty() ? "" : " " + render_table_definition(step.definition),
                     render_governance_clauses(settings), copy_tags);
  if (settings.change_tracking) {
    sql += " change_tracking = " + *settings.change_tracking;
  }
  const std::string key = join_strings(settings.cluster_by, ", ");
  if (!step.query.empty()) {
    const std::string rows =
        columns.empty() && key.empty()
            ? step.query
            : fmt::format("select {} from {} as model{}",
                          columns.empty() ? "*" : render_column_list(columns),
                          parenthesize_query(step.query), key.empty() ? "" : " order by " + key);
    sql += " as " + parenthesize_query(rows);
  }
  if (!key.empty()) {
    sql += fmt::format(";\nalter table {} cluster by ({})", name, key);
    if (settings.resumes_clustering) {
      sql += fmt::format(";\nalter table {} resume recluster", name);
    }
  }
  return sql;
}

std::string render_create_view(const Syntax& syntax, const CreateView& step) {
  const RelationSettings settings = parse_relation_settings(step.settings);
  std::vector<std::string> columns;
  columns.reserve(step.column_comments.size());
  for (const auto& [name, comment] : step.column_comments) {
    columns.push_back(fmt::format("{} comment {}", syntax.quote_identifier(name),
                                  syntax.render_literal(comment)));
  }
  return fmt::format("create {}{}view {}{}{} as {}", step.replace ? "or replace " : "",
                     settings.is_secure ? "secure " : "", step.view.render_name(),
                     columns.empty() ? "" : fmt::format(" ({})", join_strings(columns, ", ")),
                     render_governance_clauses(settings), parenthesize_query(step.query));
}

std::string_view get_object_keyword(RelationKind kind) {
  switch (kind) {
    case RelationKind::View:
      return "view";
    case RelationKind::MaterializedView:
      return "materialized view";
    case RelationKind::DynamicTable:
      return "dynamic table";
    default:
      return "table";
  }
}

class SnowflakeDialect final : public Dialect {
 public:
  Capabilities get_capabilities() const override {
    return {.creates_indexes = false,
            .rollback_drops_temporary_tables = false,
            .reuses_temporary_tables = true,
            .dbt_replaces_by_renaming = false,
            .maintains_tables_by_default = false,
            .enforces_keys = false,
            .reports_merge_counts = true,
            .max_relation_name_bytes = 255,
            .check_constraints = false,
            .clones_tables = true,

            .overwrites_whole_table = true,
            .quotes_seed_columns = false,
            .keeps_leading_comments = false,
            .alters_view_columns = false,
            .counts_created_rows = false,
            .shares_test_queries = true};
  }

  std::unique_ptr<WriteProtocol> make_write_protocol(Session& session) const override {
    return make_swap_protocol(session);
  }

  LexicalRules get_lexical_rules() const override { return translation::snowflake_lexical_rules; }

  Grammar get_grammar() const override { return translation::snowflake_grammar; }

  std::span<const NamedType> get_named_types() const override { return snowflake_types; }
  const BindingRules& get_binding_rules() const override { return get_snowflake_binding_rules(); }

  std::string render_literal(std::string_view text) const override {
    return Dialect::render_literal(text.contains('\\') ? replace_substrings(text, "\\", "\\\\")
                                                       : text);
  }

  std::string fold_identifier(std::string_view name) const override { return to_upper(name); }

  /// TRY_CAST accepts only text, so other types use a plain cast where it cannot fail.
  std::string render_try_cast(std::string_view value, const DataType& from,
                              const DataType& to) const override {
    const std::string text = fmt::format("cast({} as varchar)", value);
    if (to.category == TypeCategory::Text) {
      return to.length ? fmt::format("case when length({0}) <= {1} then {0} end", text, *to.length)
                       : text;
    }
    std::string cast = render_exact_cast(value, from, to);
    if (from.is_number() && to.is_exact_number()) {
      return fmt::format("case when abs(round({}, {})) < 1e{} then {} end", value, to.scale,
                         to.integer_digits, cast);
    }
    if ((from.is_number() && to.is_number()) ||
        (from.is_date_or_timestamp() && to.is_date_or_timestamp()) || to.name == "VARIANT" ||
        get_snowflake_base_type(from.name) == get_snowflake_base_type(to.name)) {
      return cast;
    }
    if (to.category == TypeCategory::Other && to.name != "BOOLEAN") {
      return fmt::format("cast(null as {})", to.name);
    }
    return fmt::format("try_cast({} as {})", text, to.name);
  }

  std::string render_exact_cast(std::string_view value, const DataType& from,
                                const DataType& to) const override {
    if (to.name == "VARIANT") {
      return fmt::format("to_variant({})", value);
    }
    if (to.name.starts_with("GEO")) {
      return render_snowflake_from_text(value, to);  // There is no cast to a spatial type.
    }
    // A cast cannot name a collation; the column applies its own.
    return Dialect::render_exact_cast(value, from,
                                      parse_type(to.name.substr(0, to.name.find(" COLLATE "))));
  }

  std::string render_binary_collation(std::string_view text) const override {
    return fmt::format("collate({}, '')", text);
  }

  std::string render_regex_match(std::string_view text, std::string_view pattern) const override {
    return fmt::format("regexp_count({}, {}) > 0", text, render_literal(pattern));
  }

  std::string render_as_text(std::string_view value, const DataType& type) const override {
    return render_snowflake_to_text(value, type);
  }

  std::string render_from_text(std::string_view text, const DataType& type) const override {
    return render_exact_cast(render_snowflake_from_text(text, type), DataType(), type);
  }

  bool supports_time_offsets() const override { return true; }
  bool supports_expressions_in_values() const override { return false; }
  bool supports_any_correlation() const override { return false; }

  DataType get_timestamp_type() const override { return parse_type("TIMESTAMP_NTZ(9)"); }
  DataType get_zoned_timestamp_type() const override { return parse_type("TIMESTAMP_TZ(9)"); }
  DataType get_double_type() const override { return parse_type("FLOAT"); }

  std::string render_step(const Step& step) const override {
    if (const auto* table = std::get_if<CreateTable>(&step)) {
      return render_create_table(*table);
    }
    if (const auto* view = std::get_if<CreateView>(&step)) {
      return render_create_view(*this, *view);
    }
    if (const auto* clone = std::get_if<CloneTable>(&step)) {
      // A transient table has no permanent clone, and dbt's snapshots are transient.
      const RelationSettings settings = parse_relation_settings(clone->settings);
      const std::string_view stored_kind = settings.transient.value_or(true) ? "transient " : "";
      return fmt::format("create or replace {}table {} clone {}{}",
                         clone->temporary ? "temporary " : stored_kind, clone->table.render_name(),
                         clone->source.render_name(), settings.copies_grants ? " copy grants" : "");
    }
    if (const auto* rename = std::get_if<RenameRelation>(&step)) {
      // An unqualified name would move the relation to the session's schema.
      const RelationKind kind =
          rename->from.kind == RelationKind::Unknown ? rename->to.kind : rename->from.kind;
      return fmt::format("alter {} {} rename to {}", get_object_keyword(kind),
                         rename->from.render_name(), rename->to.render_name());
    }
    if (const auto* drop = std::get_if<DropRelation>(&step);
        drop != nullptr && drop->relation.kind == RelationKind::DynamicTable) {
      return "drop dynamic table if exists " + drop->relation.render_name();  // It has no CASCADE.
    }
    return Dialect::render_step(step);
  }

  /// Successive nodes reuse the name and replace the table, which avoids a DROP for each node.
  Relation make_temporary_relation(const Relation& target, std::string_view suffix) const override {
    return (suffix.empty() ? target
                           : target.with_identifier(fold_identifier(
                                 fmt::format("{}{}", internal_table_prefix, suffix))))
        .with_kind(RelationKind::Table);
  }

  bool can_alter_column_type(const DataType& from, const DataType& to) const override {
    return from.category == to.category &&
           (from.category == TypeCategory::Text ||
            (from.category == TypeCategory::Decimal && from.scale == to.scale));
  }

  std::string map_file_type(std::string_view type) const override {
    const DataType parsed = parse_portable_type(type);
    switch (parsed.category) {
      case TypeCategory::Null:
      case TypeCategory::Integer:
        return format_snowflake_type("NUMBER");
      case TypeCategory::Decimal:
        return format_snowflake_type(
            "NUMBER", {.precision = parsed.integer_digits + parsed.scale, .scale = parsed.scale});
      case TypeCategory::Float:
        return "FLOAT";
      case TypeCategory::Date:
        return "DATE";
      case TypeCategory::Time:
        return format_snowflake_type(parsed.has_time_zone ? "TEXT" : "TIME");
      case TypeCategory::Timestamp:
        return (parsed.has_time_zone ? get_zoned_timestamp_type() : get_timestamp_type()).name;
      case TypeCategory::Struct:
      case TypeCategory::List:
        return "VARIANT";
      default:
        break;
    }
    if (type == "JSON" || type == "VARIANT" || type.starts_with("MAP") || type.ends_with(']')) {
      return "VARIANT";
    }
    return format_snowflake_type(type == "BOOLEAN" ? "BOOLEAN"
                                 : type == "BLOB"  ? "BINARY"
                                                   : "TEXT");
  }

  std::string get_contract_type_class(const DataType& type) const override {
    return get_snowflake_base_type(type.name);
  }

  std::string_view get_default_strategy(bool /*has_key*/) const override { return "merge"; }
};

}  // namespace

const Dialect& get_snowflake_dialect() {
  static const SnowflakeDialect dialect;
  return dialect;
}

}  // namespace drumlin
