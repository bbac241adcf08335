#include <algorithm>

#include "maintenance/tracing.h"

namespace drumlin::maintenance {
namespace {

using OptionalTerms = std::vector<std::optional<TermId>>;

OptionalTerms substitute_terms(TermTable& table, OptionalTerms terms,
                               const Substitutions& substitutions) {
  for (std::optional<TermId>& term : terms) {
    const auto replaced = term ? table.substitute_term(*term, substitutions) : std::nullopt;
    term = replaced.transform([](const Substitute& result) { return result.term; });
  }
  return terms;
}

std::optional<Origin> descend_to_origin(LogicalPlan& plan, const Operator& root,
                                        OptionalTerms terms, const Cases* assumed) {
  for (std::optional<TermId>& term : terms) {
    if (term && !plan.belongs_to(*term, root)) {
      term.reset();
    }
  }
  if (std::ranges::none_of(terms, [](const auto& term) { return term.has_value(); })) {
    return std::nullopt;
  }
  const auto descend_with = [&](const Operator& parent, const Substitutions& substitutions) {
    return descend_to_origin(plan, *parent.inputs[0],
                             substitute_terms(plan.terms, terms, substitutions), assumed);
  };
  switch (root.kind) {
    case OperatorKind::Scan:
      return Origin{.scan = &root, .terms = std::move(terms)};
    case OperatorKind::Project:
      return descend_with(root, get_definitions(root));
    case OperatorKind::Group:
      return descend_with(root, plan.get_key_substitutions(root));
    case OperatorKind::Window:
      return descend_to_origin(plan, *root.inputs[0], std::move(terms), assumed);
    case OperatorKind::Union: {
      if (assumed == nullptr) {
        return std::nullopt;
      }
      const std::size_t index = get_case(*assumed, root);
      auto origin = descend_with(*root.inputs[index], get_definitions(*root.inputs[index]));
      if (origin) {
        origin->cases[root.index] = index;
      }
      return origin;
    }
    case OperatorKind::Join:
      for (std::size_t side = 0; side < (root.is_dependent ? 1 : 2); ++side) {
        OptionalTerms kept = terms;
        for (std::optional<TermId>& term : kept) {
          // An expression need not be null in a row that the join extends with nulls.
          if (term && root.is_nullable[side] && !plan.terms[*term].is_variable()) {
            term.reset();
          }
        }
        if (auto origin = descend_to_origin(plan, *root.inputs[side], std::move(kept), assumed)) {
          return origin;
        }
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::size_t get_case(const Cases& assumed, const Operator& split) {
  const auto found = assumed.find(split.index);
  return found == assumed.end() ? 0 : found->second;
}

std::optional<Origin> find_origin(LogicalPlan& plan, const Operator& root, const Terms& terms,
                                  const Cases* assumed) {
  return descend_to_origin(plan, root, OptionalTerms(terms.begin(), terms.end()), assumed);
}

}  // namespace drumlin::maintenance
