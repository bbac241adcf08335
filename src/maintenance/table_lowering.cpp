#include <algorithm>

#include "maintenance/query_lowering.h"

namespace drumlin::maintenance {
namespace {

/// Bounds the recursion through views and CTEs, each of which the parser bounds separately.
constexpr std::size_t max_definition_depth = 200;

bool is_recursive(const ResolvedQuery& query) {
  return std::ranges::any_of(query.bound.tables, &BoundTable::is_recursive_reference);
}

bool is_equality(const ast::Expression& condition) {
  return condition.kind == ast::ExpressionKind::Infix &&
         (condition.text == "=" || condition.text == "==");
}

bool is_null_safe_equality(const ast::Expression& condition) {
  return condition.kind == ast::ExpressionKind::Infix && condition.text == "is not distinct from";
}

bool has_correlated_name(const ast::Expression& expression, const BoundQuery& bound) {
  return bound.get_resolution(expression).is_correlated ||
         std::ranges::any_of(expression.operands, [&](const ast::Expression* operand) {
           return has_correlated_name(*operand, bound);
         });
}

std::string describe_subquery(const ast::Expression& subquery) {
  switch (subquery.kind) {
    case ast::ExpressionKind::In:
      return subquery.is_negated ? "a `not in` subquery" : "an `in` subquery";
    case ast::ExpressionKind::Exists:
      return "an `exists` subquery";
    default:
      return "a scalar subquery";
  }
}

/// Whether `term` is null in a row that an outer join extends with nulls.
bool is_null_when_extended(const TermTable& terms, TermId term) {
  return terms[term].is_variable() ||
         (terms[term].text == std::vector<std::string>{"coalesce(", ", ", ")"} &&
          std::ranges::all_of(terms[term].operands, [&](TermId operand) {
            return is_null_when_extended(terms, operand);
          }));
}

}  // namespace

Operator* QueryLowering::lower_table(const ast::TableReference& table) {
  if (table.kind == ast::TableKind::Join) {
    return lower_join(table);
  }
  const std::vector<BoundColumn>& columns = bound_.get_table(table).columns;
  Lowered lowered;
  switch (table.kind) {
    case ast::TableKind::Named:
      lowered = lower_named_table(table);
      break;
    case ast::TableKind::Subquery:
      lowered = lower_query(*table.query);
      break;
    case ast::TableKind::Function:
      lowered = add_opaque_operator({.kind = OperatorKind::Generator}, columns);
      break;
    case ast::TableKind::Pivot:
    case ast::TableKind::Unpivot:
      if (std::ranges::any_of(table.pivot->columns, [](const ast::PivotColumn& column) {
            return column.values.empty();
          })) {
        throw UnsupportedConstruct{"a pivot whose columns depend on the data"};
      }
      lowered = add_opaque_operator(
          {.inputs = {lower_table(*table.left)},
           .construct = table.kind == ast::TableKind::Pivot ? "pivot" : "unpivot"},
          columns);
      break;
    default:
      throw UnsupportedConstruct{"a file"};
  }
  builder_.set_columns(table, std::move(lowered.columns));
  return add_subqueries(lowered.root, find_nested_nodes(&table).subqueries, nullptr);
}

Operator& QueryLowering::add_scan(const std::shared_ptr<const StoredRelation>& table) {
  Operator scan{.kind = OperatorKind::Scan, .table = table};
  for (const Column& column : table->columns) {
    scan.columns.push_back(
        plan_.terms.add_variable({.type = column.type,
                                  .is_collated = table->collated_columns.contains(column.name),
                                  .column_name = column.name}));
  }
  return add_operator(std::move(scan));
}

void QueryLowering::add_view_scans(const ResolvedQuery& view, std::vector<Operator*>& scans) {
  for (const ResolvedRelation& relation : view.relations) {
    if (relation.view != nullptr) {
      add_view_scans(*relation.view, scans);
    } else {
      scans.push_back(&add_scan(relation.stored));
    }
  }
}

QueryLowering::Lowered QueryLowering::lower_named_table(const ast::TableReference& table) {
  const BoundTable& binding = bound_.get_table(table);
  if (binding.is_recursive_reference) {
    throw UnsupportedConstruct{"a recursive CTE"};
  }
  if (binding.cte != nullptr) {
    if (bound_.get_select(*binding.query).is_correlated) {
      throw UnsupportedConstruct{"a correlated CTE"};
    }
    return lower_definition(table, source_, nullptr);
  }
  const ResolvedRelation& relation = source_.relations[binding.external_index.value()];
  if (relation.view != nullptr && !is_recursive(*relation.view)) {
    return lower_definition(table, *relation.view, relation.stored.get());
  }
  text_.tables.push_back({.reference = &table, .stored = relation.stored.get()});
  if (relation.view != nullptr) {
    Operator barrier{.construct = "a recursive CTE"};
    add_view_scans(*relation.view, barrier.inputs);
    return add_opaque_operator(std::move(barrier), binding.columns);
  }
  Operator& scan = add_scan(relation.stored);
  text_.tables.back().scan = &scan;
  return {.root = &scan, .columns = scan.columns};
}

QueryLowering::Lowered QueryLowering::lower_definition(const ast::TableReference& table,
                                                       const ResolvedQuery& source,
                                                       const StoredRelation* view) {
  if (depth_ == max_definition_depth) {
    throw UnsupportedConstruct{"too many nested views and CTEs"};
  }
  const BoundTable& binding = bound_.get_table(table);
  QueryLowering definition(plan_, source, has_collations_, depth_ + 1);
  text_.tables.push_back({.reference = &table, .definition = &definition.text_, .stored = view});
  Lowered lowered =
      definition.lower_text(view != nullptr ? *source.parsed.root : *binding.query, binding.cte);
  if (lowered.columns.size() != binding.columns.size()) {
    throw UnsupportedConstruct{"a view whose columns differ from those of its query"};
  }
  if (view == nullptr) {
    return lowered;
  }
  // The catalog knows the types of a view's columns even where the binder does not.
  Operator project{.kind = OperatorKind::Project, .inputs = {lowered.root}};
  for (std::size_t index = 0; index < binding.columns.size(); ++index) {
    project.columns.push_back(
        plan_.terms.add_variable({.type = *binding.columns[index].type,
                                  .is_collated = plan_.terms[lowered.columns[index]].is_collated}));
  }
  project.definitions = std::move(lowered.columns);
  Operator& root = add_operator(std::move(project));
  return {.root = &root, .columns = root.columns};
}

Operator* QueryLowering::lower_join(const ast::TableReference& table) {
  using ast::JoinType;
  const JoinType type = table.join_type;
  const bool extends_left = type == JoinType::Right || type == JoinType::Full;
  const bool extends_right = type == JoinType::Left || type == JoinType::Full;
  if (type == JoinType::Positional || (table.is_asof && extends_left)) {
    throw UnsupportedConstruct{table.is_asof ? "a right or full as-of join" : "a positional join"};
  }
  Operator* left = lower_table(*table.left);
  Operator* join = nullptr;
  if (table.right->kind == ast::TableKind::Subquery && !extends_left &&
      has_correlated_equality(*table.right->query)) {
    join = &add_correlated_join(left, *table.right->query, "a lateral subquery");
    join->multiplies_rows = true;
  } else {
    Operator* right = lower_table(*table.right);
    join = &add_operator(
        {.kind = OperatorKind::Join,
         .inputs = {left, right},
         .construct = type == JoinType::Full ? "a full join" : "a join",
         .is_nullable = {extends_left, extends_right},
         .is_dependent = table.is_asof || type == JoinType::Semi || type == JoinType::Anti});
    join->multiplies_rows = !join->is_dependent;
    std::span<const JoinKey> keys = bound_.get_table(table).join_keys;
    if (table.is_asof && !keys.empty()) {
      keys = keys.first(keys.size() - 1);  // The last column of `using` is the inequality.
    }
    for (const JoinKey& key : keys) {
      const TermId left_key = builder_.build_column(key.left);
      add_equality(*join, left_key, builder_.build_column(key.right), false);
    }
    add_equalities(*join, table.condition);
    if (join->equalities.empty()) {
      join->construct = "a join without an equality of columns";
    }
    define_merged_columns(table);
  }
  // A subquery in `on` also decides which rows are unmatched, so its correlation restricts nothing.
  for (const ast::Expression* subquery : find_nested_nodes(&table).subqueries) {
    join = add_subqueries(join, {subquery}, nullptr);
    join->equalities.clear();
  }
  return join;
}

void QueryLowering::define_merged_columns(const ast::TableReference& table) {
  const BoundTable& binding = bound_.get_table(table);
  Terms columns;
  for (std::size_t index = 0; index < binding.columns.size(); ++index) {
    const DataType& type = *binding.columns[index].type;
    Terms inputs;
    for (const ColumnId input : binding.derivations[index].inputs) {
      inputs.push_back(builder_.build_column(input));
    }
    if (inputs.size() != 2 || type.name.empty() || table.is_asof ||
        !plan_.terms.are_comparable(inputs[0], inputs[1])) {
      columns.push_back(builder_.add_opaque_variable(type));
    } else if (table.join_type == ast::JoinType::Full) {
      columns.push_back(plan_.terms.add_coalesce(inputs[0], inputs[1]));
    } else {
      columns.push_back(
          plan_.terms.add_cast(inputs[table.join_type == ast::JoinType::Right ? 1 : 0], type));
    }
  }
  builder_.set_columns(table, std::move(columns));
}

void QueryLowering::add_equality(Operator& join, TermId left, TermId right, bool matches_nulls) {
  TermTable& terms = plan_.terms;
  if (!plan_.belongs_to(left, *join.inputs[0])) {
    std::swap(left, right);
  }
  if (!plan_.belongs_to(left, *join.inputs[0]) || !plan_.belongs_to(right, *join.inputs[1]) ||
      terms[left].is_collated || terms[right].is_collated) {
    return;
  }
  Equality equality{.sides = {left, right}, .matches_nulls = matches_nulls};
  if (join.is_nullable[0] && join.is_nullable[1] && terms.are_comparable(left, right) &&
      is_null_when_extended(terms, left) && is_null_when_extended(terms, right)) {
    equality.merged_terms = {terms.add_coalesce(left, right), terms.add_coalesce(right, left)};
  }
  join.equalities.push_back(std::move(equality));
}

void QueryLowering::add_equalities(Operator& join, const ast::Expression* condition) {
  for (const ast::Expression* conjunct : ast::get_conjuncts(condition)) {
    const ast::Expression& comparison = ast::strip_parentheses(*conjunct);
    if (is_equality(comparison) || is_null_safe_equality(comparison)) {
      const TermId left = builder_.build_term(*comparison.operands[0]);
      add_equality(join, left, builder_.build_term(*comparison.operands[1]),
                   is_null_safe_equality(comparison));
    }
  }
}

void QueryLowering::distribute_filter(Operator& root, const ast::Expression* filter) {
  if (root.kind != OperatorKind::Join) {
    return;
  }
  if (!root.is_dependent && !root.is_nullable[0] && !root.is_nullable[1]) {
    add_equalities(root, filter);
    if (!root.equalities.empty()) {
      root.construct = "a join";
    }
  }
  for (std::size_t side = 0; side < (root.is_dependent ? 1 : 2); ++side) {
    if (!root.is_nullable[side]) {
      distribute_filter(*root.inputs[side], filter);
    }
  }
}

bool QueryLowering::has_correlated_equality(const ast::Query& query) const {
  return query.kind == ast::QueryKind::Select &&
         std::ranges::any_of(ast::get_conjuncts(query.where), [&](const ast::Expression* conjunct) {
           const ast::Expression& comparison = ast::strip_parentheses(*conjunct);
           return is_equality(comparison) && has_correlated_name(comparison, bound_);
         });
}

/// Whatever `query` does with its rows, it sees only those that its `where` clause selects.
Operator& QueryLowering::add_correlated_join(Operator* input, const ast::Query& query,
                                             std::string construct) {
  record_with_clause(query);
  Operator* rows = lower_rows(query);
  Operator& join = add_operator({.kind = OperatorKind::Join,
                                 .inputs = {input, rows},
                                 .construct = std::move(construct),
                                 .is_dependent = true});
  add_equalities(join, query.where);
  // Under `rollup`, the subquery may see a null that no row of `input` has.
  std::erase_if(join.equalities, [](const Equality& equality) { return equality.matches_nulls; });
  return join;
}

Operator* QueryLowering::add_subqueries(Operator* input, const ast::Expressions& subqueries,
                                        const ast::Expression* filter) {
  const ast::Expressions conjuncts = ast::get_conjuncts(filter);
  for (const ast::Expression* subquery : subqueries) {
    if (has_correlated_equality(*subquery->query)) {
      input = &add_correlated_join(input, *subquery->query, describe_subquery(*subquery));
      continue;
    }
    const Lowered rows = lower_query(*subquery->query);
    input = &add_operator({.kind = OperatorKind::Join,
                           .inputs = {input, rows.root},
                           .construct = describe_subquery(*subquery),
                           .is_dependent = true});
    // Elsewhere `in` also depends on whether the subquery has a null, or any row at all.
    const bool is_semi_join = subquery->kind == ast::ExpressionKind::In && !subquery->is_negated &&
                              std::ranges::any_of(conjuncts, [&](const ast::Expression* conjunct) {
                                return &ast::strip_parentheses(*conjunct) == subquery;
                              });
    if (is_semi_join && rows.columns.size() == 1) {
      add_equality(*input, builder_.build_term(*subquery->operands.front()), rows.columns.front(),
                   false);
    }
  }
  return input;
}

}  // namespace drumlin::maintenance
