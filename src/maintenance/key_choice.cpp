#include "maintenance/key_choice.h"

#include <algorithm>
#include <tuple>

#include "common/text.h"

namespace drumlin::maintenance {
namespace {

constexpr std::size_t max_key_width = 4;

bool is_identifier_name(std::string_view name) {
  const std::string lower = to_lower(name);
  return name.ends_with("Id") || name.ends_with("ID") || lower == "id" ||
         std::ranges::any_of(std::array{"_id", "key", "_pk", "_sk", "uuid", "guid"},
                             [&](const char* suffix) { return lower.ends_with(suffix); });
}

/// Lower for the types that usually have more distinct values.
int rank_type(const DataType& type) {
  switch (type.category) {
    case TypeCategory::Timestamp:
    case TypeCategory::Date:
      return 0;
    case TypeCategory::Integer:
      return 1;
    case TypeCategory::Text:
      return 2;
    default:
      return is_key_type(type) && !to_lower(type.name).starts_with("bool") ? 3 : 4;
  }
}

struct Candidate {
  std::size_t output_index = 0;
  TermId value = 0;
  bool is_identifier = false;
  bool is_partition_key = false;
  bool is_expression = false;
  int type_rank = 0;
  TermId first_column = 0;  ///< A primary key tends to be the first column of its table.

  auto get_rank() const {
    return std::tuple(!is_identifier, is_identifier ? 0 : type_rank, is_expression, first_column);
  }
};

std::vector<Candidate> find_candidates(const LogicalPlan& plan, const BoundSelect& output,
                                       const Trace& trace) {
  std::vector<Candidate> candidates;
  for (std::size_t index = 0; index < plan.outputs.size(); ++index) {
    const auto found = trace.values.find(plan.outputs[index]);
    const DataType& type = plan.terms[plan.outputs[index]].type;
    if (found == trace.values.end() || plan.terms[found->second.term].is_constant ||
        !(type.name.empty() || is_key_type(type))) {
      continue;
    }
    const TermId value = found->second.term;
    const Term& term = plan.terms[value];
    candidates.push_back({.output_index = index,
                          .value = value,
                          .is_identifier = is_identifier_name(output.columns[index].name) ||
                                           is_identifier_name(term.column_name) ||
                                           trace.join_columns.contains(value),
                          .is_partition_key = trace.partition_keys.contains(value),
                          .is_expression = !term.is_variable(),
                          .type_rank = rank_type(type),
                          .first_column = *plan.terms.find_variables(value).begin()});
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::get_rank);
  return candidates;
}

KeyChoice choose_key(const Trace& trace, std::span<const Candidate> candidates) {
  const Candidate& best = candidates.front();
  KeyChoice key{.trace = &trace, .is_selective = best.is_identifier || best.is_partition_key};
  std::set<TermId> values;
  for (const Candidate& candidate : candidates) {
    const bool is_useful = key.outputs.empty() || candidate.is_partition_key ||
                           (!best.is_identifier && candidate.type_rank < 4);
    if (is_useful && key.outputs.size() < max_key_width && values.insert(candidate.value).second) {
      key.outputs.push_back(candidate.output_index);
    }
  }
  return key;
}

}  // namespace

std::vector<KeyChoice> rank_keys(const LogicalPlan& plan, const BoundSelect& output,
                                 std::span<const Trace> traces,
                                 std::span<const TieHazard> hazards) {
  std::vector<KeyChoice> keys;
  for (const Trace& trace : traces) {
    std::vector<Candidate> candidates = find_candidates(plan, output, trace);
    std::vector<const TieHazard*> checked_hazards;
    // A hazard that cannot be checked must be avoided, so it gets the first choice of columns.
    for (const bool is_checkable : {false, true}) {
      for (const TieHazard& hazard : hazards) {
        if (hazard.tie_query.empty() == is_checkable) {
          continue;
        }
        std::vector<Candidate> safe = candidates;
        std::erase_if(safe, [&](const Candidate& candidate) {
          return !hazard.safe_outputs.contains(plan.outputs[candidate.output_index]);
        });
        if (safe.empty() && is_checkable) {
          checked_hazards.push_back(&hazard);
        } else {
          candidates = std::move(safe);
        }
      }
    }
    if (!candidates.empty()) {
      keys.push_back(choose_key(trace, candidates));
      keys.back().checked_hazards = std::move(checked_hazards);
    }
  }
  std::ranges::stable_sort(keys, {}, [](const KeyChoice& key) {
    const bool has_null_row = key.trace->starts_with_null_row ||
                              std::ranges::any_of(key.trace->lookups, &Lookup::adds_null_row);
    return std::tuple(has_null_row, !key.is_selective, key.checked_hazards.size(),
                      key.trace->cases.size());
  });
  return keys;
}

}  // namespace drumlin::maintenance
