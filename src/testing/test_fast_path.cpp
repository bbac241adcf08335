#include "testing/test_fast_path.h"

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include "sql/keywords.h"
#include "sql/lexer.h"
#include "testing/integer_sets.h"
#include "testing/test_support.h"
#include "testing/uniqueness_proof.h"

namespace drumlin {

/// A fact about a table, with the write counter that was read before establishing it.
template <class Result>
struct Proof {
  std::uint64_t write_count;
  Result result;
};

/// The work that the tests of one command share. A subject is a result of `get_test_subject`.
struct TestProofs {
  using Names = std::set<std::string>;
  using NamePair = std::pair<std::string, std::string>;

  OnceCell<StringMap<std::vector<std::string>>> test_ids_by_subject;
  OnceMap<std::string, Proof<Names>> passing_test_ids;      ///< By subject.
  OnceMap<std::string, std::set<NamePair>> tested_columns;  ///< By subject: column and test name.
  OnceMap<NamePair, Proof<bool>> key_proofs;                ///< By subject and column.
  /// By relation and column: the counter of untracked writes when the key was validated.
  OnceMap<NamePair, std::uint64_t> validated_keys;
};

namespace {

constexpr std::size_t max_bitmap_bytes = std::size_t{128} << 20;

TestProofs& get_test_proofs(const RunScope& scope) {
  return scope.run_context->test_proofs.get_or_compute([] { return TestProofs(); });
}

/// Returns the SQL for the test argument `name`, which refers to a relation.
std::string render_relation_argument(const Node& node, NodeContext& context,
                                     std::string_view name) {
  const std::string text = node.generic_test->arguments.get_value(name).to_str();
  const bool is_call = text.starts_with("ref(") || text.starts_with("source(");
  return context.render_text(is_call ? fmt::format("{{{{ {} }}}}", text) : text);
}

/// Selects the values of `column` with `tag` in their low bits. Selects no rows unless it has an
/// integer type.
std::string render_tagged_keys_query(std::string_view column, std::string_view from, KeyTag tag) {
  constexpr std::int64_t limit = (std::int64_t{1} << (63 - key_tag_bits)) - 1;
  return fmt::format(
      "select case when try_cast({0} as bigint) between -{2} and {2} "
      "then (try_cast({0} as bigint) + {2})::ubigint * {3} + {4} else {5} end from {1}\n"
      "where {0} is not null and typeof({0}) ~ 'U?(TINYINT|SMALLINT|INTEGER|BIGINT)|HUGEINT'",
      column, from, limit, 1 << key_tag_bits, std::to_underlying(tag),
      std::to_underlying(KeyTag::Unusable));
}

bool prove_relationships(NodeRun& run, const std::string& column, const std::string& field) {
  const std::string query = fmt::format(
      "{}\nunion all\n{}",
      render_tagged_keys_query(field, render_relation_argument(run.node, run.context, "to"),
                               KeyTag::Parent),
      render_tagged_keys_query(column, render_relation_argument(run.node, run.context, "model"),
                               KeyTag::Child));
  return prove_referential_integrity(
      [&](const IntegerConsumer& consume) { return run.session.scan_integers(query, consume); },
      max_bitmap_bytes);
}

/// Returns the tested column if `node` is a standard `unique` or `not_null` test with no `where`
/// filter.
std::optional<std::string> find_unfiltered_test_column(const NodeRun& run, const Node& node) {
  const std::optional<GenericTest>& test = node.generic_test;
  if (!test || (test->name != "unique" && test->name != "not_null") ||
      node.config.get_parsed().test.has_where_filter || node.depends_on_nodes.size() != 1 ||
      !is_standard_test(run, node)) {
    return std::nullopt;
  }
  return get_column_argument(*test, "column_name");
}

constexpr const char* tested_field = "tested_field";

std::string render_tested_rows(const Node& node, NodeContext& context, const std::string& column,
                               std::string_view filter) {
  return fmt::format("(select {} as {} from {}\n{}) dbt_internal_test", column, tested_field,
                     render_relation_argument(node, context, "model"), filter);
}

/// Returns a key that is equal for tests that read the same rows from the same package.
std::string get_test_subject(const Node& test) {
  return fmt::format("{} {} {}", test.package, test.depends_on_nodes.front(),
                     test.generic_test->arguments.get_value("model").to_str());
}

/// Returns the ids of the selected generic tests that have one parent, grouped by
/// `get_test_subject`.
StringMap<std::vector<std::string>> group_tests_by_subject(const RunScope& scope) {
  StringMap<std::vector<std::string>> groups;
  for (const std::string& id : scope.selected) {
    const Node* node = scope.manifest.find_node(id);
    if (node != nullptr && node->generic_test && node->depends_on_nodes.size() == 1) {
      groups[get_test_subject(*node)].push_back(id);
    }
  }
  return groups;
}

/// Returns those of `ids` that can share a query and pass. The result is empty if
/// only one test qualifies, or if the query fails: each test's own SQL then reports the error.
TestProofs::Names evaluate_tests_in_one_query(NodeRun& run, const std::vector<std::string>& ids) {
  std::vector<std::string> evaluated_ids;
  std::vector<std::string> conditions;
  for (const std::string& id : ids) {
    const Node& test = *run.scope.manifest.find_node(id);
    if (const auto column = find_unfiltered_test_column(run, test)) {
      evaluated_ids.push_back(id);
      conditions.push_back(fmt::format(
          "count({}) = count({}) as passes_{}", *column,
          test.generic_test->name == "unique" ? "distinct " + *column : "*", evaluated_ids.size()));
    }
  }
  TestProofs::Names passing_ids;
  if (evaluated_ids.size() > 1) {
    try {
      const QueryResult result = run.session.execute_sql(
          fmt::format("select {} from {}", join_strings(conditions, ", "),
                      render_relation_argument(run.node, run.context, "model")));
      for (std::size_t i = 0; i < evaluated_ids.size(); ++i) {
        if (result.rows.at(0)[i].is_truthy()) {
          passing_ids.insert(evaluated_ids[i]);
        }
      }
    } catch (const Error&) {
      return {};
    }
  }
  return passing_ids;
}

/// Returns the ids of the selected tests with the same subject as this test, including itself.
std::vector<std::string> find_sibling_tests(const RunScope& scope, const Node& node) {
  const auto& groups = get_test_proofs(scope).test_ids_by_subject.get_or_compute(
      [&] { return group_tests_by_subject(scope); });
  const auto found = groups.find(get_test_subject(node));
  return found != groups.end() ? found->second : std::vector<std::string>();
}

/// The current value of the counter of writes that can change the rows which the test reads.
std::uint64_t read_write_counter(const RunScope& scope, Session& session, const Node& node) {
  const Node& parent = *scope.manifest.find_node(node.depends_on_nodes.front());
  const std::string_view kind = parent.get_materialization();
  // A view or a source may expose a table that another node writes.
  const bool is_native_table =
      (kind == "table" || kind == "incremental" || kind == "snapshot" || kind == "seed") &&
      scope.project.macros.find_materialization(parent.package, kind) == nullptr;
  const WriteCounters& counters = session.get_warehouse().get_write_counters();
  return is_native_table ? counters.untracked : counters.all;
}

/// Returns the result of `prove`, which is called once for all tests that share `cell`. Returns
/// null if the tested rows may have changed since then.
template <class Result>
const Result* find_shared_proof(const RunScope& scope, Session& session, const Node& node,
                                OnceCell<Proof<Result>>& cell, const auto& prove) {
  const std::uint64_t write_count = read_write_counter(scope, session, node);
  const Proof<Result>& proof = cell.get_or_compute(
      [&] { return Proof<Result>{.write_count = write_count, .result = prove()}; });
  return proof.write_count >= write_count ? &proof.result : nullptr;
}

bool prove_by_shared_query(NodeRun& run) {
  const TestProofs::Names* passing_ids = find_shared_proof(
      run.scope, run.session, run.node,
      get_test_proofs(run.scope).passing_test_ids[get_test_subject(run.node)],
      [&] { return evaluate_tests_in_one_query(run, find_sibling_tests(run.scope, run.node)); });
  return passing_ids != nullptr && passing_ids->contains(run.node.unique_id);
}

/// Returns the column and the name of each sibling test that reads all of a column.
std::set<TestProofs::NamePair> find_tested_columns(NodeRun& run) {
  std::set<TestProofs::NamePair> tested_columns;
  for (const std::string& id : find_sibling_tests(run.scope, run.node)) {
    const Node& test = *run.scope.manifest.find_node(id);
    if (const std::optional<std::string> column = find_unfiltered_test_column(run, test)) {
      tested_columns.emplace(*column, test.generic_test->name);
    }
  }
  return tested_columns;
}

/// Whether both `unique` and `not_null` are selected for `column`, without a filter.
bool is_tested_as_key(NodeRun& run, const std::string& column) {
  const auto& tested_columns =
      get_test_proofs(run.scope).tested_columns[get_test_subject(run.node)].get_or_compute(
          [&] { return find_tested_columns(run); });
  return tested_columns.contains({column, "unique"}) &&
         tested_columns.contains({column, "not_null"});
}

/// Proves both `unique` and `not_null` in one scan. The scan includes nulls, so two nulls count as
/// a duplicate.
bool prove_column_is_key(NodeRun& run, const std::string& column) {
  const auto prove = [&] {
    return prove_key_unique(run.session, render_tested_rows(run.node, run.context, column, ""),
                            std::array{std::string(tested_field)})
        .is_non_null;
  };
  const bool* is_key = find_shared_proof(
      run.scope, run.session, run.node,
      get_test_proofs(run.scope).key_proofs[{get_test_subject(run.node), column}], prove);
  return is_key != nullptr && *is_key;
}

OnceCell<std::uint64_t>& get_validated_key(const RunScope& scope, const Dialect& dialect,
                                           const std::string& relation,
                                           const std::string& column_name) {
  return get_test_proofs(scope).validated_keys[{
      relation,
      dialect.get_capabilities().case_sensitive_names ? column_name : to_lower(column_name)}];
}

/// True if `identifier`, as the test's SQL resolves it, is a key that `record_unique_key` recorded
/// and no hook or macro has written since.
bool is_recorded_unique_key(NodeRun& run, const std::string& identifier) {
  const Dialect& dialect = run.session.get_dialect();
  const std::string_view source_text = trim_whitespace(identifier);
  if (is_reserved_word(source_text)) {
    return false;
  }
  const std::string name = *as_identifier(source_text);
  const std::uint64_t* write_count =
      get_validated_key(run.scope, dialect,
                        render_relation_argument(run.node, run.context, "model"),
                        source_text.starts_with('"') ? name : dialect.fold_identifier(name))
          .find_value();
  return write_count != nullptr &&
         *write_count == run.session.get_warehouse().get_write_counters().untracked;
}

bool prove_by_scan(NodeRun& run, const GenericTest& test, const std::string& column) {
  if (test.name == "relationships") {
    const auto field = get_column_argument(test, "field");
    return field && prove_relationships(run, column, *field);
  }
  if (find_unfiltered_test_column(run, run.node) && is_tested_as_key(run, column) &&
      prove_column_is_key(run, column)) {
    return true;
  }
  return test.name == "unique" &&
         prove_key_unique(run.session,
                          render_tested_rows(run.node, run.context, column,
                                             fmt::format("where {} is not null", column)),
                          std::array{std::string(tested_field)})
             .is_distinct;
}

}  // namespace

bool is_standard_test(const NodeRun& run, const Node& node) {
  const TestConfig& config = node.config.get_parsed().test;
  const GenericTest& test = *node.generic_test;
  return (test.package.empty() || test.package == builtin_package) &&
         config.fail_calc == "count(*)" && config.warn_if == "!= 0" && config.error_if == "!= 0" &&
         run.find_macro_override("test_" + test.name) == nullptr &&
         run.find_macro_override("get_test_sql") == nullptr &&
         run.find_macro_override("get_limit_subquery_sql") == nullptr &&
         run.context.get_ephemeral_parents().empty();
}

std::optional<std::string> get_column_argument(const GenericTest& test, std::string_view name) {
  const Value& argument = test.arguments.get_value(name);
  if (!argument.is_string() || has_template_syntax(argument.as_string()) ||
      !as_identifier(argument.as_string())) {
    return std::nullopt;
  }
  return argument.as_string();
}

void record_unique_key(const RunScope& scope, Session& session, const Node& node,
                       const KeyPart& key, const Columns& columns) {
  const Dialect& dialect = session.get_dialect();
  const Column* column =
      find_column(columns, as_identifier(key.source_text).value_or(key.source_text));
  if (column == nullptr || dialect.get_capabilities().queries_can_write) {
    return;
  }
  // Other sessions cannot write the new table before this one commits it.
  Warehouse& warehouse = session.get_warehouse();
  get_validated_key(scope, dialect, node.relation.render_name(), column->name).get_or_compute([&] {
    return warehouse.get_write_counters().untracked.load();
  });
}

bool prove_test_passes(NodeRun& run) {
  const Capabilities capabilities = run.session.get_dialect().get_capabilities();
  if (const std::optional<std::string> column = find_unfiltered_test_column(run, run.node)) {
    if (is_recorded_unique_key(run, *column)) {
      return true;
    }
    if (capabilities.shares_test_queries) {
      return prove_by_shared_query(run);
    }
  }
  const std::optional<GenericTest>& test = run.node.generic_test;
  if (!test || run.session.get_connection().get_key_scanner() == nullptr ||
      !is_standard_test(run, run.node) ||
      (test->name != "unique" && test->name != "not_null" && test->name != "relationships")) {
    return false;
  }
  try {
    const auto column = get_column_argument(*test, "column_name");
    return column && prove_by_scan(run, *test, *column);
  } catch (const Error&) {
    if (!recover_from_query_error(run.session)) {
      throw;
    }
    return false;  // The test's own SQL reports the error, with a location in the user's file.
  }
}

}  // namespace drumlin
