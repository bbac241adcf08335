#include "sql/analysis/column_volatility.h"

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "sql/analysis/components.h"
#include "sql/analysis/stable_hash.h"
#include "sql/analysis/volatile_constructs.h"
#include "sql/binder/bind.h"

namespace drumlin {
namespace {

const TracedColumn* find_traced_column(const Lineage& lineage, std::string_view name) {
  const auto found = std::ranges::find_if(lineage, [&](const TracedColumn& column) {
    return !name.empty() && equals_ignoring_case(column.name, name);
  });
  return found == lineage.end() ? nullptr : &*found;
}

/// Finds the same column in `other`, another rendering of the query. An unnamed column is matched
/// by `column_index`.
const TracedColumn* find_corresponding_column(const Lineage& other, std::string_view name,
                                              std::size_t column_index) {
  return column_index < other.size() && other[column_index].name == name
             ? &other[column_index]
             : find_traced_column(other, name);
}

Volatility get_own_volatility(const ast::Expression& expression, const BoundQuery& query) {
  const Determinism determinism = get_determinism(expression, query);
  return {.uses_current_time = determinism == Determinism::CurrentTime,
          .uses_random = determinism == Determinism::Random,
          .depends_on_row_order = query.get_expression(expression).function.accumulates_rounding};
}

/// The bounds of a series only determine its rows.
bool is_series(const ast::Expression* expression) {
  return expression != nullptr && expression->kind == ast::ExpressionKind::Call &&
         (expression->text == "generate_series" || expression->text == "range");
}

/// An empty `name` stands for any column of `table`.
Volatility get_stored_volatility(const Lineage& table, std::string_view name) {
  if (const TracedColumn* column = find_traced_column(table, name)) {
    return column->volatility;
  }
  Volatility volatility;
  for (const TracedColumn& column : table) {
    if (name.empty() || column.name.empty()) {
      volatility |= column.volatility;
    }
  }
  return volatility;
}

struct NodeState {
  Volatility volatility;
  std::uint64_t digest = 0;  ///< Unlike a logic digest, it ignores whatever only decides rows.
};

/// Returns the state of each node of `graph`. `tables` has an entry for each external table.
std::vector<NodeState> propagate_volatility(const DependencyGraph& graph,
                                            const std::vector<Lineage>& tables) {
  using NodeIndex = DependencyGraph::NodeIndex;
  std::vector<NodeState> states(graph.nodes.size());
  visit_components(graph, FollowedInputs::Values, [&](std::span<const NodeIndex> component) {
    NodeState state;
    for (const NodeIndex member : component) {
      const DependencyGraph::Node& node = graph.nodes[member];
      if (node.kind == DependencyGraph::NodeKind::SourceColumn) {
        state.volatility |=
            get_stored_volatility(tables[node.source.table_index], node.source.name);
      } else if (is_series(node.expression)) {
        continue;
      } else if (node.expression != nullptr) {
        state.volatility |= get_own_volatility(*node.expression, *graph.query);
      }
      state.digest = hash_values(state.digest, node.label, node.source.name);
      for (const NodeIndex input : node.inputs) {
        state.volatility |= states[input].volatility;
        state.digest = hash_values(state.digest, states[input].digest);
      }
    }
    for (const NodeIndex member : component) {
      states[member] = state;
    }
  });
  return states;
}

std::shared_ptr<const TableSchema> make_table_schema(const Lineage& table) {
  TableSchema schema;
  for (const TracedColumn& column : table) {
    if (column.name.empty()) {
      schema.is_open = true;
    } else {
      schema.columns.push_back({.name = column.name});
    }
  }
  return std::make_shared<TableSchema>(std::move(schema));
}

/// Puts a wildcard where each item of the open query `select` has unlisted columns.
void insert_wildcards(Lineage& lineage, const BoundSelect& select) {
  for (const std::uint32_t item_index : std::views::reverse(select.open_items)) {
    const auto next =
        std::ranges::lower_bound(select.columns, item_index, {}, &OutputColumn::item_index);
    lineage.insert(lineage.begin() + (next - select.columns.begin()), {.is_wildcard = true});
  }
  if (select.open_items.empty()) {
    lineage.insert(lineage.begin(), {.is_wildcard = true});
    lineage.push_back({.is_wildcard = true});
  }
}

}  // namespace

Volatility& Volatility::operator|=(const Volatility& other) {
  uses_current_time = uses_current_time || other.uses_current_time;
  uses_random = uses_random || other.uses_random;
  uses_rendered_value = uses_rendered_value || other.uses_rendered_value;
  reads_volatile_column = reads_volatile_column || other.reads_volatile_column;
  depends_on_row_order = depends_on_row_order || other.depends_on_row_order;
  return *this;
}

Lineage make_unknown_lineage() { return {{.is_wildcard = true}}; }

bool has_volatile_expression(const std::string& query, const Syntax& syntax) {
  const auto parsed = parse_query(query, syntax);
  if (!parsed) {
    return false;
  }
  const BoundQuery bound = bind_query(*parsed, syntax, nullptr);
  return std::ranges::any_of(parsed->tree.expressions, [&](const ast::Expression& expression) {
    return get_own_volatility(expression, bound) != Volatility();
  });
}

std::optional<Lineage> trace_columns(const std::string& query, const Syntax& syntax,
                                     const TableLookup& table_lookup) {
  const auto parsed = parse_query(query, syntax);
  if (!parsed) {
    return std::nullopt;
  }
  std::vector<Lineage> tables;
  const BoundQuery bound = bind_query(*parsed, syntax, [&](const ast::Identifiers& name) {
    std::vector<std::string> parts;
    for (const ast::Identifier& part : name) {
      parts.push_back(part.is_quoted ? syntax.quote_identifier(part.name) : part.name);
    }
    return make_table_schema(tables.emplace_back(table_lookup(join_strings(parts, "."))));
  });
  const DependencyGraph graph = build_dependency_graph(bound);
  const std::vector<NodeState> states = propagate_volatility(graph, tables);
  const BoundSelect& output = bound.get_output();
  Lineage lineage;
  for (std::size_t index = 0; index < output.columns.size(); ++index) {
    lineage.push_back({.name = std::string(output.columns[index].name),
                       .volatility = states[graph.outputs[index]].volatility,
                       .digest = states[graph.outputs[index]].digest});
  }
  if (output.is_open) {
    insert_wildcards(lineage, output);
  }
  return lineage;
}

void mark_rendered_columns(Lineage& lineage, const Lineage& other) {
  for (std::size_t i = 0; i < lineage.size(); ++i) {
    TracedColumn& column = lineage[i];
    const TracedColumn* corresponding = find_corresponding_column(other, column.name, i);
    column.volatility |=
        {.uses_rendered_value = corresponding != nullptr && corresponding->digest != column.digest};
  }
}

void merge_volatility(Lineage& lineage, const Lineage& other) {
  for (std::size_t i = 0; i < lineage.size(); ++i) {
    if (const TracedColumn* corresponding = find_corresponding_column(other, lineage[i].name, i)) {
      lineage[i].volatility |= corresponding->volatility;
    }
  }
}

std::vector<Volatility> get_column_volatilities(const Columns& columns, const Lineage& lineage) {
  const auto count_before_wildcard = [](auto&& traced) {
    return static_cast<std::size_t>(std::ranges::find_if(traced, &TracedColumn::is_wildcard) -
                                    traced.begin());
  };
  const std::size_t leading = count_before_wildcard(lineage);
  const std::size_t trailing = count_before_wildcard(std::views::reverse(lineage));
  const bool has_known_positions = leading < lineage.size() || lineage.size() == columns.size();
  std::vector<Volatility> found;
  found.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t from_end = columns.size() - i;
    const TracedColumn* traced = find_traced_column(lineage, columns[i].name);
    if (traced == nullptr && has_known_positions && i < leading) {
      traced = &lineage[i];
    } else if (traced == nullptr && from_end <= trailing &&
               lineage[lineage.size() - from_end].name.empty()) {
      traced = &lineage[lineage.size() - from_end];
    }
    found.push_back(traced != nullptr ? traced->volatility : Volatility());
  }
  return found;
}

}  // namespace drumlin
