#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sql/data_type.h"

namespace drumlin::maintenance {

using TermId = std::uint32_t;
using Terms = std::vector<TermId>;

/// The owner of a variable that no operator defines, such as the result of an aggregate.
inline constexpr std::uint32_t no_owner = std::numeric_limits<std::uint32_t>::max();

/// A scalar expression: a variable, a constant, or SQL text around other terms. A variable stands
/// for one column of one operator.
struct Term {
  bool is_variable() const { return text.empty(); }

  /// The SQL before, between and after `operands`. Empty for a variable.
  std::vector<std::string> text;
  Terms operands;
  DataType type;             ///< May be the unknown type.
  bool is_collated = false;  ///< Different texts may compare as equal.
  bool is_constant = false;
  std::uint32_t owner = no_owner;  ///< The index of the operator that defines a variable.
  std::string column_name;         ///< Of a variable that a scan defines.
};

/// What a term is known to equal.
struct Substitute {
  TermId term = 0;
  /// If false, the two are only equal under `=`, as 1.0 and 1.00 are, so a function of one need not
  /// equal the same function of the other.
  bool is_identical = true;
};

using Substitutions = std::map<TermId, Substitute>;

/// Owns terms. Expressions with the same text and operands share one id.
class TermTable {
 public:
  const Term& operator[](TermId id) const { return terms_[id]; }

  TermId add_variable(Term variable);
  void set_owner(TermId variable, std::uint32_t owner) { terms_[variable].owner = owner; }
  /// `text` has one more element than `operands`.
  TermId add_expression(std::vector<std::string> text, Terms operands, const DataType& type);
  TermId add_cast(TermId operand, const DataType& type);
  /// Requires `are_comparable(left, right)`.
  TermId add_coalesce(TermId left, TermId right);

  /// Rewrites `term` by `substitutions`. Returns nullopt if one of its variables remains, or if it
  /// is collated.
  std::optional<Substitute> substitute_term(TermId term, const Substitutions& substitutions);

  std::set<TermId> find_variables(TermId term) const;
  /// Whether `left` and `right` have types whose equal values can replace each other in `=`.
  bool are_comparable(TermId left, TermId right) const;
  /// Whether equal values of `left` and `right` are also identical.
  bool is_equality_identity(TermId left, TermId right) const;

  /// Returns SQL that is valid as an operand of any operator.
  std::string render_term(TermId term,
                          const std::function<std::string(const Term&)>& render_variable) const;

 private:
  std::deque<Term> terms_;
  std::map<std::pair<std::vector<std::string>, Terms>, TermId> expression_ids_;
};

/// Whether `=` is defined for `type`, and is null only for a null operand.
bool is_key_type(const DataType& type);

/// Whether both are key types, and differ at most in the width of an integer or the length of a
/// text.
bool are_comparable_types(const DataType& left, const DataType& right);

}  // namespace drumlin::maintenance
