#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "adapter/translation.h"
#include "common/log.h"
#include "compiler/compile_node.h"
#include "compiler/compiled_query.h"
#include "context/template_values.h"
#include "sql/lexer.h"
#include "state/snapshots.h"
#include "testing/incremental_test.h"
#include "testing/test_fast_path.h"
#include "testing/test_runners.h"
#include "testing/test_support.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// The single row that a test's query returns.
struct TestResult {
  std::int64_t failures = 0;
  bool should_warn = false;
  bool should_error = false;
};

const Value& get_cell(const QueryResult& result, std::string_view name) {
  const Column* column = find_column(result.columns, name);
  if (column == nullptr || result.rows.size() != 1) {
    throw Error(fmt::format("the test's query gave {} and {}",
                            format_count(std::ssize(result.rows), "row"),
                            format_count(std::ssize(result.columns), "column")))
        .with_hint("it must give one row of failures, should_warn and should_error");
  }
  return result.rows.front()[column - result.columns.data()];
}

/// A warehouse without a boolean type returns booleans as text or numbers.
bool parse_boolean_cell(const Value& cell) {
  if (!cell.is_string()) {
    return cell.is_truthy();
  }
  static constexpr std::array true_values = {"true", "t", "yes", "y", "on", "1"};
  static constexpr std::array false_values = {"false", "f", "no", "n", "off", "0"};
  const std::string text = to_lower(cell.as_string());
  if (!std::ranges::contains(true_values, text) && !std::ranges::contains(false_values, text)) {
    throw Error(fmt::format("get_test_sql gave {} where true or false is needed", cell.to_repr()));
  }
  return std::ranges::contains(true_values, text);
}

std::int64_t parse_failure_count(const Value& cell) {
  if (cell.is_int()) {
    return cell.as_int();
  }
  const double count = is_number(cell) ? cell.as_float() : NAN;
  if (count != std::trunc(count) || std::abs(count) >= 0x1p63) {
    throw Error(fmt::format("fail_calc gave {}, which is not a whole number", cell.to_repr()))
        .with_hint("a sum over no rows is null: write coalesce(sum(...), 0)");
  }
  return static_cast<std::int64_t>(count);
}

TestResult parse_test_result(const QueryResult& result) {
  return {.failures = parse_failure_count(get_cell(result, "failures")),
          .should_warn = parse_boolean_cell(get_cell(result, "should_warn")),
          .should_error = parse_boolean_cell(get_cell(result, "should_error"))};
}

void report_test_result(NodeRun& run, const TestResult& test_result) {
  const TestConfig& config = run.get_config().test;
  const auto set_outcome = [&](Status status, std::string_view threshold) {
    run.outcome.status = status;
    run.outcome.failures = test_result.failures;
    run.outcome.message =
        fmt::format("Got {} result{}, configured to {} if {}", test_result.failures,
                    test_result.failures == 1 ? "" : "s", get_status_name(status), threshold);
  };
  if (test_result.should_error && config.has_error_severity) {
    set_outcome(Status::Fail, config.error_if);
  } else if (test_result.should_warn) {
    const bool is_warning_an_error = get_warning_action("LogTestResult") == WarningAction::Fail;
    set_outcome(is_warning_an_error ? Status::Fail : Status::Warn, config.warn_if);
  } else {
    run.outcome.status = Status::Pass;
    run.outcome.failures = 0;
    run.outcome.message.clear();
  }
}

std::string render_limited_query(NodeRun& run, std::string_view sql) {
  if (run.find_macro_override("get_limit_subquery_sql") != nullptr) {
    const Value& limit = run.node.config.get_value("limit");
    return run.context
        .call_macro("get_limit_subquery_sql",
                    {.positional = {sql, limit.has_value() ? limit : Value::make_none()}})
        .to_str();
  }
  const std::string_view query = strip_terminator(sql, get_source_lexical_rules(run.session));
  const std::optional<std::string>& limit = run.get_config().test.limit;
  return limit ? fmt::format("{}\nlimit {}", query, *limit) : std::string(query);
}

RelationKind get_failures_relation_kind(const Node& test) {
  const std::string kind = test.config.get_parsed().test.store_failures_as.value_or("table");
  if (kind != "table" && kind != "view") {
    throw Error(test.location, fmt::format("'{}' is not a valid value for store_failures_as", kind))
        .with_kind(ErrorKind::Compilation)
        .with_hint("Accepted values are: ['ephemeral', 'table', 'view']");
  }
  return kind == "view" ? RelationKind::View : RelationKind::Table;
}

/// Replaces the test's relation with the rows of `query`, which is executable SQL, and returns a
/// query that reads them.
std::string store_failures(NodeRun& run, const std::string& query) {
  const Relation relation = run.node.relation.with_kind(get_failures_relation_kind(run.node));
  const Step create =
      relation.kind == RelationKind::View
          ? Step(CreateView{.view = relation, .query = query})
          : Step(CreateTable{
                .table = relation, .query = query, .settings = Dict{{"materialized", "test"}}});
  const std::optional<Relation> existing =
      find_non_snapshot_relation(run.scope, run.session, run.node);
  Transaction transaction(run.session);
  const std::string create_sql = run.session.get_dialect().render_step(create);
  const auto create_relation = [&] {
    try {
      run.session.execute_sql(create_sql);
    } catch (Error& error) {
      locate_in_compiled_sql(run, create_sql, error);
      throw;
    }
  };
  if (existing) {
    run.session.preserve_dependents(*existing, [&] {
      run.session.apply_step(DropRelation{*existing});
      create_relation();
    });
  } else {
    create_relation();
  }
  transaction.commit_transaction();
  return "select * from " + relation.render_name();
}

std::string render_test_result_query(NodeRun& run, const std::string& failing_rows) {
  const TestConfig& config = run.get_config().test;
  if (run.find_macro_override("get_test_sql") != nullptr) {
    const Arguments arguments{{failing_rows, config.fail_calc, config.warn_if, config.error_if},
                              {{"limit", Value::make_none()}}};
    return run.context.call_macro("get_test_sql", arguments).to_str();
  }
  return fmt::format(
      "select {0} as failures, {0} {1} as should_warn, {0} {2} as should_error\n"
      "from (\n{3}\n) dbt_internal_test",
      config.fail_calc, config.warn_if, config.error_if, failing_rows);
}

/// Executes the test's `sql_header`, if it applies.
void execute_test_header(NodeRun& run) {
  const std::string header = get_test_sql_header(run.scope.project, run.get_config());
  if (!split_statements(header, get_source_lexical_rules(run.session)).empty()) {
    execute_source_sql(run.session, header, 0);
  }
}

/// Stores the failing rows if so configured, and returns the source SQL that evaluates the test.
std::string prepare_test_statement(NodeRun& run, std::string_view sql) {
  std::string failing_rows = render_limited_query(run, sql);
  if (should_store_failures(run.node, run.get_invocation())) {
    execute_test_header(run);
    failing_rows = store_failures(run, translate_query(run.session, failing_rows));
  }
  std::string statement = get_test_sql_header(run.scope.project, run.get_config()) +
                          render_test_result_query(run, failing_rows);
  write_run_file(run.scope.project, run.node, statement);
  return statement;
}

/// Evaluates `statement`, a test that writes nothing, unless its result is known. `sql` selects its
/// failing rows.
TestResult evaluate_tracked_test(NodeRun& run, const std::string& statement, std::string_view sql) {
  NodeRefresh refresh(run, translate_query(run.session, statement));
  if (refresh.try_reuse()) {
    return {};
  }
  TestResult result;
  if (prove_test_incrementally(run, refresh, sql)) {
    run.outcome.refresh = RefreshKind::Incremental;
  } else if (!prove_test_passes(run)) {
    result = parse_test_result(execute_with_error_location(run, statement));
  }
  if (!result.should_warn && !result.should_error) {
    refresh.record_pass();
  }
  refresh.save_state();
  return result;
}

TestResult evaluate_test(NodeRun& run, std::string_view sql) {
  const std::string statement = prepare_test_statement(run, sql);
  const bool is_read_only = !should_store_failures(run.node, run.get_invocation()) &&
                            get_test_sql_header(run.scope.project, run.get_config()).empty();
  // An audit reads rows that may never be published.
  if (is_read_only && !run.session.is_in_transaction() &&
      !run.session.get_transaction().has_commit_guard()) {
    return evaluate_tracked_test(run, statement, sql);
  }
  if (is_read_only && can_use_test_fast_path(run.session) && prove_test_passes(run)) {
    return {};
  }
  return parse_test_result(execute_with_error_location(run, statement));
}

TestResult evaluate_test_with_macro(NodeRun& run, const MacroEntry& materialization) {
  run.context.set_builtin_materialization_handler([&run](std::string_view) {
    const std::string statement =
        prepare_test_statement(run, run.context.lookup_name("sql").to_str());
    const Value table = make_table_value(execute_with_error_location(run, statement));
    call_value(run.context.lookup_name("store_result"),
               {.positional = {"main", Dict{{"_message", "OK"}}, table}});
  });
  run.context.call_macro(materialization, {});
  return parse_test_result(convert_stored_result(run.context.get_stored_result("main")));
}

}  // namespace

bool should_store_failures(const Node& test, const Invocation& invocation) {
  if (test.type != ResourceType::Test) {
    return false;
  }
  const TestConfig& config = test.config.get_parsed().test;
  return config.store_failures_as ? *config.store_failures_as != "ephemeral"
                                  : config.store_failures.value_or(invocation.store_failures);
}

std::string compile_failing_rows_query(NodeRun& run, std::string_view variant) {
  return translate_query(run.session, render_limited_query(run, compile_source(run, variant)));
}

void store_failing_rows(NodeRun& run, const std::string& query) {
  execute_test_header(run);
  store_failures(run, query);
}

void run_data_test(NodeRun& run) {
  run.outcome.refresh = RefreshKind::Full;
  const CompiledQuery compiled(run);
  if (get_test_sql_header(run.scope.project, run.get_config()).empty()) {
    compiled.translate_query();  // Reports untranslatable SQL at the user's line.
  }
  const MacroEntry* materialization = run.scope.project.macros.find_materialization(
      run.node.package, run.node.get_materialization());
  report_test_result(run, materialization != nullptr
                              ? evaluate_test_with_macro(run, *materialization)
                              : evaluate_test(run, compiled.get_source()));
}

}  // namespace drumlin
