#include "maintenance/terms.h"

#include <algorithm>
#include <array>

#include "common/text.h"

namespace drumlin::maintenance {
namespace {

/// Bounds the SQL of a term, which can double with each substitution.
constexpr std::size_t max_term_size = 500;

std::string get_base_name(const DataType& type) {
  return to_lower(trim_whitespace(std::string_view(type.name).substr(0, type.name.find('('))));
}

/// Whether `=` may ignore the trailing spaces or the letter case of `type`.
bool has_inexact_text_equality(const DataType& type) {
  static constexpr std::array<std::string_view, 5> names = {"bpchar", "char", "character", "citext",
                                                            "nchar"};
  return std::ranges::contains(names, get_base_name(type));
}

bool has_exact_equality(const DataType& type) {
  switch (type.category) {
    case TypeCategory::Integer:
    case TypeCategory::Date:
      return true;
    case TypeCategory::Decimal:
      return type.name.contains('(');
    case TypeCategory::Text:
      return !has_inexact_text_equality(type);
    case TypeCategory::Time:
      return !type.has_time_zone;
    case TypeCategory::Timestamp:
      return get_base_name(type) != "timestamp_tz";  // Each value keeps its own offset.
    case TypeCategory::Other: {
      static constexpr std::array<std::string_view, 6> names = {"blob",  "bool", "boolean",
                                                                "bytea", "enum", "uuid"};
      return std::ranges::contains(names, get_base_name(type));
    }
    default:
      return false;
  }
}

/// Returns the node count of `term`, or a number above `max_term_size`.
std::size_t measure_term(const TermTable& terms, TermId term) {
  std::size_t size = 0;
  for (Terms pending = {term}; !pending.empty() && size <= max_term_size; ++size) {
    const Term& next = terms[pending.back()];
    pending.pop_back();
    pending.append_range(next.operands);
  }
  return size;
}

}  // namespace

bool is_key_type(const DataType& type) {
  return has_exact_equality(type) || type.is_number() || type.category == TypeCategory::Text ||
         type.category == TypeCategory::Timestamp || get_base_name(type) == "interval";
}

bool are_comparable_types(const DataType& left, const DataType& right) {
  if (!is_key_type(left) || !is_key_type(right)) {
    return false;
  }
  return left == right ||
         (left.category == right.category && has_exact_equality(left) &&
          has_exact_equality(right) &&
          (left.category == TypeCategory::Integer || left.category == TypeCategory::Text));
}

TermId TermTable::add_variable(Term variable) {
  terms_.push_back(std::move(variable));
  return static_cast<TermId>(terms_.size() - 1);
}

TermId TermTable::add_expression(std::vector<std::string> text, Terms operands,
                                 const DataType& type) {
  const auto [entry, is_new] =
      expression_ids_.try_emplace({text, operands}, static_cast<TermId>(terms_.size()));
  if (is_new) {
    Term term{.text = std::move(text), .operands = std::move(operands), .type = type};
    term.is_collated =
        std::ranges::any_of(term.operands, [&](TermId id) { return terms_[id].is_collated; });
    term.is_constant =
        std::ranges::all_of(term.operands, [&](TermId id) { return terms_[id].is_constant; });
    terms_.push_back(std::move(term));
    if (measure_term(*this, entry->second) > max_term_size) {
      terms_.back() = {.type = type, .is_collated = terms_.back().is_collated};
    }
  }
  return entry->second;
}

TermId TermTable::add_cast(TermId operand, const DataType& type) {
  return terms_[operand].type == type
             ? operand
             : add_expression({"cast(", " as " + type.name + ")"}, {operand}, type);
}

TermId TermTable::add_coalesce(TermId left, TermId right) {
  const TermId wider = terms_[right].type.bits > terms_[left].type.bits ? right : left;
  return add_expression({"coalesce(", ", ", ")"}, {left, right}, terms_[wider].type);
}

std::optional<Substitute> TermTable::substitute_term(TermId term,
                                                     const Substitutions& substitutions) {
  const Term& original = terms_[term];
  if (original.is_collated) {
    return std::nullopt;
  }
  if (const auto found = substitutions.find(term); found != substitutions.end()) {
    return found->second;
  }
  if (original.is_variable()) {
    return std::nullopt;
  }
  Terms operands;
  for (const TermId operand : original.operands) {
    const std::optional<Substitute> replaced = substitute_term(operand, substitutions);
    if (!replaced || !replaced->is_identical) {
      return std::nullopt;
    }
    operands.push_back(replaced->term);
  }
  const TermId result = add_expression(original.text, std::move(operands), original.type);
  if (terms_[result].is_variable()) {
    return std::nullopt;
  }
  return Substitute{.term = result};
}

std::set<TermId> TermTable::find_variables(TermId term) const {
  if (terms_[term].is_variable()) {
    return {term};
  }
  std::set<TermId> variables;
  for (const TermId operand : terms_[term].operands) {
    variables.merge(find_variables(operand));
  }
  return variables;
}

bool TermTable::are_comparable(TermId left, TermId right) const {
  return !terms_[left].is_collated && !terms_[right].is_collated &&
         are_comparable_types(terms_[left].type, terms_[right].type);
}

bool TermTable::is_equality_identity(TermId left, TermId right) const {
  const DataType& type = terms_[left].type;
  return are_comparable(left, right) && has_exact_equality(type) &&
         (type == terms_[right].type || type.category == TypeCategory::Text);
}

std::string TermTable::render_term(
    TermId term, const std::function<std::string(const Term&)>& render_variable) const {
  const Term& rendered = terms_[term];
  if (rendered.is_variable()) {
    return render_variable(rendered);
  }
  std::string sql = "(" + rendered.text.front();
  for (std::size_t index = 0; index < rendered.operands.size(); ++index) {
    sql += render_term(rendered.operands[index], render_variable);
    sql += rendered.text[index + 1];
  }
  return sql + ")";
}

}  // namespace drumlin::maintenance
