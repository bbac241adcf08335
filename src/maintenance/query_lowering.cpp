#include "maintenance/query_lowering.h"

#include <algorithm>

#include "common/text.h"

namespace drumlin::maintenance {
namespace {

/// Expanding each use of a CTE can make a plan exponentially larger than its query.
constexpr std::size_t max_operator_count = 5000;

bool has_collations(const ResolvedQuery& query) {
  return std::ranges::contains(query.parsed.tree.expressions, ast::ExpressionKind::Collate,
                               &ast::Expression::kind) ||
         std::ranges::any_of(query.relations, [](const ResolvedRelation& relation) {
           return !relation.stored->collated_columns.empty() ||
                  (relation.view != nullptr && has_collations(*relation.view));
         });
}

bool is_sorted(const ast::Query& query) {
  return !query.order_by.empty() ||
         (query.kind == ast::QueryKind::Parenthesized && is_sorted(*query.operands.front()));
}

/// Returns the window of `call`, with the clauses that it inherits from named windows.
ast::Window resolve_window(const ast::Expression& call, const ast::Query& query) {
  ast::Window window = *call.call->window;
  for (std::size_t step = 0; window.base_name && step < query.windows.size(); ++step) {
    const auto base = std::ranges::find_if(query.windows, [&](const ast::NamedWindow& named) {
      return equals_ignoring_case(named.name.name, window.base_name->name);
    });
    if (base == query.windows.end()) {
      break;
    }
    window.base_name = base->window.base_name;
    window.partition_by.append_range(base->window.partition_by);
    window.order_by.append_range(base->window.order_by);
    window.frame = window.frame ? window.frame : base->window.frame;
  }
  return window;
}

bool depends_on_row_order(const FunctionClass& function) {
  return function.depends_on_ties || function.determinism == Determinism::OrderDependent;
}

bool has_partial_rows_frame(const ast::Window& window) {
  return window.frame && window.frame->unit == ast::FrameUnit::Rows &&
         (window.frame->start.kind != ast::BoundKind::Preceding ||
          window.frame->end.kind != ast::BoundKind::Following ||
          window.frame->start.offset != nullptr || window.frame->end.offset != nullptr);
}

}  // namespace

QueryLowering::QueryLowering(LogicalPlan& plan, const ResolvedQuery& source, bool has_collations,
                             std::size_t depth)
    : plan_(plan),
      source_(source),
      bound_(source.bound),
      has_collations_(has_collations),
      depth_(depth),
      builder_(plan.terms, source.bound, has_collations),
      text_(plan.texts.emplace_back()) {}

QueryLowering::Lowered QueryLowering::lower_text(const ast::Query& query,
                                                 const ast::CommonTableExpression* cte) {
  text_ = {.tree = bound_.tree, .query = &query, .cte = cte};
  return lower_query(query);
}

QueryLowering::NestedNodes QueryLowering::find_nested_nodes(ast::NodePointer node) const {
  NestedNodes found;
  std::vector<ast::NodePointer> pending = ast::get_children(node);
  while (!pending.empty()) {
    const ast::NodePointer next = pending.back();
    pending.pop_back();
    if (const auto* const* expression = std::get_if<const ast::Expression*>(&next)) {
      if ((*expression)->query != nullptr) {
        found.subqueries.push_back(*expression);
      } else if ((*expression)->kind == ast::ExpressionKind::Call) {
        found.calls.push_back(*expression);
      } else if ((*expression)->kind == ast::ExpressionKind::OuterJoinMarker) {
        throw UnsupportedConstruct{"the outer join marker (+)"};
      }
      pending.append_range(ast::get_children(next));
    }
  }
  return found;
}

Operator& QueryLowering::add_operator(Operator added) {
  if (plan_.operators.size() == max_operator_count) {
    throw UnsupportedConstruct{"too many uses of views and CTEs"};
  }
  added.index = static_cast<std::uint32_t>(plan_.operators.size());
  added.first_index = added.inputs.empty() ? added.index : added.inputs.front()->first_index;
  Operator& stored = plan_.operators.emplace_back(std::move(added));
  for (Operator* input : stored.inputs) {
    input->parent = &stored;
  }
  for (const TermId column : stored.columns) {
    plan_.terms.set_owner(column, stored.index);
  }
  return stored;
}

void QueryLowering::record_with_clause(const ast::Query& query) {
  if (!query.ctes.empty()) {
    text_.with_clauses.push_back({query.span.begin, query.body_span.begin});
  }
}

QueryLowering::Lowered QueryLowering::lower_query(const ast::Query& query) {
  record_with_clause(query);
  const auto& columns = bound_.get_select(query).columns;
  Lowered lowered;
  switch (query.kind) {
    case ast::QueryKind::Select:
      lowered = lower_select(query);
      break;
    case ast::QueryKind::Values:
      lowered = add_opaque_operator({.kind = OperatorKind::Generator}, columns);
      break;
    case ast::QueryKind::SetOperation:
      lowered = lower_set_operation(query);
      break;
    case ast::QueryKind::Parenthesized:
      lowered = lower_query(*query.operands.front());
      break;
  }
  if (query.kind != ast::QueryKind::Select) {
    lowered.root = add_subqueries(lowered.root, find_nested_nodes(&query).subqueries, nullptr);
  }
  if (query.limit != nullptr || query.offset != nullptr) {
    return add_opaque_operator(
        {.inputs = {lowered.root}, .construct = query.limit != nullptr ? "limit" : "offset"},
        columns);
  }
  return lowered;
}

Operator* QueryLowering::lower_rows(const ast::Query& query) {
  if (query.connect_by != nullptr) {
    throw UnsupportedConstruct{"connect by"};
  }
  Operator* rows = query.from != nullptr ? lower_table(*query.from)
                                         : &add_operator({.kind = OperatorKind::Generator});
  distribute_filter(*rows, query.where);
  return add_subqueries(rows, find_nested_nodes(&query).subqueries, query.where);
}

QueryLowering::Lowered QueryLowering::lower_select(const ast::Query& query) {
  const ast::Expressions calls = find_nested_nodes(&query).calls;
  Operator* rows = lower_rows(query);
  if (bound_.get_select(query).is_aggregated) {
    rows = add_grouping(rows, query, calls);
  }
  bool multiplies_rows = false;
  for (const ast::Expression* call : calls) {
    if (call->call->window) {
      rows = add_window(rows, query, *call);
    }
    multiplies_rows |= bound_.get_expression(*call).function.kind == FunctionKind::Table;
  }
  if (!query.distinct_on.empty()) {
    Operator window{.kind = OperatorKind::Window,
                    .inputs = {rows},
                    .construct = "distinct on",
                    .tie_sensitive_function = "distinct on",
                    .sort_keys = build_sort_keys(query.order_by)};
    for (const ast::Expression* key : query.distinct_on) {
      window.keys.push_back(builder_.build_term(*key));
    }
    rows = add_partition(std::move(window), "distinct on");
  }
  Lowered lowered = add_projection(rows, query);
  lowered.root->multiplies_rows = multiplies_rows;
  if (query.is_distinct && query.distinct_on.empty()) {
    lowered.root = &add_operator({.kind = OperatorKind::Group,
                                  .inputs = {lowered.root},
                                  .construct = "distinct",
                                  .keys = lowered.columns});
  }
  return lowered;
}

QueryLowering::Lowered QueryLowering::add_projection(Operator* input, const ast::Query& query) {
  Operator project{.kind = OperatorKind::Project, .inputs = {input}};
  for (const OutputColumn& column : bound_.get_select(query).columns) {
    const TermId definition = builder_.build_output(column);
    const Term& term = plan_.terms[definition];
    // A literal can have another type as a column than in an expression.
    const bool needs_cast = term.is_constant && !column.type->name.empty() &&
                            column.type->category != TypeCategory::Null;
    project.definitions.push_back(needs_cast ? plan_.terms.add_cast(definition, *column.type)
                                             : definition);
    project.columns.push_back(
        plan_.terms.add_variable({.type = *column.type, .is_collated = term.is_collated}));
  }
  Operator& root = add_operator(std::move(project));
  return {.root = &root, .columns = root.columns};
}

Operator* QueryLowering::add_partition(Operator partition, std::string construct_without_keys) {
  std::erase_if(partition.keys, [&](TermId key) { return plan_.terms[key].is_constant; });
  if (partition.keys.empty()) {
    partition.construct = std::move(construct_without_keys);
  }
  return &add_operator(std::move(partition));
}

Terms QueryLowering::build_sort_keys(std::span<const ast::SortKey> keys) {
  Terms terms;
  terms.reserve(keys.size());
  for (const ast::SortKey& key : keys) {
    terms.push_back(builder_.build_term(*key.expression));
  }
  return terms;
}

Operator* QueryLowering::add_grouping(Operator* input, const ast::Query& query,
                                      const ast::Expressions& calls) {
  Operator group{.kind = OperatorKind::Group, .inputs = {input}, .construct = "group by"};
  std::string construct_without_keys = "an aggregate without group by";
  for (const GroupKey& key : bound_.get_select(query).group_keys) {
    if (key.expression == nullptr) {
      group.keys.push_back(builder_.build_column(key.input));
    } else if (key.expression->kind == ast::ExpressionKind::GroupingSets) {
      construct_without_keys = key.expression->text;
      group.multiplies_rows = true;
    } else if (key.expression->kind == ast::ExpressionKind::Row && !key.output_index) {
      for (const ast::Expression* part : key.expression->operands) {
        group.keys.push_back(builder_.build_term(*part));
      }
    } else {
      group.keys.push_back(builder_.build_term(*key.expression));
    }
  }
  for (const ast::Expression* call : calls) {
    if (call->call->window || !depends_on_row_order(bound_.get_expression(*call).function)) {
      continue;
    }
    // Rows that tie are interchangeable if the sort keys include the arguments.
    const Terms sort_keys = build_sort_keys(call->call->order_by);
    if (!std::ranges::all_of(call->operands, [&](const ast::Expression* operand) {
          const TermId argument = builder_.build_term(*operand);
          return plan_.terms[argument].is_constant || std::ranges::contains(sort_keys, argument);
        })) {
      group.sort_keys = group.tie_sensitive_function.empty() || group.sort_keys == sort_keys
                            ? sort_keys
                            : Terms{};
      group.tie_sensitive_function = call->text + "()";
    }
  }
  return add_partition(std::move(group), std::move(construct_without_keys));
}

Operator* QueryLowering::add_window(Operator* input, const ast::Query& query,
                                    const ast::Expression& call) {
  const ast::Window window = resolve_window(call, query);
  Operator partition{.kind = OperatorKind::Window,
                     .inputs = {input},
                     .construct = "the window of " + call.text + "()",
                     .sort_keys = build_sort_keys(window.order_by)};
  for (const ast::Expression* key : window.partition_by) {
    partition.keys.push_back(builder_.build_term(*key));
  }
  if (depends_on_row_order(bound_.get_expression(call).function) ||
      has_partial_rows_frame(window)) {
    partition.tie_sensitive_function = call.text + "()";
  }
  return add_partition(std::move(partition),
                       "a window without partition by, in " + call.text + "()");
}

QueryLowering::Lowered QueryLowering::lower_set_operation(const ast::Query& query) {
  const BoundSelect& select = bound_.get_select(query);
  Operator merged{.kind = OperatorKind::Union};
  for (const OutputColumn& column : select.columns) {
    merged.columns.push_back(builder_.add_opaque_variable(*column.type));
  }
  for (std::size_t operand_index = 0; operand_index < query.operands.size(); ++operand_index) {
    const Lowered operand = lower_query(*query.operands[operand_index]);
    Operator project{
        .kind = OperatorKind::Project, .inputs = {operand.root}, .columns = merged.columns};
    for (std::size_t index = 0; index < select.columns.size(); ++index) {
      const DataType& type = *select.columns[index].type;
      const std::optional<std::uint32_t> source = select.operand_columns[operand_index][index];
      project.definitions.push_back(source && !type.name.empty() &&
                                            type.category != TypeCategory::Null
                                        ? plan_.terms.add_cast(operand.columns[*source], type)
                                        : builder_.add_opaque_variable(type));
    }
    merged.inputs.push_back(&add_operator(std::move(project)));
  }
  Lowered lowered{.root = nullptr, .columns = merged.columns};
  lowered.root = &add_operator(std::move(merged));
  if (query.set_operator != ast::SetOperator::Union || !query.keeps_duplicates) {
    lowered.root = &add_operator({.kind = OperatorKind::Group,
                                  .inputs = {lowered.root},
                                  .construct = "a set operation",
                                  .multiplies_rows = query.keeps_duplicates,
                                  .keys = lowered.columns});
  }
  return lowered;
}

std::expected<std::unique_ptr<LogicalPlan>, std::string> build_logical_plan(
    const ResolvedQuery& query) {
  if (is_sorted(*query.parsed.root)) {
    return std::unexpected("a top-level order by");
  }
  auto plan = std::make_unique<LogicalPlan>();
  plan->syntax = query.bound.syntax;
  try {
    plan->outputs = QueryLowering(*plan, query, has_collations(query), 0)
                        .lower_text(*query.parsed.root, nullptr)
                        .columns;
  } catch (UnsupportedConstruct& unsupported) {
    return std::unexpected(std::move(unsupported.construct));
  }
  return plan;
}

}  // namespace drumlin::maintenance
