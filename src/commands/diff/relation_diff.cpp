#include "commands/diff/relation_diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "commands/verify/diff_report.h"
#include "commands/verify/lineage_cache.h"
#include "compiler/translated_settings.h"
#include "planner/snapshot_config.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// Returns the columns that `test` asserts to be unique in all rows of `node`, if any.
std::vector<std::string> get_unique_columns(const Node& test, const Node& node) {
  if (!test.generic_test || test.generic_test->attached_node != node.unique_id ||
      test.config.get_flag("where")) {
    return {};
  }
  const GenericTest& generic = *test.generic_test;
  return generic.name == "unique" ? generic.arguments.get_value("column_name").as_strings()
         : generic.name == "unique_combination_of_columns"
             ? generic.arguments.get_value("combination_of_columns").as_strings()
             : std::vector<std::string>();
}

/// Returns the keys that may identify the node's rows, the preferred one first.
std::vector<Key> list_candidate_keys(const NodeRun& run) {
  const ModelConfig& config = run.get_config();
  std::vector<Key> keys = {parse_key(config.unique_key)};
  if (run.node.type == ResourceType::Snapshot) {
    keys.front().push_back({.source_text = config.snapshot.meta_column_names.valid_from});
  }
  // The inferred primary key also has the columns that are tested not null, so it ranks the tests.
  const std::vector<std::string> primary_key = run.node.extra.get_value("primary_key").as_strings();
  std::vector<Key> nullable_keys;
  for (const Node& test : run.scope.manifest.get_nodes()) {
    if (const std::vector<std::string> columns = get_unique_columns(test, run.node);
        !columns.empty()) {
      (std::ranges::contains(primary_key, columns.front()) ? keys : nullable_keys)
          .push_back(parse_key(columns));
    }
  }
  keys.append_range(nullable_keys);
  return keys;
}

/// Whether `key` uses only columns that are in `shared`. `all_columns` are those of either side.
bool is_shared_key(const Key& key, const Columns& shared, const Columns& all_columns) {
  return !key.empty() && std::ranges::all_of(key, [&](const KeyPart& part) {
    if (const std::optional<std::string> name = as_identifier(part.source_text)) {
      return find_column(shared, *name) != nullptr;
    }
    return std::ranges::all_of(find_key_columns({part}, all_columns), [&](const Column& column) {
      return find_column(shared, column.name) != nullptr;
    });
  });
}

class RelationComparer {
 public:
  RelationComparer(NodeRun& run, RelationDiff& result)
      : run_(run),
        session_(run.session),
        result_(result),
        target_columns_(session_.get_columns(run.node.relation)),
        state_columns_(session_.get_columns(result.state_relation.value())),
        column_diff_(diff_columns(state_columns_, target_columns_)) {}

  /// In `verify`'s terms this target's relation is the stored table, and the state's is the
  /// rebuild.
  void compare_relations(LineageCache& lineage_cache) {
    compare_columns();
    const ColumnRoles roles = assign_roles(lineage_cache);
    result_.notes = describe_excluded_columns(roles);
    const TableDiff table_diff = compare_with_rebuild(
        run_, roles, target_columns_,
        {.relation = *result_.state_relation, .row_count = result_.state_row_count.value()},
        state_columns_, {}, /*should_repair=*/false);
    read_row_differences(table_diff);
    result_.status = table_diff.get_total_count() > 0 || !result_.columns.empty()
                         ? DiffStatus::Different
                         : DiffStatus::Identical;
  }

 private:
  void compare_columns() {
    for (const Column& column : column_diff_.added) {
      result_.columns.push_back({.name = column.name, .target_type = column.type.name});
    }
    for (const Column& column : column_diff_.removed) {
      result_.columns.push_back({.name = column.name, .state_type = column.type.name});
    }
    for (const auto& [state, target] : column_diff_.shared) {
      if (has_type_change({state, target})) {
        result_.columns.push_back(
            {.name = target.name, .state_type = state.type.name, .target_type = target.type.name});
      }
    }
  }

  Key choose_key(const Columns& shared) const {
    Columns all_columns = target_columns_;
    all_columns.append_range(column_diff_.removed);
    for (Key& key : list_candidate_keys(run_)) {
      if (is_shared_key(key, shared, all_columns)) {
        return translate_key(session_, "unique_key", std::move(key), shared);
      }
    }
    return {};
  }

  /// Excludes the columns whose values two builds of the same query would not share.
  ColumnRoles assign_roles(LineageCache& lineage_cache) const {
    Columns shared;
    for (const ColumnPair& pair : column_diff_.shared) {
      shared.push_back(pair.batch);
    }
    const std::vector<Volatility> all_volatilities =
        run_.node.type == ResourceType::Model && run_.node.language == "sql"
            ? get_column_volatilities(target_columns_,
                                      lineage_cache.get_lineage(run_.scope, session_, run_.node))
            : std::vector<Volatility>(target_columns_.size());
    std::vector<Volatility> volatilities;
    volatilities.reserve(shared.size());
    for (const Column& column : shared) {
      volatilities.push_back(all_volatilities.at(static_cast<std::size_t>(
          find_column(target_columns_, column.name) - target_columns_.data())));
    }
    const IncrementalSettings settings{
        .keys = {.key = choose_key(shared), .duplicate_policy = DuplicateKeyPolicy::Allow}};
    return assign_column_roles(ModelConfig(), settings, shared, shared, volatilities);
  }

  RowDifferences read_unpaired_rows(const TableDiff& table_diff, bool is_missing) const {
    RowDifferences rows{.count = is_missing ? table_diff.missing_count : table_diff.extra_count};
    for (UnpairedSample& sample : read_unpaired_samples(session_, table_diff, is_missing)) {
      if (rows.examples.empty() || rows.examples.back().key != sample.key) {
        rows.examples.push_back({.key = std::move(sample.key)});
      }
    }
    return rows;
  }

  void read_row_differences(const TableDiff& table_diff) {
    result_.has_key = table_diff.comparison.has_key;
    result_.key = get_key_labels(table_diff.comparison);
    result_.added = read_unpaired_rows(table_diff, /*is_missing=*/false);
    result_.removed = read_unpaired_rows(table_diff, /*is_missing=*/true);
    result_.changed.count = table_diff.differing_count;
    result_.changed_columns = list_differing_columns(table_diff);
    for (PairedSample& sample : read_paired_samples(session_, table_diff)) {
      RowExample& example = result_.changed.examples.emplace_back(std::move(sample.key));
      for (DifferingValue& value : sample.values) {
        example.changes.push_back({.column = std::move(value.column),
                                   .state_value = std::move(value.rebuilt),
                                   .target_value = std::move(value.stored)});
      }
    }
  }

  NodeRun& run_;
  Session& session_;
  RelationDiff& result_;
  Columns target_columns_;
  Columns state_columns_;
  ColumnDiff column_diff_;  ///< From the state to this target.
};

bool is_same_relation(const Dialect& dialect, const Relation& left, const Relation& right) {
  return dialect.get_capabilities().case_sensitive_names
             ? left.render_name() == right.render_name()
             : equals_ignoring_case(left.render_name(), right.render_name());
}

}  // namespace

RelationDiff compare_with_state(NodeRun& run, const std::optional<Relation>& state_relation,
                                LineageCache& lineage_cache) {
  Session& session = run.session;
  const Relation& relation = run.node.relation;
  RelationDiff result{.node = &run.node, .state_relation = state_relation};
  if (state_relation && is_same_relation(session.get_dialect(), *state_relation, relation)) {
    result.notes.emplace_back("this target and the saved state use the same relation");
    return result;
  }
  const bool is_in_target = session.find_relation(relation).has_value();
  const bool is_in_state = state_relation && session.find_relation(*state_relation);
  if (!is_in_target && (!is_in_state || run.scope.find_defer_relation)) {
    result.notes.emplace_back(is_in_state ? "it is deferred to the saved state"
                                          : "it is not built in this target or in the saved state");
    return result;
  }
  if (is_in_target) {
    result.target_row_count = session.count_rows(relation);
  }
  if (is_in_state) {
    result.state_row_count = session.count_rows(*state_relation);
  }
  if (is_in_target && is_in_state) {
    RelationComparer(run, result).compare_relations(lineage_cache);
  } else if (is_in_state) {
    result.status = DiffStatus::Missing;
    result.removed.count = *result.state_row_count;
    result.notes.push_back(relation.get_label() + " does not exist");
  } else {
    result.status = DiffStatus::Added;
    result.added.count = *result.target_row_count;
    result.notes.push_back(state_relation ? state_relation->render_name() + " does not exist"
                                          : "the saved state does not have this node");
  }
  return result;
}

}  // namespace drumlin
