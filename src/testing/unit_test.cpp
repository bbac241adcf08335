#include <fmt/format.h>

#include <algorithm>

#include "adapter/translation.h"
#include "compiler/compile_node.h"
#include "sql/lexer.h"
#include "testing/fixtures.h"
#include "testing/row_diff.h"
#include "testing/test_runners.h"
#include "testing/test_support.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// One entry of `given`.
struct TestInput {
  const Node* node;
  Value fixture;
};

std::string format_input_reference(const Node& node) {
  return node.type == ResourceType::Source
             ? fmt::format("source('{}', '{}')", node.source_name, node.name)
             : fmt::format("ref('{}')", node.name);
}

/// Returns the name of the CTE that contains the fixture for `node`, as dbt names it.
std::string get_fixture_name(const Node& node) {
  return node.type == ResourceType::Source
             ? fmt::format("__dbt__cte__{}__{}", node.source_name, node.name)
             : get_ephemeral_cte_name(node);
}

/// The globals of an `input` expression: `this`, `ref` and `source` return a node's unique id, or
/// none.
class InputGlobals final : public Globals {
 public:
  InputGlobals(NodeRun& run, const Node& model) : run_(run), model_(model) {}

  Value lookup_name(std::string_view name) override {
    if (name == "this") {
      return model_.unique_id;
    }
    if (name == "ref") {
      return make_function([this](const Arguments& arguments) { return resolve_ref(arguments); });
    }
    if (name == "source") {
      return make_function(
          [this](const Arguments& arguments) { return resolve_source(arguments); });
    }
    return run_.context.lookup_name(name);
  }

 private:
  static Value get_unique_id(const Node* node) {
    return node ? Value(node->unique_id) : Value::make_none();
  }

  Value resolve_ref(const Arguments& arguments) const {
    const auto [first, second, version, v] =
        arguments.bind_parameters("ref", {"package", "name", "version", "v"}, 1);
    const RefCall call{.name = (second.has_value() ? second : first).to_str(),
                       .package = second.has_value() ? first.to_str() : "",
                       .version = version.has_value() ? version : v};
    return get_unique_id(run_.scope.manifest.find_ref(call, model_.package));
  }

  Value resolve_source(const Arguments& arguments) const {
    const auto [name, table] = arguments.bind_parameters("source", {"source_name", "table_name"});
    return get_unique_id(run_.scope.manifest.find_source(
        {.source = name.to_str(), .table = table.to_str()}, model_.package));
  }

  NodeRun& run_;
  const Node& model_;
};

/// Returns the node that `call` refers to when it is rendered with the project's own `ref` and
/// `source` macros, or null if it refers to none.
const Node* find_rendered_input(const RunScope& scope, Session& session, const Node& model,
                                const std::string& call) {
  const Node* found = nullptr;
  NodeContext context(scope, model, session);
  context.set_input_filter({.render_substitute = [&](const Node& parent) {
    found = found != nullptr ? found : &parent;
    return get_fixture_name(parent);
  }});
  context.render_text(fmt::format("{{{{ {} }}}}", call));
  return found;
}

std::vector<TestInput> read_inputs(NodeRun& run, const Node& model) {
  InputGlobals globals(run, model);
  std::vector<TestInput> inputs;
  const Value& given = run.node.extra.get_value("given");
  for (const Value& fixture : given.has_value() ? given.as_list() : List()) {
    const std::string text = fixture["input"].to_str();
    const auto source = std::make_shared<const Source>(run.node.original_file_path, text,
                                                       std::max(run.node.location.line, 1));
    const Node* node = nullptr;
    try {
      node = run.scope.manifest.find_node(evaluate_expression(source, globals).to_str());
    } catch (const Error&) {
      if (!run.scope.project.get_flag("support_custom_ref_kwargs")) {
        throw;
      }
      node = find_rendered_input(run.scope, run.session, model, text);
    }
    if (node == nullptr) {
      throw Error(run.node.location,
                  fmt::format("input {} names no enabled model, seed, snapshot or source", text))
          .with_kind(ErrorKind::Compilation);
    }
    std::erase_if(inputs, [&](const TestInput& earlier) { return earlier.node == node; });
    inputs.push_back({node, fixture});
  }
  return inputs;
}

List get_fixture_rows(const Value& fixture) {
  return fixture["rows"].has_value() ? fixture["rows"].as_list() : List();
}

bool is_sql_fixture(const Value& fixture) { return fixture["format"] == Value("sql"); }

std::string strip_sql_terminator(Session& session, const std::string& text) {
  return std::string(strip_terminator(text, get_source_lexical_rules(session)));
}

/// Returns the columns that an input's rows are cast to: those of its relation, or else of its
/// deferred relation.
Columns get_input_columns(NodeRun& run, const Node& node) {
  if (node.is_ephemeral()) {
    throw Error(run.node.location,
                fmt::format("{} is ephemeral, so its fixture has no column types",
                            format_input_reference(node)))
        .with_hint("set `format: sql` for this input");
  }
  Columns columns = run.session.get_columns(node.relation);
  const auto deferred = run.scope.deferred.find(node.unique_id);
  if (columns.empty() && deferred != run.scope.deferred.end()) {
    columns = run.session.get_columns(deferred->second);
  }
  if (columns.empty()) {
    throw Error(run.node.location,
                fmt::format("cannot get the columns of {}, because {} does not exist",
                            format_input_reference(node), node.relation.get_label()))
        .with_hint(
            "build it first (`run --empty` is sufficient), or set `format: sql` for this input");
  }
  return get_source_columns(run.session.get_dialect(), std::move(columns));
}

/// As in dbt, text is cast by the macro `safe_cast`, which may return null for an invalid value.
std::string render_fixture(Session& session, NodeContext& context, const List& rows,
                           const Columns& columns) {
  return render_fixture_query(
      get_source_dialect(session.get_dialect()), rows, columns,
      [&](const std::string& literal, const std::string& type) {
        return context.call_macro("safe_cast", {.positional = {literal, type}}).to_str();
      });
}

Cte build_fixture_cte(NodeRun& run, const TestInput& input) {
  const std::string name = get_fixture_name(*input.node);
  if (is_sql_fixture(input.fixture)) {
    return {name, strip_sql_terminator(run.session,
                                       run.context.render_text(input.fixture["rows"].to_str()))};
  }
  reject_macro_overrides(run.scope.project, run.node, {"get_fixture_sql"});
  const Columns columns = get_input_columns(run, *input.node);
  const List rows = get_fixture_rows(input.fixture);
  find_fixture_columns(rows, columns, fmt::format("'{}'", input.node->name));
  return {name, render_fixture(run.session, run.context, rows, columns)};
}

void apply_overrides(NodeContext& context, const MacroTable& macros, const Value& overrides) {
  const auto get_section = [&](std::string_view key) {
    return overrides[key].has_value() ? to_dict(overrides[key].make_deep_copy()) : Dict();
  };
  context.override_variables(get_section("vars"), get_section("env_vars"));
  context.set_incremental(false);
  for (const auto& [key, result] : get_section("macros")) {
    const Value macro = make_function([result](const Arguments&) { return result; });
    const std::string name = key.to_str();
    context.define_global(name, macro);
    // A built-in macro has two names, and overriding either overrides both.
    if (name.starts_with("dbt.")) {
      context.define_global(name.substr(4), macro);
    } else if (macros.find_in_package(builtin_package, name) != nullptr) {
      context.define_global("dbt." + name, macro);
    }
  }
}

/// Returns the query of `model`, with its parents replaced by the fixtures.
std::string compile_with_fixtures(NodeRun& run, const Node& model) {
  const std::vector<TestInput> inputs = read_inputs(run, model);
  const auto has_fixture = [&](const Node& node) {
    return std::ranges::contains(inputs, &node, &TestInput::node);
  };
  const auto make_missing_input_error = [&](std::string_view input) {
    return Error(run.node.location,
                 fmt::format("{} reads {}, which the unit test does not give", model.name, input))
        .with_kind(ErrorKind::Compilation)
        .with_hint(
            fmt::format("add `- input: {}` under given, with `rows: []` if none matter", input));
  };
  NodeContext context(run.scope, model, run.session);
  apply_overrides(context, run.scope.project.macros, run.node.extra.get_value("overrides"));
  context.set_input_filter({.render_substitute = [&](const Node& parent) {
    if (!has_fixture(parent)) {
      throw make_missing_input_error(format_input_reference(parent));
    }
    return get_fixture_name(parent);
  }});
  if (has_fixture(model)) {
    context.define_global("this", get_fixture_name(model));
  }
  const std::string sql = strip_sql_terminator(run.session, context.render_node());
  std::vector<Cte> ctes;
  ctes.reserve(inputs.size());
  for (const TestInput& input : inputs) {
    ctes.push_back(build_fixture_cte(run, input));
  }
  return prepend_ctes(sql, ctes, get_source_lexical_rules(run.session));
}

/// Selects `actual` and `expected` in one result, so that they have the same types. The last column
/// is 1 for an expected row.
std::string render_comparison_query(std::string_view actual, std::string_view expected,
                                    const Columns& columns) {
  return fmt::format(
      "select {0}, 0 as is_expected from (\n{1}\n) dbt_internal_unit_test_actual\nunion all\n"
      "select {0}, 1 from (\n{2}\n) dbt_internal_unit_test_expected",
      render_column_list(columns), actual, expected);
}

std::optional<std::string> compare_with_expected(NodeRun& run, const std::string& sql) {
  if (const std::string header = get_test_sql_header(run.scope.project, run.get_config());
      !header.empty()) {
    execute_source_sql(run.session, header);
  }
  const Value& expect = run.node.extra.get_value("expect");
  Columns columns = describe_source_query(run.session, sql);
  std::string expected_sql;
  if (is_sql_fixture(expect)) {
    expected_sql = strip_sql_terminator(run.session, expect["rows"].to_str());
  } else {
    reject_macro_overrides(run.scope.project, run.node, {"get_expected_sql"});
    const List rows = get_fixture_rows(expect);
    if (Columns named = find_fixture_columns(rows, columns, "expected output"); !named.empty()) {
      columns = std::move(named);
    }
    expected_sql = render_fixture(run.session, run.context, rows, columns);
  }
  const std::string statement = render_comparison_query(sql, expected_sql, columns);
  write_run_file(run.scope.project, run.node, statement);
  std::vector<List> expected;
  std::vector<List> actual;
  for (List& row : execute_source_sql(run.session, statement).rows) {
    const bool is_expected = row.back().is_truthy();
    row.pop_back();
    (is_expected ? expected : actual).push_back(std::move(row));
  }
  return diff_rows(get_column_names(columns), expected, actual);
}

}  // namespace

void run_unit_test(NodeRun& run) {
  reject_macro_overrides(run.scope.project, run.node, {"get_unit_test_sql"});
  if (run.scope.project.macros.find_materialization(run.node.package, "unit") != nullptr) {
    throw Error(run.node.location, "a project's own `unit` materialization is not supported");
  }
  const Node& model = *run.scope.manifest.find_node(run.node.depends_on_nodes.front());
  run.outcome.compiled_code = compile_with_fixtures(run, model);
  const std::optional<std::string> difference =
      compare_with_expected(run, *run.outcome.compiled_code);
  run.outcome.status = difference ? Status::Fail : Status::Pass;
  run.outcome.failures = difference ? 1 : 0;
  run.outcome.message = difference.value_or("");
}

}  // namespace drumlin
