#include "analysis/setting_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/definition_locations.h"
#include "context/contract.h"
#include "materialization/strategy.h"
#include "planner/key.h"
#include "planner/schema_change.h"
#include "sql/binder/bind.h"

namespace drumlin {
namespace {

constexpr std::size_t max_listed_columns = 12;

struct ColumnSetting {
  std::string_view name;
  Key parts;
};

/// Returns the key that the strategy of the incremental model `node` uses, if any.
Key get_incremental_key(const Project& project, Session& session, const Node& node) {
  const ParsedSetting<IncrementalSettings> settings =
      defer_parse_error([&] { return read_incremental_settings(project, session, node); });
  return settings.is_valid() && !settings.get_value().has_macro_override()
             ? settings.get_value().keys.key
             : Key();
}

/// Returns the settings whose columns the build of `node` reads.
std::vector<ColumnSetting> list_column_settings(const Project& project, Session& session,
                                                const Node& node) {
  const ModelConfig& config = node.config.get_parsed();
  std::vector<ColumnSetting> settings;
  const std::string_view kind = node.get_materialization();
  const SnapshotConfig& snapshot = config.snapshot;
  if (project.macros.find_materialization(node.package, kind) != nullptr) {
    return settings;
  }
  if (kind == "incremental") {
    settings.push_back(
        {config.incremental.merge.join_columns.empty() ? "unique_key" : "merge_on_using_columns",
         get_incremental_key(project, session, node)});
  } else if (kind == "snapshot" &&
             (snapshot.strategy == "check" || snapshot.strategy == "timestamp")) {
    settings.push_back({"unique_key", parse_key(config.unique_key)});
    if (snapshot.updated_at) {
      settings.push_back({"updated_at", {{.source_text = *snapshot.updated_at}}});
    }
    if (snapshot.uses_check_strategy() && snapshot.check_columns) {
      settings.push_back({"check_cols", parse_key(*snapshot.check_columns)});
    }
  }
  if (config.event_time) {
    settings.push_back({"event_time", {{.source_text = *config.event_time}}});
  }
  return settings;
}

/// Returns the names in `expression` that are certainly no column of `schema`.
std::vector<std::string> find_missing_names(const std::string& expression,
                                            const TableSchema& schema, const Syntax& syntax) {
  const auto is_column = [&](const std::string& text) {
    return find_column(schema.columns, as_identifier(text).value_or(text)) != nullptr;
  };
  if (is_column(expression)) {
    return {};
  }
  const auto parsed = parse_query(fmt::format("select {}\nfrom _drumlin_rows", expression), syntax);
  if (!parsed) {
    return as_identifier(expression) ? std::vector{expression} : std::vector<std::string>();
  }
  const BoundQuery query = bind_query(*parsed, syntax, [&](const ast::Identifiers& name) {
    return name.back().name == "_drumlin_rows" ? std::make_shared<const TableSchema>(schema)
                                               : nullptr;
  });
  std::vector<std::string> names;
  for (const BindingDiagnostic& diagnostic : query.diagnostics) {
    // A qualifier may be an alias that the build's statement defines.
    std::string text(parsed->tree.get_text(diagnostic.span));
    if (diagnostic.code == ErrorCode::UnknownColumn && !expression.contains(text + '.') &&
        as_identifier(text) && !is_column(text)) {
      names.push_back(std::move(text));
    }
  }
  return names;
}

/// Whether a build reads the `event_time` of `node`.
bool is_event_time_read(const Manifest& manifest, const Node& node) {
  return std::ranges::any_of(manifest.get_nodes(), [&](const Node& reader) {
    return reader.get_materialization() == "incremental" &&
           reader.config.get_parsed().incremental.is_microbatch() &&
           (&reader == &node || std::ranges::contains(reader.depends_on_nodes, node.unique_id));
  });
}

/// Returns the select item that defines the output column `name`, or else the whole select list.
ast::Span find_output_span(const BoundQuery& query, std::string_view name) {
  const ast::Query* select = query.root;
  while (!select->operands.empty()) {
    select = select->operands.front();
  }
  for (const OutputColumn& column : query.get_select(*select).columns) {
    if (column.name == name && column.item_index < select->items.size() &&
        !select->items[column.item_index].span.empty()) {
      return select->items[column.item_index].span;
    }
  }
  return select->body_span;
}

bool is_known_type(const DataType& type) {
  return !type.name.empty() && type.category != TypeCategory::Null;
}

}  // namespace

std::string format_column_hint(std::string_view name, std::span<const Column> columns) {
  std::vector<std::string> names = get_column_names(columns);
  if (const std::optional<std::string> match = find_closest_match(name, names)) {
    return fmt::format("did you mean '{}'?", *match);
  }
  if (names.size() > max_listed_columns) {
    names.resize(max_listed_columns);
    names.push_back(fmt::format("and {} more", columns.size() - max_listed_columns));
  }
  return names.empty() ? "" : "the columns are " + join_strings(names, ", ");
}

std::vector<Error> check_column_settings(const RunScope& scope, Session& session, const Node& node,
                                         const TableSchema& schema) {
  std::vector<Error> errors;
  if (schema.is_open) {
    return errors;
  }
  for (const auto& [setting, parts] : list_column_settings(scope.project, session, node)) {
    for (const KeyPart& part : parts) {
      for (const std::string& name :
           find_missing_names(part.source_text, schema, session.get_dialect())) {
        std::optional<SourcePosition> position = locate_setting(scope.project, node, setting, name);
        // A directory's `event_time` also reaches nodes that lack the column and never use it.
        if (!position && setting == "event_time" && !is_event_time_read(scope.manifest, node)) {
          continue;
        }
        errors.push_back(
            make_error_at(
                position ? std::move(*position) : locate_node(scope.project, node),
                ErrorCode::UnknownColumn,
                fmt::format("{} names '{}', which is not a column of {}", setting, name, node.name))
                .with_hint(format_column_hint(name, schema.columns)));
      }
    }
  }
  return errors;
}

Columns bind_contract_columns(const Node& node, const Dialect& dialect) {
  Columns columns = get_declared_contract_columns(node, dialect);
  for (Column& column : columns) {
    const auto parsed =
        parse_query(fmt::format("select cast(null as {}) as value", column.type), dialect);
    column.type = DataType();
    if (parsed) {
      const BoundQuery query =
          bind_query(*parsed, dialect, [](const ast::Identifiers&) { return nullptr; });
      if (const std::vector<OutputColumn>& outputs = query.get_output().columns;
          outputs.size() == 1) {
        column.type = *outputs.front().type;
      }
    }
  }
  return columns;
}

std::vector<Error> compare_with_contract(
    const Columns& contract, const BoundQuery& query, const Dialect& dialect,
    const std::function<SourcePosition(ast::Span)>& locate_span) {
  const TableSchema schema = get_output_schema(query);
  const ColumnDiff diff = diff_columns(contract, schema.columns);
  std::vector<Error> errors;
  const auto add_error = [&](std::string_view name, std::string message, std::string hint) {
    errors.push_back(make_error_at(locate_span(find_output_span(query, name)),
                                   ErrorCode::ContractMismatch, std::move(message))
                         .with_hint(std::move(hint)));
  };
  for (const auto& [declared, actual] : diff.shared) {
    if (is_known_type(declared.type) && is_known_type(actual.type) &&
        dialect.get_contract_type_class(declared.type) !=
            dialect.get_contract_type_class(actual.type)) {
      add_error(actual.name,
                fmt::format("column '{}' is {} in the query and {} in the contract", actual.name,
                            actual.type, declared.type),
                fmt::format("cast it to {}, or change its data_type", declared.type));
    }
  }
  for (const Column& column : diff.added) {
    const auto match = find_closest_match(column.name, get_column_names(diff.removed));
    add_error(column.name, fmt::format("column '{}' is not in the contract", column.name),
              match ? fmt::format("did you mean '{}'?", *match)
                    : "declare it under the model's columns, or remove it from the query");
  }
  for (const Column& column : schema.is_open ? Columns() : diff.removed) {
    add_error(column.name,
              fmt::format("the contract has the column '{}', which the query lacks", column.name),
              "select it, or remove it from the model's columns");
  }
  return errors;
}

}  // namespace drumlin
