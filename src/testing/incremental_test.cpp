#include "testing/incremental_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "adapter/translation.h"
#include "refresh/checksum_queries.h"
#include "testing/test_fast_path.h"

namespace drumlin {
namespace {

/// Above this many changed rows, they must be a small part of their table.
constexpr std::int64_t small_row_count = 10'000;

/// One mention of a table or view in a query.
struct Reference {
  const ast::TableReference* table = nullptr;
  const ResolvedRelation* relation = nullptr;
};

/// Returns them in source order.
std::vector<Reference> list_references(const ResolvedQuery& query) {
  std::vector<Reference> references;
  for (const ast::TableReference& table : query.parsed.tree.tables) {
    if (const std::optional<std::uint32_t> index = query.bound.get_table(table).external_index) {
      references.push_back({.table = &table, .relation = &query.relations[*index]});
    }
  }
  std::ranges::sort(references, {},
                    [](const Reference& reference) { return reference.table->span.begin; });
  return references;
}

/// Returns the text of `query` with the parenthesized query `rows` in place of `reference`.
std::string replace_reference(const ResolvedQuery& query, const Reference& reference,
                              const std::string& rows) {
  const ast::SyntaxTree& tree = query.parsed.tree;
  const ast::TableReference& table = *reference.table;
  const ast::Span root = query.parsed.root->span;
  return fmt::format("{}{}{}{}{}", tree.get_text({root.begin, table.source_span.begin}), rows,
                     table.alias ? "" : " as ",
                     table.alias ? "" : tree.get_text(table.name.back().span),
                     tree.get_text({table.source_span.end, root.end}));
}

/// Whether each row of `query` is computed from one row of its only table.
bool is_row_wise(const ResolvedQuery& query) {
  const ast::SyntaxTree& tree = query.parsed.tree;
  const auto combines_rows = [&](const ast::Query& part) {
    return (part.kind != ast::QueryKind::Parenthesized &&
            (part.kind != ast::QueryKind::Select || part.from == nullptr)) ||
           query.bound.get_select(part).is_aggregated || part.is_distinct ||
           !part.distinct_on.empty() || part.is_recursive || part.connect_by != nullptr ||
           part.limit != nullptr || part.offset != nullptr;
  };
  const auto reads_other_rows = [&](const ast::Expression& expression) {
    return expression.query != nullptr || query.bound.get_expression(expression).contains_window;
  };
  const auto is_plain = [](const ast::TableReference& table) {
    return table.kind == ast::TableKind::Named || table.kind == ast::TableKind::Subquery;
  };
  return list_references(query).size() == 1 && std::ranges::none_of(tree.queries, combines_rows) &&
         std::ranges::none_of(tree.expressions, reads_other_rows) &&
         std::ranges::all_of(tree.tables, is_plain);
}

/// Whether the test's `where` setting decides on each row alone. It is inserted as text, so it can
/// append any clause, as in `true qualify row_number() over (...) = 1`.
bool has_row_wise_filter(const ResolvedQuery& query, const GenericTest& test) {
  const ast::SyntaxTree& tree = query.parsed.tree;
  const auto is_aggregated = [&](const ast::Query& part) {
    return query.bound.get_select(part).is_aggregated;
  };
  const auto is_limited = [](const ast::Query& part) {
    return part.limit != nullptr || part.offset != nullptr;
  };
  const auto contains_window = [&](const ast::Expression& expression) {
    return query.bound.get_expression(expression).contains_window;
  };
  const bool groups_values = test.name == "unique" || test.name == "accepted_values";
  return std::ranges::count_if(tree.queries, is_aggregated) <= (groups_values ? 1 : 0) &&
         std::ranges::none_of(tree.queries, is_limited) &&
         std::ranges::none_of(tree.expressions, contains_window);
}

/// The rows that a table or view gained and lost. Each is a parenthesized query, or empty.
struct RelationChanges {
  std::string inserted;
  std::string removed;
};

bool has_changed(NodeRefresh& refresh, const ResolvedRelation& relation) {
  if (!relation.view) {
    return refresh.has_changed(*relation.stored);
  }
  return std::ranges::any_of(relation.view->relations, [&](const ResolvedRelation& input) {
    return has_changed(refresh, input);
  });
}

/// Returns nullopt if the changes are not known, or are many.
std::optional<RelationChanges> find_relation_changes(NodeRefresh& refresh,
                                                     const ResolvedRelation& relation) {
  if (!has_changed(refresh, relation)) {
    return RelationChanges();
  }
  if (!relation.view) {
    const InputChanges changes = refresh.find_changed_rows(*relation.stored);
    if (changes.kind != InputChanges::Kind::Rows ||
        changes.changed_row_count > std::max(small_row_count, changes.table_row_count / 4)) {
      return std::nullopt;
    }
    return RelationChanges{.inserted = changes.inserted_rows, .removed = changes.removed_rows};
  }
  if (!is_row_wise(*relation.view)) {
    return std::nullopt;
  }
  const Reference input = list_references(*relation.view).front();
  const auto apply_view = [&](const std::string& rows) {
    return rows.empty() ? ""
                        : fmt::format("(select * from ({}\n) as _drumlin_view({}))",
                                      replace_reference(*relation.view, input, rows),
                                      render_column_list(relation.stored->columns));
  };
  return find_relation_changes(refresh, *input.relation)
      .transform([&](const RelationChanges& changes) {
        return RelationChanges{.inserted = apply_view(changes.inserted),
                               .removed = apply_view(changes.removed)};
      });
}

/// Selects the rows of `subject` whose `column` equals `other_column` in any of `other_rows`.
std::string render_matching_rows(const Reference& subject, const std::string& column,
                                 const std::string& other_rows, const std::string& other_column) {
  return fmt::format(
      "(select * from {} where {} in (select _drumlin_changed.{} from {} as _drumlin_changed))",
      subject.relation->stored->relation.render_name(), column, other_column, other_rows);
}

/// Returns parenthesized queries for the rows of the tested relation, the first of `references`,
/// that include every row that can have begun to fail.
std::optional<std::vector<std::string>> find_affected_rows(NodeRefresh& refresh,
                                                           const GenericTest& test,
                                                           std::span<const Reference> references) {
  const std::optional<std::string> column = get_column_argument(test, "column_name");
  const std::optional<RelationChanges> changes =
      column ? find_relation_changes(refresh, *references.front().relation) : std::nullopt;
  if (!changes) {
    return std::nullopt;
  }
  std::vector<std::string> affected;
  if (!changes->inserted.empty()) {
    affected.push_back(test.name == "unique" ? render_matching_rows(references.front(), *column,
                                                                    changes->inserted, *column)
                                             : changes->inserted);
  }
  if (test.name != "relationships") {
    return affected;
  }
  const std::optional<std::string> field = get_column_argument(test, "field");
  const std::optional<RelationChanges> parent_changes =
      field ? find_relation_changes(refresh, *references.back().relation) : std::nullopt;
  if (!parent_changes) {
    return std::nullopt;
  }
  if (!parent_changes->removed.empty()) {
    affected.push_back(
        render_matching_rows(references.front(), *column, parent_changes->removed, *field));
  }
  return affected;
}

/// Whether the test has dbt's SQL, in which each relation is read directly or through a filter.
bool has_standard_shape(const NodeRun& run) {
  const std::optional<GenericTest>& test = run.node.generic_test;
  if (!test || !is_standard_test(run, run.node) || run.get_config().test.limit ||
      run.find_macro_override("get_where_subquery") != nullptr) {
    return false;
  }
  const std::string parent = test->arguments.get_value("to").to_str();
  return test->name == "not_null" || test->name == "accepted_values" || test->name == "unique" ||
         (test->name == "relationships" &&
          (parent.starts_with("ref(") || parent.starts_with("source(")));
}

}  // namespace

bool prove_test_incrementally(NodeRun& run, NodeRefresh& refresh, std::string_view sql) {
  if (!has_standard_shape(run) || !refresh.find_rebuild_reason().empty()) {
    return false;
  }
  const GenericTest& test = *run.node.generic_test;
  const std::shared_ptr<const ResolvedQuery> query =
      refresh.resolve_query(translate_query(run.session, sql));
  const std::vector<Reference> references =
      query ? list_references(*query) : std::vector<Reference>();
  if (references.size() != (test.name == "relationships" ? 2 : 1) ||
      !has_row_wise_filter(*query, test)) {
    return false;
  }
  const auto affected = find_affected_rows(refresh, test, references);
  const auto has_failure = [&](const std::string& rows) {
    return !run.session
                .execute_sql(fmt::format("select 1 from ({}\n) as _drumlin_failures limit 1",
                                         replace_reference(*query, references.front(), rows)))
                .rows.empty();
  };
  bool passes = false;
  try_optional_queries(run.session,
                       [&] { passes = affected && std::ranges::none_of(*affected, has_failure); });
  return passes;
}

}  // namespace drumlin
