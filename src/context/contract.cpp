#include "context/contract.h"

#include <fmt/format.h>

#include "adapter/translation.h"
#include "common/log.h"
#include "context/template_values.h"
#include "planner/lossless_cast.h"
#include "planner/schema_change.h"
#include "project/model_config.h"

namespace drumlin {
namespace {

/// Renders the target of a foreign key as `table (columns)`.
std::string render_foreign_key_target(const Dialect& dialect, NodeContext& context,
                                      const Value& constraint) {
  if (!constraint["to"].is_truthy()) {
    return context.render_text(constraint["expression"].to_str());
  }
  const auto source = std::make_shared<const Source>(
      Source{.path = "a foreign key's to", .text = constraint["to"].to_str()});
  Relation table = to_relation(evaluate_expression(source, context));
  table.included.database = dialect.get_capabilities().foreign_keys_name_database;
  return fmt::format("{} ({})", table.render_name(),
                     join_strings(constraint["to_columns"].as_strings(), ", "));
}

/// Renders a column constraint, or a table constraint if `columns` is not empty. Returns an empty
/// string if there is nothing to render.
std::string render_constraint(const Dialect& dialect, NodeContext& context, const Value& constraint,
                              const std::string& columns) {
  const std::string type = constraint["type"].to_str();
  std::string expression =
      constraint["expression"].is_truthy() ? constraint["expression"].to_str() : "";
  if (type == "check") {
    if (!dialect.get_capabilities().check_constraints) {
      emit_warning(
          "ConstraintNotSupported",
          fmt::format(
              "skipped check ({}) because this warehouse does not support check constraints",
              expression));
      return "";
    }
    return expression.empty() ? "" : fmt::format("check ({})", expression);
  }
  const bool is_key = type == "primary_key" || type == "unique" || type == "foreign_key";
  if (is_key && !dialect.get_capabilities().declares_keys) {
    return "";
  }
  if (type == "foreign_key") {
    if (expression.empty() && !constraint["to"].is_truthy()) {
      return "";
    }
    return fmt::format("{}references {}", columns.empty() ? "" : "foreign key " + columns + " ",
                       render_foreign_key_target(dialect, context, constraint));
  }
  if (type == "custom") {
    // A warehouse that emulates another has no use for that one's policies, tags and comments.
    return dialect.get_translator() == nullptr ? expression : "";
  }
  return std::string(trim_whitespace(
      fmt::format("{} {} {}", replace_substrings(type, "_", " "), expression, columns)));
}

}  // namespace

bool has_contract(const Node& node) {
  return node.type == ResourceType::Model && node.config.get_parsed().enforces_contract;
}

Columns get_declared_contract_columns(const Node& node, const Dialect& dialect) {
  const bool aliases_types = node.config.get_parsed().aliases_contract_types;
  Columns columns;
  for (const ColumnInfo& column : node.columns) {
    if (!column.data_type) {
      throw Error(fmt::format("Contracted models require data_type to be defined for each column, "
                              "and {} has none",
                              column.name))
          .with_kind(ErrorKind::Compilation);
    }
    const std::string name = as_identifier(column.name).value_or(column.name);
    const bool is_quoted = column.quote.value_or(false) || column.name.starts_with('"');
    columns.push_back(dialect.make_column(
        is_quoted ? name : dialect.fold_identifier(name),
        translate_type_name(dialect, aliases_types ? dialect.translate_type(*column.data_type)
                                                   : *column.data_type)));
  }
  if (columns.empty()) {
    throw Error("This model has an enforced contract, and its 'columns' specification is missing")
        .with_kind(ErrorKind::Compilation);
  }
  return columns;
}

Columns resolve_contract_columns(const Node& node, Session& session) {
  std::vector<std::string> casts;
  for (const Column& column : get_declared_contract_columns(node, session.get_dialect())) {
    casts.push_back(fmt::format("cast(null as {}) as {}", column.type, column.get_quoted_name()));
  }
  return session.describe_query("select " + join_strings(casts, ", "));
}

bool check_contract(const Node& node, Session& session, const std::string& query) {
  const Dialect& dialect = session.get_dialect();
  const Columns expected_columns = resolve_contract_columns(node, session);
  const ColumnDiff diff = diff_columns(expected_columns, session.describe_query(query));
  const auto format_type = [&](const DataType& type) {
    const std::string compared = dialect.get_contract_type_class(type);
    return equals_ignoring_case(compared, type.name)
               ? compared
               : fmt::format("{} ({})", to_upper(type.name), compared);
  };
  bool is_exact = true;
  std::string mismatches;
  for (const auto& [declared, actual] : diff.shared) {
    is_exact = is_exact && is_lossless_cast(actual.type, declared.type);
    if (dialect.get_contract_type_class(declared.type) !=
        dialect.get_contract_type_class(actual.type)) {
      mismatches +=
          fmt::format("\n  {}: data type mismatch, {} in the query and {} in the contract",
                      declared.name, format_type(actual.type), format_type(declared.type));
    }
  }
  for (const Column& column : diff.added) {
    mismatches +=
        fmt::format("\n  {}: missing in contract, {} in the query", column.name, column.type);
  }
  for (const Column& column : diff.removed) {
    mismatches +=
        fmt::format("\n  {}: missing in definition, {} in the contract", column.name, column.type);
  }
  if (!mismatches.empty()) {
    throw Error("This model has an enforced contract that failed." + mismatches)
        .with_kind(ErrorKind::Compilation)
        .with_hint(
            "make the name, data_type, and number of columns agree between the query and the "
            "contract");
  }
  return is_exact;
}

TableDefinition build_contract_definition(const Node& node, const Dialect& dialect,
                                          NodeContext& context) {
  TableDefinition definition{.columns = get_declared_contract_columns(node, dialect)};
  for (const ColumnInfo& column : node.columns) {
    std::vector<std::string> constraints;
    constraints.reserve(column.constraints.size());
    for (const Value& constraint : column.constraints) {
      constraints.push_back(render_constraint(dialect, context, constraint, ""));
    }
    definition.column_constraints.push_back(join_strings(constraints, " "));
    const bool keeps_source_text = !column.quote.value_or(false) && as_identifier(column.name);
    definition.source_names.push_back(
        keeps_source_text ? column.name
                          : definition.columns[definition.source_names.size()].get_quoted_name());
  }
  const Value& table_constraints = node.extra.get_value("constraints");
  for (const Value& constraint :
       table_constraints.is_truthy() ? table_constraints.as_list() : List()) {
    const std::vector<std::string> columns = constraint["columns"].as_strings();
    const std::string sql =
        constraint["type"] == "not_null"
            ? (columns.empty()
                   ? ""
                   : render_constraint(
                         dialect, context,
                         Dict{{"type", "check"},
                              {"expression",
                               join_strings(columns, " is not null and ") + " is not null"}},
                         ""))
            : render_constraint(dialect, context, constraint,
                                fmt::format("({})", join_strings(columns, ", ")));
    if (!sql.empty()) {
      definition.table_constraints.push_back(
          constraint["name"].is_truthy()
              ? fmt::format("constraint {} {}", constraint["name"].to_str(), sql)
              : sql);
    }
  }
  return definition;
}

}  // namespace drumlin
