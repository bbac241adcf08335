#include "maintenance/pushdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "maintenance/tracing.h"

namespace drumlin::maintenance {
namespace {

struct RestrictedTerm {
  std::size_t key_index = 0;
  TermId term = 0;
  bool may_be_null = false;
};

using Restriction = std::vector<RestrictedTerm>;

/// Each function keeps the rows of its operator that satisfy `restriction` as they are.
class Pushdown {
 public:
  Pushdown(LogicalPlan& plan, const KeyFilter& filter, ScanConditions& conditions)
      : plan_(plan), terms_(plan.terms), filter_(filter), conditions_(conditions) {}

  void restrict_operator(const Operator& root, Restriction restriction) {
    std::erase_if(restriction,
                  [&](const RestrictedTerm& part) { return !plan_.belongs_to(part.term, root); });
    if (restriction.empty()) {
      return;
    }
    switch (root.kind) {
      case OperatorKind::Scan:
        restrict_scan(root, restriction);
        break;
      case OperatorKind::Project:
        restrict_input(root, restriction, get_definitions(root));
        break;
      case OperatorKind::Group:
      case OperatorKind::Window:
        restrict_input(root, restriction, plan_.get_key_substitutions(root));
        break;
      case OperatorKind::Union:
        for (const Operator* branch : root.inputs) {
          restrict_input(*branch, restriction, get_definitions(*branch));
        }
        break;
      case OperatorKind::Join:
        restrict_join(root, restriction);
        break;
      case OperatorKind::Generator:
      case OperatorKind::Barrier:
        break;
    }
  }

 private:
  void restrict_scan(const Operator& scan, const Restriction& restriction) {
    std::vector<KeyValue> values;
    values.reserve(restriction.size());
    for (const RestrictedTerm& part : restriction) {
      values.push_back({.key_index = part.key_index,
                        .sql = render_scan_term(plan_, part.term, scan_alias),
                        .may_be_null = part.may_be_null});
    }
    if (const std::optional<std::string> condition =
            filter_.render_condition(*plan_.syntax, values)) {
      conditions_[scan.index] = filter_.render_range_conditions(values) + *condition;
    }
  }

  void restrict_input(const Operator& root, const Restriction& restriction,
                      const Substitutions& substitutions) {
    Restriction rewritten;
    for (RestrictedTerm part : restriction) {
      if (const auto replaced = terms_.substitute_term(part.term, substitutions)) {
        part.term = replaced->term;
        rewritten.push_back(part);
      }
    }
    restrict_operator(*root.inputs[0], std::move(rewritten));
  }

  /// Whether a selected row of `join` may have nulls in place of a row of its input `side`.
  bool may_lack_side(const Operator& join, std::size_t side, const Restriction& restriction) const {
    if (join.is_dependent) {
      return side == 1;
    }
    return join.is_nullable[side] &&
           std::ranges::none_of(restriction, [&](const RestrictedTerm& part) {
             return !part.may_be_null && terms_[part.term].is_variable() &&
                    plan_.belongs_to(part.term, *join.inputs[side]);
           });
  }

  /// Rewrites `part` for the rows of the input `side` that can match a selected row of the other
  /// input. With `uses_other_keys` false, it uses only the merged keys of a full join.
  std::optional<RestrictedTerm> transfer_term(const Operator& join, std::size_t side,
                                              RestrictedTerm part, bool uses_other_keys) {
    Substitutions substitutions;
    for (const Equality& equality : join.equalities) {
      const auto [key, other_key] = std::pair(equality.sides[side], equality.sides[1 - side]);
      if (!terms_.are_comparable(key, other_key)) {
        continue;
      }
      const Substitute substitute{.term = key,
                                  .is_identical = terms_.is_equality_identity(key, other_key)};
      for (const TermId merged : equality.merged_terms) {
        substitutions[merged] = substitute;
      }
      if (uses_other_keys) {
        substitutions[other_key] = substitute;
        part.may_be_null &= part.term != other_key || equality.matches_nulls;
      }
    }
    const std::optional<Substitute> replaced = terms_.substitute_term(part.term, substitutions);
    if (!replaced) {
      return std::nullopt;
    }
    part.term = replaced->term;
    return part;
  }

  void restrict_join(const Operator& join, const Restriction& restriction) {
    const std::array is_optional = {may_lack_side(join, 0, restriction),
                                    may_lack_side(join, 1, restriction)};
    for (std::size_t side = 0; side < 2; ++side) {
      Restriction rewritten;
      for (const RestrictedTerm& part : restriction) {
        if (!is_optional[side] && plan_.belongs_to(part.term, *join.inputs[side])) {
          rewritten.push_back(part);
        } else if (const auto transferred =
                       transfer_term(join, side, part, !is_optional[1 - side])) {
          rewritten.push_back(*transferred);
        }
      }
      restrict_operator(*join.inputs[side], std::move(rewritten));
    }
    for (std::size_t side = 0; side < 2; ++side) {
      if (!is_optional[1 - side] && is_worth_restricting(*join.inputs[side])) {
        restrict_by_join_keys(join, side);
      }
    }
  }

  /// Whether `root` is unrestricted, and does more than scan and join.
  bool is_worth_restricting(const Operator& root) const {
    const auto restricted = conditions_.lower_bound(root.first_index);
    return (restricted == conditions_.end() || restricted->first > root.index) &&
           std::any_of(plan_.operators.begin() + root.first_index,
                       plan_.operators.begin() + root.index + 1, [](const Operator& candidate) {
                         return candidate.kind == OperatorKind::Group ||
                                candidate.kind == OperatorKind::Window;
                       });
  }

  /// Restricts the input `side` to the join keys that a restricted scan of the other input has.
  void restrict_by_join_keys(const Operator& join, std::size_t side) {
    for (const Equality& equality : join.equalities) {
      const auto origin =
          find_origin(plan_, *join.inputs[1 - side], {equality.sides[1 - side]}, nullptr);
      if (equality.matches_nulls || !origin || !conditions_.contains(origin->scan->index) ||
          !terms_.are_comparable(equality.sides[0], equality.sides[1])) {
        continue;
      }
      const KeyFilter join_keys{
          .has_nulls = {false},
          .table = fmt::format("(select {} as {} from {} as {} where {})",
                               render_scan_term(plan_, *origin->terms.front(), scan_alias),
                               get_key_column_name(0), origin->scan->table->relation.render_name(),
                               scan_alias, conditions_.at(origin->scan->index))};
      Pushdown(plan_, join_keys, conditions_)
          .restrict_operator(*join.inputs[side], {{.term = equality.sides[side]}});
      return;
    }
  }

  LogicalPlan& plan_;
  TermTable& terms_;
  const KeyFilter& filter_;
  ScanConditions& conditions_;
};

}  // namespace

std::string render_scan_term(const LogicalPlan& plan, TermId term, std::string_view alias) {
  return plan.terms.render_term(term, [&](const Term& column) {
    return fmt::format("{}{}{}", alias, alias.empty() ? "" : ".",
                       plan.syntax->quote_identifier(column.column_name));
  });
}

ScanConditions push_down_filter(LogicalPlan& plan, const KeyFilter& filter) {
  Restriction restriction;
  for (std::size_t index = 0; index < filter.outputs.size(); ++index) {
    restriction.push_back({.key_index = index,
                           .term = plan.outputs[filter.outputs[index]],
                           .may_be_null = filter.has_nulls[index]});
  }
  ScanConditions conditions;
  Pushdown(plan, filter, conditions)
      .restrict_operator(plan.operators.back(), std::move(restriction));
  return conditions;
}

}  // namespace drumlin::maintenance
