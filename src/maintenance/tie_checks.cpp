#include "maintenance/tie_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "maintenance/pushdown.h"
#include "maintenance/tracing.h"

namespace drumlin::maintenance {
namespace {

/// Returns a query that returns a row if two rows of `root` may have equal `terms`, or an empty
/// string if that cannot be checked, or nullopt if no two rows can.
std::optional<std::string> build_tie_query(LogicalPlan& plan, const Operator& root, Terms terms) {
  std::erase_if(terms, [&](TermId term) {
    return plan.terms[term].is_collated || plan.terms[term].is_constant;
  });
  if (root.multiplies_rows) {
    return "";
  }
  if (root.kind == OperatorKind::Group && std::ranges::all_of(root.keys, [&](TermId key) {
        return std::ranges::contains(terms, key);
      })) {
    return std::nullopt;
  }
  std::erase_if(terms, [&](TermId term) { return !plan.belongs_to(term, root); });
  if (terms.empty()) {
    return "";
  }
  switch (root.kind) {
    case OperatorKind::Scan: {
      std::vector<std::string> expressions;
      expressions.reserve(terms.size());
      for (const TermId term : terms) {
        expressions.push_back(render_scan_term(plan, term, scan_alias));
      }
      return fmt::format("select 1 from {} as {} group by {} having count(*) > 1 limit 1",
                         root.table->relation.render_name(), scan_alias,
                         join_strings(expressions, ", "));
    }
    case OperatorKind::Project: {
      const Substitutions definitions = get_definitions(root);
      Terms rewritten;
      for (const TermId term : terms) {
        if (const auto replaced = plan.terms.substitute_term(term, definitions)) {
          rewritten.push_back(replaced->term);
        }
      }
      return build_tie_query(plan, *root.inputs[0], std::move(rewritten));
    }
    case OperatorKind::Group:
    case OperatorKind::Window:
    case OperatorKind::Join:
      return build_tie_query(plan, *root.inputs[0], std::move(terms));
    default:
      return "";
  }
}

}  // namespace

std::vector<TieHazard> find_tie_hazards(LogicalPlan& plan) {
  std::vector<TieHazard> hazards;
  for (const Operator& partition : plan.operators) {
    if (partition.tie_sensitive_function.empty()) {
      continue;
    }
    Terms terms = partition.keys;
    terms.append_range(partition.sort_keys);
    if (std::optional<std::string> query = build_tie_query(plan, *partition.inputs[0], terms)) {
      hazards.push_back({.function = partition.tie_sensitive_function,
                         .safe_outputs = find_partition_outputs(plan, partition),
                         .tie_query = partition.sort_keys.empty() ? "" : std::move(*query)});
    }
  }
  return hazards;
}

}  // namespace drumlin::maintenance
