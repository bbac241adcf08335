// Parses, binds and analyses the input in each dialect, and translates it.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "adapters/duckdb/duckdb.h"
#include "adapters/postgres/postgres.h"
#include "adapters/snowflake/snowflake.h"
#include "common/text.h"
#include "sql/analysis/column_lineage.h"
#include "sql/analysis/logic_digest.h"
#include "sql/analysis/read_columns.h"
#include "sql/analysis/volatile_constructs.h"
#include "sql/binder/bind.h"
#include "sql/parser/traversal.h"
#include "sql/statement.h"
#include "translation/translate.h"

namespace drumlin {
namespace {

constexpr auto table_columns = std::to_array<std::pair<const char*, const char*>>(
    {{"a", "integer"}, {"b", "varchar"}, {"d", "date"}, {"n", "decimal(9,2)"}, {"j", "json"}});

void require_invariant(bool condition) {
  if (!condition) {
    std::abort();
  }
}

/// Returns the number of nodes under `node`, whose spans must nest without overlapping.
std::size_t count_nested_nodes(ast::NodePointer node) {
  std::size_t count = 1;
  std::uint32_t position = ast::get_span(node).begin;
  for (const ast::NodePointer child : ast::get_children(node)) {
    require_invariant(position <= ast::get_span(child).begin);
    position = ast::get_span(child).end;
    count += count_nested_nodes(child);
  }
  require_invariant(position <= ast::get_span(node).end);
  return count;
}

/// The tables `t` and `u` have `table_columns`, and every other table is unknown.
bool is_known_table(std::string_view name) {
  return equals_ignoring_case(name, "t") || equals_ignoring_case(name, "u");
}

void analyse_query(const std::string& sql, const Syntax& syntax) {
  may_write_rows(sql, syntax.get_lexical_rules());
  const auto parsed = parse_query(sql, syntax);
  if (!parsed) {
    require_invariant(parsed.error().span.end <= sql.size());
    return;
  }
  const ast::SyntaxTree& tree = parsed->tree;
  require_invariant(count_nested_nodes(parsed->root) ==
                    tree.expressions.size() + tree.tables.size() + tree.queries.size());
  const auto schema = std::make_shared<TableSchema>();
  for (const auto& [name, type] : table_columns) {
    schema->columns.push_back(syntax.make_column(syntax.fold_identifier(name), type));
  }
  const BoundQuery bound = bind_query(*parsed, syntax, [&](const ast::Identifiers& name) {
    return is_known_table(name.back().name) ? schema : nullptr;
  });
  const DependencyGraph graph = build_dependency_graph(bound);
  require_invariant(trace_column_lineage(graph).size() == bound.get_output().columns.size());
  compute_logic_digests(graph);
  find_read_columns(graph);
  find_volatile_constructs(bound);
}

class FuzzCatalog final : public translation::Catalog {
 public:
  std::optional<std::vector<translation::StoredColumn>> find_columns(
      const translation::ObjectName& table) const override {
    std::vector<translation::StoredColumn> columns;
    columns.reserve(table_columns.size());
    for (const auto& [name, type] : table_columns) {
      columns.push_back({.name = to_upper(name), .duckdb_type = to_upper(type)});
    }
    return is_known_table(table.name) ? std::optional(columns) : std::nullopt;
  }
};

}  // namespace
}  // namespace drumlin

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace drumlin;
  const std::string sql(reinterpret_cast<const char*>(data), size);
  analyse_query(sql, get_duckdb_dialect());
  analyse_query(sql, get_postgres_dialect());
  analyse_query(sql, get_snowflake_dialect());
  translation::translate_statement(sql, {.database = "DB"}, FuzzCatalog());
  return 0;
}
