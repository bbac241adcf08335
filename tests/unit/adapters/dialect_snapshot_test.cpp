// Compares the SQL that each dialect renders with the files in snapshots/. tests/README.md says how
// to regenerate them.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "adapter/dialect.h"
#include "adapter/lookup_index.h"
#include "adapters/registry.h"
#include "common/error.h"
#include "common/files.h"
#include "common/text.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

/// DuckDB's names for the types that a file can contain.
constexpr auto file_types = std::to_array<std::string_view>({"BOOLEAN",
                                                             "TINYINT",
                                                             "UTINYINT",
                                                             "SMALLINT",
                                                             "USMALLINT",
                                                             "INTEGER",
                                                             "UINTEGER",
                                                             "BIGINT",
                                                             "UBIGINT",
                                                             "HUGEINT",
                                                             "UHUGEINT",
                                                             "FLOAT",
                                                             "DOUBLE",
                                                             "DECIMAL(18,2)",
                                                             "VARCHAR",
                                                             "DATE",
                                                             "TIME",
                                                             "TIME WITH TIME ZONE",
                                                             "TIMESTAMP",
                                                             "TIMESTAMP_NS",
                                                             "TIMESTAMP WITH TIME ZONE",
                                                             "INTERVAL",
                                                             "UUID",
                                                             "BLOB",
                                                             "JSON",
                                                             "VARIANT",
                                                             "\"NULL\"",
                                                             "INTEGER[]",
                                                             "INTEGER[3]",
                                                             "STRUCT(a INTEGER, \"b c\" DATE[])",
                                                             "MAP(VARCHAR, INTEGER)"});

/// The file types whose mapped types are cast to each other.
constexpr auto cast_file_types =
    std::to_array<std::string_view>({"BOOLEAN", "INTEGER", "DECIMAL(18,2)", "DOUBLE", "VARCHAR",
                                     "DATE", "TIMESTAMP WITH TIME ZONE", "JSON"});

class DialectSnapshot : public testing::TestWithParam<std::string> {
 protected:
  const Dialect& get_dialect() const {
    return get_adapter_registry().require_adapter(GetParam()).dialect;
  }

  DataType map_file_type(std::string_view file_type) const {
    return get_dialect().parse_type(get_dialect().map_file_type(file_type));
  }

  Column make_column(std::string name, std::string_view file_type) const {
    return get_dialect().make_column(std::move(name), map_file_type(file_type));
  }

  Relation make_relation(std::string identifier, RelationKind kind = RelationKind::Table) const {
    return {.database = "db",
            .schema = "main",
            .identifier = std::move(identifier),
            .kind = kind,
            .quoted = {{}, get_dialect().get_identifier_quote()}};
  }

  void add_section(std::string_view title, std::string_view text) {
    actual_ += fmt::format("{}-- {}\n{}\n", actual_.empty() ? "" : "\n", title,
                           text.empty() ? "-- (empty)" : text);
  }

  void add_line(std::string_view input, std::string_view output) {
    actual_ += fmt::format("{} => {}\n", input, output);
  }

  void add_step(std::string_view title, const Step& step) {
    step_indexes_.insert(step.index());
    try {
      add_section(title, get_dialect().render_step(step));
    } catch (const Error& error) {
      add_section(title, fmt::format("-- error: {}", error.what()));
    }
  }

  std::size_t count_step_kinds() const { return step_indexes_.size(); }

  void expect_snapshot(std::string_view file_name) const {
    const auto path = std::filesystem::path(DRUMLIN_SNAPSHOT_DIRECTORY) / GetParam() / file_name;
    if (std::getenv("DRUMLIN_UPDATE_SNAPSHOTS") != nullptr) {
      std::filesystem::create_directories(path.parent_path());
      std::ofstream(path) << actual_;
    }
    EXPECT_EQ(read_file(path), actual_)
        << "if the change is intended, set DRUMLIN_UPDATE_SNAPSHOTS=1 to rewrite " << path;
  }

 private:
  std::string actual_;
  std::set<std::size_t> step_indexes_;
};

TEST_P(DialectSnapshot, RendersEveryKindOfStep) {
  const Relation table = make_relation("orders");
  const Relation other = make_relation("orders_new");
  const Relation view = make_relation("recent", RelationKind::View);
  const Column id = make_column("id", "INTEGER");
  const Column note = make_column("Note \"1\"", "VARCHAR");
  const std::string query = "select 1 as id, 'a' as note; -- comment";
  const std::string source = other.render_name();
  const TableDefinition definition{.columns = {id, note},
                                   .column_constraints = {"not null"},
                                   .table_constraints = {"primary key (id)"}};
  const Value settings = Dict{
      {"materialized", "table"},      {"unlogged", true},        {"secure", true},
      {"copy_grants", true},          {"copy_tags", true},       {"cluster_by", "id"},
      {"automatic_clustering", true}, {"change_tracking", true}, {"row_access_policy", "p on (id)"},
      {"table_tag", "t = 'x'"}};

  add_step("CreateSchema", CreateSchema{table});
  add_step("DropSchema", DropSchema{table});
  add_step("CreateTable from a query", CreateTable{.table = table, .query = query});
  add_step("CreateTable, replacing", CreateTable{.table = table, .query = query, .replace = true});
  add_step("CreateTable, temporary",
           CreateTable{.table = get_dialect().make_temporary_relation(table, "__batch"),
                       .query = query,
                       .temporary = true,
                       .settings = settings});
  add_step("CreateTable, empty",
           CreateTable{.table = table, .definition = definition, .if_not_exists = true});
  add_step("CreateTable with a contract",
           CreateTable{.table = table, .query = query, .definition = definition});
  add_step(
      "CreateTable with source names",
      CreateTable{
          .table = table, .query = query, .definition = {.columns = {id}, .source_names = {"id"}}});
  add_step(
      "CreateTable with settings",
      CreateTable{.table = other, .query = query, .settings = settings, .replaced_table = table});
  add_step(
      "CreateTable with table_properties",
      CreateTable{.table = table, .query = query, .settings = Dict{{"table_properties", "a"}}});
  add_step(
      "CreateTable with table_format",
      CreateTable{.table = table, .query = query, .settings = Dict{{"table_format", "iceberg"}}});
  add_step("CloneTable", CloneTable{.table = other, .source = table});
  add_step("CloneTable with settings",
           CloneTable{.table = other, .source = table, .settings = settings});
  add_step("CloneTable, temporary", CloneTable{.table = other, .source = table, .temporary = true});
  add_step("SwapTables", SwapTables{.table = table, .other = other});
  add_step("CreateView", CreateView{.view = view, .query = query});
  add_step("CreateView with settings and comments",
           CreateView{.view = view,
                      .query = query,
                      .replace = true,
                      .settings = settings,
                      .column_comments = {{note.name, "it's"}}});
  for (const RelationKind kind : {RelationKind::Unknown, RelationKind::Table, RelationKind::View,
                                  RelationKind::MaterializedView, RelationKind::DynamicTable}) {
    const std::string_view name = get_relation_kind_name(kind);
    add_step(fmt::format("DropRelation of kind '{}'", name), DropRelation{table.with_kind(kind)});
    add_step(fmt::format("RenameRelation of kind '{}'", name),
             RenameRelation{.from = table.with_kind(kind), .to = other});
  }
  add_step("AddColumn", AddColumn{.table = table, .column = note});
  add_step("DropColumn", DropColumn{.table = table, .column = note});
  add_step("RenameColumn", RenameColumn{.table = table, .from = note, .to = id});
  for (const Column& column : {id, note, make_column("day", "DATE")}) {
    add_step("RetypeColumn " + column.name, RetypeColumn{.table = table, .column = column});
  }
  add_step("InsertRows",
           InsertRows{.table = table, .columns = {id, note}, .query = "select 1, 'a'"});
  add_step("DeleteRows, all", DeleteRows{.table = table});
  add_step("DeleteRows", DeleteRows{.table = table, .condition = "t.id = 1", .alias = "t"});
  add_step(
      "DeleteMatches",
      DeleteMatches{.table = table, .alias = stored_alias, .source = source, .condition = "a = b"});
  add_step("UpdateMatches", UpdateMatches{.table = table,
                                          .source = source,
                                          .condition = "a = b",
                                          .assignments = {{.column = id, .value = "1"},
                                                          {.column = note, .value = "'a'"}}});
  add_step("MergeRows",
           MergeRows{.table = table,
                     .source = source,
                     .condition = "a = b",
                     .clauses = {{.when = "matched", .action = "delete"},
                                 {.when = "not matched", .action = "insert (id) values (1)"}}});
  add_step("SetComment on a view", SetComment{.relation = view, .text = "it's"});
  add_step("SetComment on a column",
           SetComment{.relation = table, .column = note.name, .text = "a\\b"});

  EXPECT_EQ(count_step_kinds(), std::variant_size_v<Step>) << "add the new kind of Step above";
  expect_snapshot("steps.sql");
}

TEST_P(DialectSnapshot, RendersNamesLiteralsAndExpressions) {
  const Dialect& dialect = get_dialect();
  const Relation table = make_relation("My \"Orders\"");
  Relation unquoted = make_relation("orders");
  unquoted.quoted = {{.database = false, .schema = false, .identifier = false},
                     dialect.get_identifier_quote()};
  const Columns columns = {make_column("id", "INTEGER"), make_column("a\"b", "VARCHAR"),
                           make_column("tags", "VARCHAR[]")};
  add_section("quoted relation", table.render_name());
  add_section("unquoted relation", unquoted.render_name());
  add_section("temporary relation", dialect.make_temporary_relation(table, "__tmp").render_name());
  add_section("long name with a suffix",
              dialect.make_suffixed_name(make_relation(std::string(60, 'n')), "__backup"));
  add_section("column list", render_column_list(columns, "t"));
  add_section("folded identifier", dialect.fold_identifier("OrderId"));
  for (const std::string_view text : {"", "it's", "a\\b", "two\nlines", "\"é\" $$ %s"}) {
    add_section("literal", dialect.render_literal(text));
  }
  const Instant instant = std::chrono::sys_days(std::chrono::year(2024) / 2 / 29);
  add_section("timestamp", dialect.render_timestamp(instant));
  add_section("UTC as zoned", dialect.render_utc_as_zoned("x", dialect.get_zoned_timestamp_type()));
  add_section("null-safe equality", dialect.render_null_safe_equality("a", "b"));
  add_section("33 packed values",
              join_strings(dialect.pack_values(std::vector<std::string>(33, "v")), ", "));
  add_section("binary collation", dialect.render_binary_collation("x"));
  add_section("regex match", dialect.render_regex_match("x", "^\\d'$"));
  add_section("row identity", dialect.render_row_identity(columns));
  add_section("collation probe", dialect.render_collation_probe(table, columns));
  add_section("row count", dialect.build_row_count_query(table));
  if (const auto* indexing = dynamic_cast<const LookupIndexDialect*>(&dialect)) {
    const LookupIndexSql index = indexing->render_lookup_index(table, columns);
    add_section("lookup index", index.create);
    add_section("oversized index entry", index.oversized_condition);
    add_section("range index", indexing->render_range_index(table, columns.front()).create);
  }
  expect_snapshot("expressions.sql");
}

TEST_P(DialectSnapshot, RendersCasts) {
  const Dialect& dialect = get_dialect();
  for (const std::string_view from_file_type : cast_file_types) {
    const DataType from = map_file_type(from_file_type);
    add_section(fmt::format("{} as text", from), dialect.render_as_text("x", from));
    add_section(fmt::format("{} from text", from), dialect.render_from_text("x", from));
    for (const std::string_view to_file_type : cast_file_types) {
      const DataType to = map_file_type(to_file_type);
      add_section(fmt::format("{} to {}: exact cast, try cast{}", from, to,
                              dialect.can_alter_column_type(from, to) ? "" : " (ALTER cannot)"),
                  fmt::format("{}\n{}", dialect.render_exact_cast("x", from, to),
                              dialect.render_try_cast("x", from, to)));
    }
  }
  expect_snapshot("casts.sql");
}

std::string describe_type(const DataType& type) {
  constexpr auto category_names =
      std::to_array<std::string_view>({"null", "integer", "decimal", "float", "text", "date",
                                       "time", "timestamp", "struct", "list", "other"});
  std::string text(category_names.at(std::to_underlying(type.category)));
  for (const auto& [name, value] : {std::pair{"bits", type.bits},
                                    {"integer_digits", type.integer_digits},
                                    {"scale", type.scale},
                                    {"length", type.length.value_or(0)}}) {
    text += value == 0 ? "" : fmt::format(" {}={}", name, value);
  }
  text += type.is_signed ? "" : " unsigned";
  text += type.has_time_zone ? " zoned" : "";
  for (const DataType& member : type.members) {
    text += fmt::format(" <{}>", describe_type(member));
  }
  return text;
}

TEST_P(DialectSnapshot, MapsAndParsesTypes) {
  const Dialect& dialect = get_dialect();
  add_line("file type", "warehouse type | contract class | parsed");
  for (const std::string_view file_type : file_types) {
    const DataType type = map_file_type(file_type);
    add_line(file_type, fmt::format("{} | {} | {}", type, dialect.get_contract_type_class(type),
                                    describe_type(type)));
  }
  add_line("alias string", dialect.translate_type("string"));
  add_line("text, timestamp, zoned timestamp, double",
           fmt::format("{}, {}, {}, {}", dialect.get_text_type(), dialect.get_timestamp_type(),
                       dialect.get_zoned_timestamp_type(), dialect.get_double_type()));
  expect_snapshot("types.txt");
}

INSTANTIATE_TEST_SUITE_P(Adapters, DialectSnapshot,
                         testing::ValuesIn(get_adapter_registry().list_types()),
                         [](const auto& parameter) { return parameter.param; });

}  // namespace
}  // namespace drumlin
