#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "value/object.h"
#include "value/python/regex.h"

namespace drumlin {

/// An `re.MatchKey`.
class RegexMatch final : public Object {
 public:
  RegexMatch(std::shared_ptr<const Regex> regex, Value text, Regex::Groups groups)
      : regex_(std::move(regex)), text_(std::move(text)), groups_(std::move(groups)) {}

  std::string_view get_type_name() const override { return "re.Match"; }
  Value get_attribute(std::string_view name) override;
  Value get_item(const Value& key) override;
  std::string to_repr() override;

  /// Returns the text of the group with the number or name `key`, or `unmatched` if that group did
  /// not match.
  Value get_group(const Value& key, const Value& unmatched = Value::make_none()) const;
  /// The text of every numbered group.
  List get_groups(const Value& unmatched) const;
  /// Returns `replacement` with `\1`, `\g<name>` and escapes expanded.
  std::string expand_template(std::string_view replacement) const;

 private:
  std::optional<std::size_t> find_group_number(const Value& key) const;
  Regex::Span get_group_span(const Value& key) const;
  /// Returns the start and end offsets of the group `key`, in code points.
  List get_group_offsets(const Value& key) const;
  Value get_last_index() const;
  Value call_match_method(std::string_view name, const Arguments& arguments) const;

  std::shared_ptr<const Regex> regex_;
  Value text_;
  Regex::Groups groups_;
};

}  // namespace drumlin
