#include "maintenance/logical_plan.h"

#include <algorithm>

namespace drumlin::maintenance {

bool LogicalPlan::belongs_to(TermId term, const Operator& root) const {
  return !terms[term].is_constant &&
         std::ranges::all_of(terms.find_variables(term), [&](TermId variable) {
           const std::uint32_t owner = terms[variable].owner;
           return owner >= root.first_index && owner <= root.index;
         });
}

Substitutions LogicalPlan::get_key_substitutions(const Operator& partition) const {
  Substitutions substitutions;
  for (const TermId key : partition.keys) {
    substitutions[key] = {.term = key, .is_identical = terms.is_equality_identity(key, key)};
  }
  return substitutions;
}

Substitutions get_definitions(const Operator& project) {
  Substitutions substitutions;
  for (std::size_t index = 0; index < project.columns.size(); ++index) {
    substitutions[project.columns[index]] = {.term = project.definitions[index]};
  }
  return substitutions;
}

}  // namespace drumlin::maintenance
