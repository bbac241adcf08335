#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

// The syntax tree and parser for `--select` and selectors.yml.
namespace drumlin {

/// Which tests are selected indirectly, through the nodes that they test.
enum class IndirectSelection : std::uint8_t { Eager, Cautious, Buildable, Empty };

IndirectSelection parse_indirect_selection(std::string_view name);

/// One `method:value` with its graph operators.
struct Criterion {
  std::string method;
  std::vector<std::string>
      arguments;  ///< The parts after the method name: `meta` and `owner` in `config.meta.owner`.
  Value value;    ///< A string, unless selectors.yml specifies another type.
  bool childrens_parents = false;
  bool parents = false;
  bool children = false;
  std::optional<std::size_t> parents_depth;
  std::optional<std::size_t> children_depth;
};

/// A criterion, or a set operation over other specs.
struct SelectorSpec {
  enum class Kind : std::uint8_t { Criterion, Union, Intersection, Difference };

  Kind kind = Kind::Union;
  Criterion criterion;
  std::vector<SelectorSpec> parts;
  /// If absent, `--indirect-selection` applies.
  std::optional<IndirectSelection> indirect;
  /// The criterion's source text. Set only if an empty match must cause a warning.
  std::optional<std::string> criterion_text;
};

/// Parses text such as `@tag:nightly` or `2+orders+`. Throws an Error for an unknown method.
Criterion parse_criterion(std::string_view text);

/// Parses the arguments of `--select` and `--exclude`. An empty `select` selects all nodes.
SelectorSpec parse_selection(std::span<const std::string> select,
                             std::span<const std::string> exclude);

/// Parses the `definition` of a selector in selectors.yml.
SelectorSpec parse_selector_definition(const Value& definition);

}  // namespace drumlin
