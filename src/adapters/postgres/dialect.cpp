#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "adapter/lookup_index.h"
#include "adapters/postgres/binding_rules.h"
#include "adapters/postgres/postgres.h"
#include "common/hash.h"
#include "common/text.h"
#include "sql/data_type.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

constexpr auto postgres_types = std::to_array<NamedType>({
    {.name = "float", .category = TypeCategory::Float, .bits = 64},
    {.name = "timestamptz", .category = TypeCategory::Timestamp, .scale = 6, .has_time_zone = true},
});

std::string render_cast(std::string_view value, std::string_view type) {
  return fmt::format("cast({} as {})", value, type);
}

/// Casts any number to `numeric` with all its digits. A direct cast of a float keeps only 15.
std::string render_numeric_cast(std::string_view value, const DataType& type) {
  return render_cast(type.category == TypeCategory::Float ? render_cast(value, "text") : value,
                     "numeric");
}

class PostgresDialect final : public Dialect, public LookupIndexDialect {
 public:
  Capabilities get_capabilities() const override {
    return {
        .replaces_in_place = false,
        .locks_every_node = true,
        .keyed_microbatches = true,
        .max_relation_name_bytes = max_identifier_bytes,
        .max_column_name_bytes = max_identifier_bytes,
        .queries_can_write = true,
        .error_recovery_setup_sql = "savepoint drumlin_risk",
        .written_relation_query =
            "select relname from pg_catalog.pg_locks join pg_catalog.pg_class on oid = relation "
            "where pid = pg_catalog.pg_backend_pid() and mode not in ('AccessShareLock', "
            "'RowShareLock') and relpersistence <> 't' and relkind in ('r', 'p', 'f', 'v', 'm') "
            "and relnamespace <> cast('pg_catalog' as regnamespace) limit 1",
        .error_recovery_sql = "rollback to savepoint drumlin_risk"};
  }

  LexicalRules get_lexical_rules() const override { return standard_lexical_rules; }

  std::span<const NamedType> get_named_types() const override { return postgres_types; }
  const BindingRules& get_binding_rules() const override { return get_postgres_binding_rules(); }

  std::string render_literal(std::string_view text) const override {
    // The literal has the same value under either setting of standard_conforming_strings.
    return text.contains('\\')
               ? "E" + Syntax::render_literal(replace_substrings(text, "\\", "\\\\"))
               : Syntax::render_literal(text);
  }

  std::string fold_identifier(std::string_view name) const override { return to_lower(name); }

  /// `is not distinct from` forces a nested loop join, whereas array equality allows a hash join.
  /// The arrays must have the same type, which each `case` ensures before the planner folds it
  /// away.
  std::string render_null_safe_equality(std::string_view left,
                                        std::string_view right) const override {
    return fmt::format(
        "(array[case when true then {0} else {1} end] = array[case when false then {0} else {1} "
        "end]"
        " and (({0}) is null) = (({1}) is null))",
        left, right);
  }

  /// A merge join adds a column to its rows for each condition, and a row can have only 1,664.
  std::vector<std::string> pack_values(std::vector<std::string> values) const override {
    constexpr std::size_t max_unpacked_count = 32;
    return values.size() > max_unpacked_count
               ? std::vector{fmt::format("row({})", join_strings(values, ", "))}
               : values;
  }

  std::string render_try_cast(std::string_view value, const DataType& from,
                              const DataType& to) const override {
    if (from.name == "boolean" && to.is_number()) {
      return render_try_cast(render_cast(value, "integer"), parse_type("integer"), to);
    }
    if (from.category == TypeCategory::Text && to.category == TypeCategory::Integer) {
      // An integer's own input function rejects 2.0 and 1e3.
      return fmt::format("(case when {0}({1}, {2}) then {3} when {0}({1}, 'numeric') then {4} end)",
                         validation_function_name, render_cast(value, "text"),
                         render_literal(to.name), render_cast(render_cast(value, "text"), to.name),
                         render_try_cast(render_cast(render_cast(value, "text"), "numeric"),
                                         parse_type("numeric"), to));
    }
    const std::string result = render_exact_cast(value, from, to);
    std::string text = render_cast(value, "text");
    if (from.is_number() && (to.category == TypeCategory::Integer || to.name == "boolean")) {
      const std::string number = from.category == TypeCategory::Float
                                     ? render_cast(value, get_double_type().name)
                                     : std::string(value);
      text = render_cast(fmt::format("trim_scale({})", render_numeric_cast(number, from)), "text");
    }
    return fmt::format(
        "(case when {}({}, {}) then {} end)", validation_function_name, text,
        render_literal(to.name),
        to.category == TypeCategory::Decimal
            ? fmt::format("case when {0} = {1} then {0} end", result, render_cast(text, "numeric"))
        : to.name == "boolean" ? render_cast(text, to.name)
                               : result);
  }

  /// Casts through text, because most pairs of types have no direct cast.
  std::string render_exact_cast(std::string_view value, const DataType& from,
                                const DataType& to) const override {
    if (from.name == "boolean" && to.is_number()) {
      return render_cast(render_cast(value, "integer"), to.name);
    }
    if (from.is_number() && to.name == "boolean") {
      return fmt::format("({} <> 0)", value);
    }
    if (from.category == TypeCategory::Text && to.category == TypeCategory::Integer) {
      return render_cast(render_cast(render_cast(value, "text"), "numeric"), to.name);
    }
    const bool is_direct =
        from.is_number() && to.is_number() &&
        (from.category != TypeCategory::Float || to.category != TypeCategory::Decimal);
    return render_cast(is_direct || (from.is_date_or_timestamp() && to.is_date_or_timestamp())
                           ? value
                           : render_cast(value, "text"),
                       to.name);
  }

  std::string render_regex_match(std::string_view text, std::string_view pattern) const override {
    return fmt::format("{} ~ {}", text, render_literal(pattern));
  }

  std::string render_row_identity(std::span<const Column> columns) const override {
    return fmt::format(R"(cast(row({}) as text) collate "C")", render_column_list(columns));
  }

  std::string render_collation_probe(const Relation& table,
                                     std::span<const Column> columns) const override {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (const DataType& type = column.type; !type.is_number() && !type.is_date_or_timestamp()) {
        names.push_back(render_literal(column.name));
      }
    }
    return names.empty()
               ? ""
               : fmt::format(
                     "select 1 from pg_catalog.pg_attribute join pg_catalog.pg_collation on oid = "
                     "attcollation where attrelid = {} and attname in ({}) and collname <> "
                     "'default'",
                     render_cast(render_literal(table.render_name()), "regclass"),
                     join_strings(names, ", "));
  }

  LookupIndexSql render_lookup_index(const Relation& table,
                                     std::span<const Column> columns) const override {
    const std::string names = render_column_list(columns);
    const Relation index = make_lookup_index_relation(table, names);
    const bool has_fixed_size = std::ranges::all_of(columns, [](const Column& column) {
      const DataType& type = column.type;
      return type.is_date_or_timestamp() || type.category == TypeCategory::Integer ||
             type.name == "uuid";
    });
    // A B-tree entry holds at most 2,704 bytes. The text form is not compressed.
    return {
        .create = render_best_effort_block(fmt::format("create index if not exists {} on {} ({})",
                                                       quote_identifier(index.identifier),
                                                       table.render_name(), names)),
        .drop = render_best_effort_block("drop index if exists " + index.render_name()),
        .update_statistics =
            render_best_effort_block(fmt::format("analyze {} ({})", table.render_name(), names)),
        .oversized_condition =
            has_fixed_size ? "" : fmt::format("octet_length(cast(row({}) as text)) > 1000", names)};
  }

  /// A BRIN index costs inserts almost nothing, but helps only if the rows are in the column's
  /// order.
  LookupIndexSql render_range_index(const Relation& table, const Column& column) const override {
    LookupIndexSql sql = render_lookup_index(table, {&column, 1});
    const Relation index = make_lookup_index_relation(table, column.get_quoted_name());
    const auto render_create = [&](std::string_view method) {
      return fmt::format("create index if not exists {} on {} using {} ({})",
                         quote_identifier(index.identifier), table.render_name(), method,
                         column.get_quoted_name());
    };
    sql.create = render_best_effort_block(fmt::format(
        "analyze {0} ({1}); if exists (select from pg_catalog.pg_stats where attname = {2} and "
        "abs(correlation) > 0.5 and format('%I.%I', schemaname, tablename) = (select "
        "format('%s.%I', cast(relnamespace as regnamespace), relname) from pg_catalog.pg_class "
        "where oid = cast({3} as regclass))) then {4}; else {5}; end if",
        table.render_name(), column.get_quoted_name(), render_literal(column.name),
        render_literal(table.render_name()), render_create("brin"), render_create("btree")));
    sql.update_statistics.clear();  // `create` has done that.
    sql.refresh = render_best_effort_block(fmt::format(
        "perform pg_catalog.brin_summarize_new_values(class.oid) from pg_catalog.pg_class as class "
        "join pg_catalog.pg_am as method on method.oid = relam where amname = 'brin' and "
        "class.oid = to_regclass({})",
        render_literal(index.render_name())));
    return sql;
  }

  DataType get_text_type() const override { return parse_type("text"); }

  std::string render_step(const Step& step) const override {
    if (const auto* create = std::get_if<CreateTable>(&step)) {
      return render_create_table(*create);
    }
    if (const auto* schema = std::get_if<CreateSchema>(&step)) {
      return Dialect::render_step(CreateSchema{exclude_database(schema->schema)});
    }
    if (const auto* schema = std::get_if<DropSchema>(&step)) {
      return Dialect::render_step(DropSchema{exclude_database(schema->schema)});
    }
    if (const auto* retype = std::get_if<RetypeColumn>(&step)) {
      return Dialect::render_step(step) + render_using_clause(retype->column);
    }
    return Dialect::render_step(step);
  }

  Relation make_temporary_relation(const Relation& target, std::string_view suffix) const override {
    // Qualified, so that dropping it can never drop a user's table of the same name.
    Relation relation = Dialect::make_temporary_relation(target, suffix);
    relation.schema = "pg_temp";
    return relation;
  }

  /// Reads the server's tuple counters for this transaction, including those of the partitions of
  /// `table`.
  std::string build_row_count_query(const Relation& table) const override {
    return fmt::format(
        "select cast(sum(pg_stat_get_xact_tuples_inserted(part) - "
        "pg_stat_get_xact_tuples_deleted(part)) as bigint) from (select {0} as part union "
        "select relid from pg_partition_tree({0})) as parts",
        render_cast(render_literal(table.render_name()), "regclass"));
  }

  std::string map_file_type(std::string_view type) const override {
    static const std::map<std::string_view, std::string_view> type_map = {
        {"BOOLEAN", "boolean"},
        {"TINYINT", "smallint"},
        {"UTINYINT", "smallint"},
        {"SMALLINT", "smallint"},
        {"USMALLINT", "integer"},
        {"INTEGER", "integer"},
        {"UINTEGER", "bigint"},
        {"BIGINT", "bigint"},
        {"UBIGINT", "numeric(20,0)"},
        {"HUGEINT", "numeric(39,0)"},
        {"UHUGEINT", "numeric(39,0)"},
        {"FLOAT", "real"},
        {"DOUBLE", "double precision"},
        {"DATE", "date"},
        {"INTERVAL", "interval"},
        {"UUID", "uuid"},
        {"BLOB", "bytea"},
        {"JSON", "jsonb"},
        {"VARIANT", "jsonb"},
        {"\"NULL\"", "integer"}};
    if (const auto found = type_map.find(type); found != type_map.end()) {
      return std::string(found->second);
    }
    const DataType parsed = parse_portable_type(type);
    const std::string_view zone = parsed.has_time_zone ? "with time zone" : "without time zone";
    switch (parsed.category) {
      case TypeCategory::Decimal:
        return fmt::format("numeric({},{})", parsed.integer_digits + parsed.scale, parsed.scale);
      case TypeCategory::Timestamp:
        return fmt::format("timestamp {}", zone);
      case TypeCategory::Time:
        return fmt::format("time {}", zone);
      case TypeCategory::Struct:
      case TypeCategory::List:
        return "jsonb";
      default:
        return type.starts_with("MAP") || type.ends_with(']') ? "jsonb" : "text";
    }
  }

  /// psycopg2's names for types, which ignore sizes.
  std::string get_contract_type_class(const DataType& type) const override {
    switch (type.category) {
      case TypeCategory::Integer:
        return type.bits == 64 ? "LONGINTEGER" : "INTEGER";
      case TypeCategory::Decimal:
        return "DECIMAL";
      case TypeCategory::Float:
        return "FLOAT";
      case TypeCategory::Text:
        return "STRING";
      case TypeCategory::Time:
        return "TIME";
      case TypeCategory::Timestamp:
        return type.has_time_zone ? "DATETIMETZ" : "DATETIME";
      case TypeCategory::List:
        return get_contract_type_class(type.members.front()) + "ARRAY";
      default:
        return type.name == "name" ? "STRING" : to_upper(type.name.substr(0, type.name.find('(')));
    }
  }

  std::string_view get_default_strategy(bool has_key) const override {
    return has_key ? "delete+insert" : "append";
  }

 private:
  static Relation make_lookup_index_relation(const Relation& table,
                                             const std::string& column_names) {
    return table.with_identifier(fmt::format("{}_lookup_{}", internal_table_prefix,
                                             compute_md5_hex(table.identifier + column_names)));
  }

  /// Returns a block that skips `statement` if it fails or waits more than 2 seconds for a lock. A
  /// long wait would also block the readers that queue behind it.
  std::string render_best_effort_block(std::string_view statement) const {
    return "do " + render_literal(fmt::format(
                       "declare previous text := current_setting('lock_timeout'); begin "
                       "perform set_config('lock_timeout', '2s', true); {}; "
                       "perform set_config('lock_timeout', previous, true); "
                       "exception when others then raise notice 'skipped: %', sqlerrm; end",
                       statement));
  }

  static Relation exclude_database(Relation relation) {
    relation.included.database = false;
    return relation;
  }

  /// Empty for a text column, which needs no `using` clause. An explicit cast would truncate its
  /// values.
  static std::string render_using_clause(const Column& column) {
    const DataType& type = column.type;
    if (type.category == TypeCategory::Text) {
      return "";
    }
    return " using " + render_cast(type.is_number() ? column.get_quoted_name()
                                                    : render_cast(column.get_quoted_name(), "text"),
                                   column.type.name);
  }

  std::string render_create_table(CreateTable step) const {
    const std::string drop = std::exchange(step.replace, false)
                                 ? Dialect::render_step(DropRelation{step.table}) + ";\n"
                                 : "";
    std::string create = Dialect::render_step(step);
    if (!step.temporary && step.settings["unlogged"].is_truthy()) {
      create.insert(std::string_view("create ").size(), "unlogged ");
    }
    return drop + create;
  }
};

}  // namespace

const Dialect& get_postgres_dialect() {
  static const PostgresDialect dialect;
  return dialect;
}

}  // namespace drumlin
