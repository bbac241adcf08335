#include "graph/selector_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/error.h"
#include "common/text.h"
#include "graph/selector_methods.h"

namespace drumlin {
namespace {

using Kind = SelectorSpec::Kind;

constexpr std::string_view digits = "0123456789";

std::optional<std::size_t> parse_depth(std::string_view text) {
  if (text.empty()) {
    return std::nullopt;
  }
  std::size_t depth = 0;
  const auto [end, error_code] = std::from_chars(text.data(), text.data() + text.size(), depth);
  if (error_code != std::errc() || end != text.data() + text.size()) {
    throw Error(fmt::format("'{}' is not a depth for a selector", text))
        .with_hint("give a number of generations, as in 2+orders");
  }
  return depth;
}

bool is_method_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  });
}

std::string get_default_method(std::string_view value) {
  if (value.contains('/')) {
    return "path";
  }
  const std::string lower = to_lower(value);
  const bool is_file = lower.ends_with(".sql") || lower.ends_with(".py") || lower.ends_with(".csv");
  return is_file ? "file" : "fqn";
}

void set_method(Criterion& criterion, std::string_view dotted) {
  criterion.arguments = split_string(dotted, ".");
  criterion.method = criterion.arguments.front();
  criterion.arguments.erase(criterion.arguments.begin());
  check_method_name(criterion.method);
}

void check_operators(const Criterion& criterion, std::string_view source_text) {
  if (criterion.childrens_parents && criterion.children) {
    throw Error(fmt::format(R"(Invalid node spec {} - "@" prefix and "+" suffix are incompatible)",
                            source_text))
        .with_hint("@ already selects every descendant, so remove the +");
  }
}

SelectorSpec make_criterion_spec(Criterion criterion) {
  return {.kind = Kind::Criterion, .criterion = std::move(criterion)};
}

SelectorSpec make_set_spec(Kind kind, std::vector<SelectorSpec> parts) {
  return {.kind = kind, .parts = std::move(parts), .indirect = IndirectSelection::Eager};
}

SelectorSpec make_difference_spec(SelectorSpec included, SelectorSpec excluded) {
  SelectorSpec spec = make_set_spec(Kind::Difference, {});
  spec.parts.push_back(std::move(included));
  spec.parts.push_back(std::move(excluded));
  return spec;
}

SelectorSpec parse_selector_arguments(std::span<const std::string> arguments, bool expects_match) {
  SelectorSpec union_spec{.kind = Kind::Union};
  for (const std::string& argument : arguments) {
    for (const std::string& word : split_string(argument, " ")) {
      SelectorSpec intersection_spec{.kind = Kind::Intersection};
      for (const std::string& part : split_string(word, ",")) {
        intersection_spec.parts.push_back(make_criterion_spec(parse_criterion(part)));
      }
      if (expects_match) {
        intersection_spec.criterion_text = word;
      }
      union_spec.parts.push_back(std::move(intersection_spec));
    }
  }
  return union_spec;
}

const List& get_required_list(const Value& definition, std::string_view key) {
  if (!definition[key].is_list()) {
    throw Error(fmt::format("'{}' takes a list, not {}", key, definition[key].to_repr()));
  }
  return definition[key].as_list();
}

bool has_key(const Value& definition, std::string_view key) {
  return !definition[key].is_undefined();
}

SelectorSpec parse_nested_definition(const Value& definition);

SelectorSpec parse_exclusions(const Value& definition) {
  std::vector<SelectorSpec> parts;
  for (const Value& part : get_required_list(definition, "exclude")) {
    parts.push_back(parse_nested_definition(part));
  }
  return make_set_spec(Kind::Union, std::move(parts));
}

SelectorSpec parse_set_operation(Kind kind, const List& definitions) {
  std::vector<SelectorSpec> parts;
  std::optional<SelectorSpec> excluded;
  for (const Value& definition : definitions) {
    // As in dbt, an item with an `exclude` key is that exclusion and nothing else.
    if (!has_key(definition, "exclude")) {
      parts.push_back(parse_nested_definition(definition));
    } else if (excluded) {
      throw Error("a union or an intersection takes only one 'exclude'")
          .with_hint("list all exclusions under the same 'exclude'");
    } else {
      excluded = parse_exclusions(definition);
    }
  }
  SelectorSpec spec = make_set_spec(kind, std::move(parts));
  return excluded ? make_difference_spec(std::move(spec), std::move(*excluded)) : spec;
}

SelectorSpec parse_full_form(const Value& definition) {
  const auto depth = [&](std::string_view key) {
    return definition[key].is_truthy() ? parse_depth(definition[key].to_str()) : std::nullopt;
  };
  Criterion criterion{.value = definition["value"],
                      .childrens_parents = definition["childrens_parents"].is_truthy(),
                      .parents = definition["parents"].is_truthy(),
                      .children = definition["children"].is_truthy(),
                      .parents_depth = depth("parents_depth"),
                      .children_depth = depth("children_depth")};
  const Value& method = definition["method"];
  set_method(criterion,
             method.has_value() ? method.to_str() : get_default_method(criterion.value.to_str()));
  check_operators(criterion, definition.to_repr());

  SelectorSpec spec = make_criterion_spec(std::move(criterion));
  if (has_key(definition, "indirect_selection")) {
    spec.indirect = parse_indirect_selection(definition["indirect_selection"].to_str());
  }
  return has_key(definition, "exclude")
             ? make_difference_spec(std::move(spec), parse_exclusions(definition))
             : spec;
}

SelectorSpec parse_nested_definition(const Value& definition) {
  if (definition.is_string()) {
    return make_criterion_spec(parse_criterion(definition.as_string()));
  }
  if (has_key(definition, "union")) {
    return parse_set_operation(Kind::Union, get_required_list(definition, "union"));
  }
  if (has_key(definition, "intersection")) {
    return parse_set_operation(Kind::Intersection, get_required_list(definition, "intersection"));
  }
  if (has_key(definition, "method") && has_key(definition, "value")) {
    return parse_full_form(definition);
  }
  if (definition.is_dict() && definition.as_dict().size() == 1) {
    const auto& [method, value] = *definition.as_dict().begin();
    return parse_full_form(Dict{{"method", method}, {"value", value}});
  }
  throw Error(fmt::format("{} is not a selector definition", definition.to_repr()))
      .with_hint(
          "write text such as 'tag:nightly', a mapping with 'method' and 'value', or a 'union' or "
          "'intersection' of those");
}

}  // namespace

IndirectSelection parse_indirect_selection(std::string_view name) {
  using enum IndirectSelection;
  for (const auto& [known, mode] : {std::pair{"eager", Eager},
                                    {"cautious", Cautious},
                                    {"buildable", Buildable},
                                    {"empty", Empty}}) {
    if (equals_ignoring_case(name, known)) {
      return mode;
    }
  }
  throw Error(fmt::format("'{}' is not a mode of indirect selection", name))
      .with_hint("the modes are eager, cautious, buildable and empty");
}

Criterion parse_criterion(std::string_view text) {
  Criterion criterion;
  std::string_view rest = text;
  criterion.childrens_parents = rest.starts_with('@');
  rest.remove_prefix(criterion.childrens_parents ? 1 : 0);
  if (const std::size_t plus = rest.find_first_not_of(digits);
      plus != std::string_view::npos && rest[plus] == '+') {
    criterion.parents = true;
    criterion.parents_depth = parse_depth(rest.substr(0, plus));
    rest.remove_prefix(plus + 1);
  }
  if (const std::size_t plus = rest.find_last_not_of(digits);
      plus != std::string_view::npos && rest[plus] == '+') {
    criterion.children = true;
    criterion.children_depth = parse_depth(rest.substr(plus + 1));
    rest = rest.substr(0, plus);
  }
  if (const std::size_t colon = rest.find(':');
      colon != std::string_view::npos && is_method_name(rest.substr(0, colon))) {
    set_method(criterion, rest.substr(0, colon));
    rest.remove_prefix(colon + 1);
  } else {
    criterion.method = get_default_method(rest);
  }
  criterion.value = rest;
  check_operators(criterion, text);
  return criterion;
}

SelectorSpec parse_selection(std::span<const std::string> select,
                             std::span<const std::string> exclude) {
  const std::vector<std::string> default_criteria = {"fqn:*", "source:*"};
  SelectorSpec included = select.empty() ? parse_selector_arguments(default_criteria, false)
                                         : parse_selector_arguments(select, true);
  return make_difference_spec(std::move(included), parse_selector_arguments(exclude, true));
}

SelectorSpec parse_selector_definition(const Value& definition) {
  if ((has_key(definition, "union") || has_key(definition, "intersection")) &&
      definition.as_dict().size() > 1) {
    throw Error("a definition with 'union' or 'intersection' can have no other key")
        .with_hint("move the other keys, such as 'exclude', into its list");
  }
  return parse_nested_definition(definition);
}

}  // namespace drumlin
