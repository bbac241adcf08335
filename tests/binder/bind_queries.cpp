// Binds the queries of a JSON request, and prints the results as one line of JSON for each.
#include <fmt/format.h>

#include <array>
#include <map>

#include "adapter/dialect.h"
#include "adapters/duckdb/duckdb.h"
#include "adapters/postgres/postgres.h"
#include "adapters/snowflake/snowflake.h"
#include "common/files.h"
#include "common/text.h"
#include "sql/analysis/column_lineage.h"
#include "sql/analysis/logic_digest.h"
#include "sql/analysis/read_columns.h"
#include "sql/analysis/volatile_constructs.h"
#include "sql/binder/bind.h"
#include "value/json.h"

namespace drumlin {
namespace {

using Schemas = std::map<std::string, std::shared_ptr<const TableSchema>>;

const Syntax& get_syntax(std::string_view dialect) {
  if (dialect == "snowflake") {
    return get_snowflake_dialect();
  }
  return dialect == "postgres" ? get_postgres_dialect() : get_duckdb_dialect();
}

Schemas read_schemas(const Value& tables, const Syntax& syntax) {
  Schemas schemas;
  for (const auto& [name, columns] : tables.as_dict()) {
    TableSchema schema;
    for (const Value& column : columns.as_list()) {
      schema.columns.push_back(
          syntax.make_column(column.as_list()[0].as_string(), column.as_list()[1].as_string()));
    }
    schemas[to_lower(name.as_string())] = std::make_shared<TableSchema>(std::move(schema));
  }
  return schemas;
}

std::string get_table_name(const BoundQuery& query, std::size_t index) {
  return to_lower(query.external_tables[index].name->back().name);
}

List describe_columns(const DependencyGraph& graph) {
  const BoundQuery& query = *graph.query;
  const auto lineage = trace_column_lineage(graph);
  const LogicDigests digests = compute_logic_digests(graph);
  List columns;
  for (std::size_t index = 0; index < lineage.size(); ++index) {
    List sources;
    for (const SourceColumn& source : lineage[index]) {
      sources.emplace_back(get_table_name(query, source.table_index) + "." + source.name);
    }
    const OutputColumn& column = query.get_output().columns[index];
    columns.emplace_back(Dict{{"name", column.name},
                              {"type", column.type->name},
                              {"sources", std::move(sources)},
                              {"digest", fmt::format("{:x}", digests.columns[index])}});
  }
  return columns;
}

Dict describe_reads(const DependencyGraph& graph) {
  Dict reads;
  const std::vector<ReadColumns> tables = find_read_columns(graph);
  for (std::size_t index = 0; index < tables.size(); ++index) {
    reads.set_value(
        get_table_name(*graph.query, index),
        tables[index].reads_all ? Value("all") : Value::from_strings(tables[index].names));
  }
  return reads;
}

/// Describes the first output, if it is a call.
Value describe_function(const BoundQuery& query) {
  constexpr auto kinds =
      std::to_array<std::string_view>({"unknown", "scalar", "aggregate", "window", "table"});
  if (query.root->items.empty()) {
    return Value::make_none();
  }
  const FunctionClass& function = query.get_expression(*query.root->items[0].expression).function;
  return Dict{{"kind", kinds.at(std::to_underlying(function.kind))},
              {"is_deterministic", function.determinism == Determinism::Deterministic}};
}

Dict describe_query(const std::string& sql, const Syntax& syntax, const Schemas& schemas) {
  const auto parsed = parse_query(sql, syntax);
  if (!parsed) {
    return {{"parse_error", parsed.error().message}};
  }
  const BoundQuery query = bind_query(*parsed, syntax, [&](const ast::Identifiers& name) {
    const auto found = schemas.find(to_lower(name.back().name));
    return found == schemas.end() ? nullptr : found->second;
  });
  List errors;
  for (const BindingDiagnostic& diagnostic : query.diagnostics) {
    errors.emplace_back(Dict{{"code", get_error_code_name(diagnostic.code)},
                             {"message", diagnostic.message},
                             {"suggestion", diagnostic.suggestion},
                             {"text", parsed->tree.get_text(diagnostic.span)}});
  }
  List gaps;
  for (const BindingGap& gap : query.gaps) {
    gaps.emplace_back(gap.description);
  }
  List volatile_constructs;
  for (const VolatileConstruct& construct : find_volatile_constructs(query)) {
    volatile_constructs.emplace_back(construct.name);
  }
  const DependencyGraph graph = build_dependency_graph(query);
  return {{"columns", describe_columns(graph)},  {"is_open", query.get_output().is_open},
          {"errors", std::move(errors)},         {"gaps", std::move(gaps)},
          {"reads", describe_reads(graph)},      {"volatile", std::move(volatile_constructs)},
          {"function", describe_function(query)}};
}

}  // namespace
}  // namespace drumlin

int main(int count, char** arguments) {
  using namespace drumlin;
  if (count != 2) {
    fmt::println(stderr, "usage: bind_queries REQUEST.json");
    return 2;
  }
  const Value request = parse_json(read_file(arguments[1]));
  const Syntax& syntax = get_syntax(request["dialect"].as_string());
  const Schemas schemas = read_schemas(request["tables"], syntax);
  for (const Value& sql : request["queries"].as_list()) {
    fmt::println("{}", to_json(describe_query(sql.as_string(), syntax, schemas)));
    std::fflush(stdout);
  }
}
