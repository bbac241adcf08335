#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/modules.h"
#include "value/python/python_library.h"
#include "value/python/re_match.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

struct FlagName {
  std::string_view name;
  std::string_view letter;
  std::int64_t value;
};

constexpr FlagName flag_names[] = {
    {"IGNORECASE", "I", regex_ignore_case}, {"MULTILINE", "M", regex_multiline},
    {"DOTALL", "S", regex_dot_all},         {"UNICODE", "U", regex_unicode},
    {"VERBOSE", "X", regex_verbose},        {"ASCII", "A", regex_ascii}};

class Pattern final : public Object {
 public:
  explicit Pattern(std::shared_ptr<const Regex> compiled) : regex(std::move(compiled)) {}

  std::string_view get_type_name() const override { return "re.Pattern"; }
  Value get_attribute(std::string_view name) override;
  std::size_t compute_hash() override { return std::hash<std::string>{}(regex->pattern); }
  bool is_equal_to(const Value& other) override {
    return other.get_if<Pattern>() != nullptr && other.to_repr() == to_repr();
  }
  std::string to_repr() override {
    std::string flags;
    for (const FlagName& flag : flag_names) {
      if ((regex->flags & flag.value & ~regex_unicode) != 0) {
        flags += fmt::format("{}re.{}", flags.empty() ? ", " : "|", flag.name);
      }
    }
    return fmt::format("re.compile({}{})", quote_text(regex->pattern), flags);
  }

  const std::shared_ptr<const Regex> regex;
};

/// Iterates over the matches of `pattern` in `text`.
class MatchIterator {
 public:
  MatchIterator(const Value& pattern, Value text, const Value& start = {}, const Value& end = {})
      : regex_(pattern.get_if<Pattern>()->regex),
        text_(std::move(text)),
        window_(text_.as_string()) {
    const auto to_byte_offset = [&](const Value& position) {
      return get_byte_offset(window_, std::max<std::int64_t>(position.as_int(), 0));
    };
    start_ = start.has_value() ? to_byte_offset(start) : 0;
    window_ = window_.substr(0, end.has_value() ? to_byte_offset(end) : window_.size());
  }

  /// Returns none after the last match.
  Value find_next_match(Regex::Anchor anchor = Regex::Anchor::None) {
    if (start_ > window_.size()) {
      return Value::make_none();
    }
    std::optional<Regex::Groups> groups = last_.is_matched()
                                              ? regex_->find_next_match(window_, last_)
                                              : regex_->find_match(window_, start_, anchor);
    if (!groups) {
      return Value::make_none();
    }
    preceding_text_ = get_remaining_text().substr(
        0, groups->front().start - (window_.size() - get_remaining_text().size()));
    last_ = groups->front();
    return make_object<RegexMatch>(regex_, text_, std::move(*groups));
  }

  /// These return the text between the previous and the current match, and the text after the
  /// current match.
  std::string_view get_preceding_text() const { return preceding_text_; }
  std::string_view get_remaining_text() const {
    return window_.substr(last_.is_matched() ? last_.end : 0);
  }

 private:
  std::shared_ptr<const Regex> regex_;
  Value text_;
  std::string_view window_;
  std::size_t start_ = 0;
  Regex::Span last_;
  std::string_view preceding_text_;
};

MatchIterator make_match_iterator(const Value& pattern, const Arguments& arguments,
                                  std::string_view function) {
  const auto [text, start, end] =
      arguments.bind_parameters(function, {"string", "pos", "endpos"}, 1);
  return {pattern, text, start, end};
}

template <Regex::Anchor anchor>
Value call_search_method(const Value& pattern, const Arguments& arguments) {
  return make_match_iterator(pattern, arguments, "search").find_next_match(anchor);
}

Value call_finditer_method(const Value& pattern, const Arguments& arguments) {
  return make_iterator("callable_iterator",
                       [matches = make_match_iterator(pattern, arguments, "finditer")]() mutable {
                         const Value match = matches.find_next_match();
                         return match.is_none() ? std::nullopt : std::optional(match);
                       });
}

Value call_findall_method(const Value& pattern, const Arguments& arguments) {
  List found = to_list(call_finditer_method(pattern, arguments));
  for (Value& item : found) {
    const RegexMatch& match = *item.get_if<RegexMatch>();
    List groups = match.get_groups("");
    item = groups.size() > 1 ? Value::make_tuple(std::move(groups))
                             : match.get_group(groups.size(), "");
  }
  return found;
}

/// Calls `visit` with each match, up to `limit` matches unless it is zero, and returns the match
/// count.
template <class Visit>
std::int64_t visit_matches(MatchIterator& matches, const Value& limit, Visit visit) {
  const std::int64_t max_count = get_int_argument_or(limit, 0);
  std::int64_t count = 0;
  for (Value match;
       (max_count == 0 || count < max_count) && !(match = matches.find_next_match()).is_none();
       ++count) {
    visit(match);
  }
  return count;
}

Value call_subn_method(const Value& pattern, const Arguments& arguments) {
  const auto [replacement, text, limit] =
      arguments.bind_parameters("sub", {"repl", "string", "count"}, 2);
  const auto get_replacement = [&](const Value& match) -> Value {
    return replacement.is_object()
               ? call_value(replacement, {.positional = {match}})
               : match.get_if<RegexMatch>()->expand_template(replacement.as_string());
  };
  MatchIterator matches(pattern, text);
  std::string result;
  const std::int64_t count = visit_matches(matches, limit, [&](const Value& match) {
    const Value replaced = get_replacement(match);
    result.append(matches.get_preceding_text())
        .append(replaced.is_none() ? "" : replaced.as_string());
    check_text_size(result.size());
  });
  return Value::make_tuple({std::move(result.append(matches.get_remaining_text())), count});
}

Value call_sub_method(const Value& pattern, const Arguments& arguments) {
  return call_subn_method(pattern, arguments).as_list().front();
}

Value call_pattern_split_method(const Value& pattern, const Arguments& arguments) {
  const auto [text, limit] = arguments.bind_parameters("split", {"string", "maxsplit"}, 1);
  MatchIterator matches(pattern, text);
  List parts;
  visit_matches(matches, limit, [&](const Value& match) {
    parts.emplace_back(matches.get_preceding_text());
    std::ranges::move(match.get_if<RegexMatch>()->get_groups(Value::make_none()),
                      std::back_inserter(parts));
    check_item_count(parts.size());
  });
  parts.emplace_back(matches.get_remaining_text());
  return parts;
}

constexpr Method pattern_methods[] = {
    {"search", call_search_method<Regex::Anchor::None>},
    {"match", call_search_method<Regex::Anchor::Start>},
    {"fullmatch", call_search_method<Regex::Anchor::Both>},
    {"findall", call_findall_method},
    {"finditer", call_finditer_method},
    {"sub", call_sub_method},
    {"subn", call_subn_method},
    {"split", call_pattern_split_method},
};

Value Pattern::get_attribute(std::string_view name) {
  if (name == "pattern") {
    return regex->pattern;
  }
  if (name == "flags") {
    return regex->flags | ((regex->flags & regex_ascii) != 0 ? 0 : regex_unicode);
  }
  if (name == "groups") {
    return regex->group_count;
  }
  return name == "groupindex" ? regex->group_numbers
                              : bind_method(pattern_methods, Value(this), name);
}

Value compile_pattern(const Value& pattern, const Value& flags) {
  if (pattern.get_if<Pattern>() == nullptr) {
    return make_object<Pattern>(
        Regex::get_or_compile(pattern.as_string(), get_int_argument_or(flags, 0)));
  }
  if (flags.is_truthy()) {
    throw_error("cannot process flags argument with a compiled pattern");
  }
  return pattern;
}

/// Calls a module-level `re` function, which is the Pattern `method` with the pattern as the first
/// argument and the flags as the last.
Value call_module_function(const Method& method, const Arguments& arguments) {
  const auto call_with_pattern = [&](std::span<const Value> bound) {
    return method.body(compile_pattern(bound.front(), bound.back()),
                       {.positional = List(bound.begin() + 1, bound.end() - 1)});
  };
  if (method.name.starts_with("sub")) {
    return call_with_pattern(
        arguments.bind_parameters(method.name, {"pattern", "repl", "string", "count", "flags"}, 3));
  }
  if (method.name == "split") {
    return call_with_pattern(
        arguments.bind_parameters(method.name, {"pattern", "string", "maxsplit", "flags"}, 2));
  }
  return call_with_pattern(
      arguments.bind_parameters(method.name, {"pattern", "string", "flags"}, 2));
}

Value call_escape_function(const Arguments& arguments) {
  const auto [text] = arguments.bind_parameters("escape", {"pattern"});
  std::string escaped;
  for (const char character : text.as_string()) {
    escaped += std::string_view("\\.^$*+?{}[]()|-&~# \t\n\r\v\f").contains(character) ? "\\" : "";
    escaped += character;
  }
  return escaped;
}

}  // namespace

Value make_re_module() {
  Dict members{
      {"escape", make_function(call_escape_function)},
      {"compile", make_function([](const Arguments& arguments) {
         const auto [pattern, flags] =
             arguments.bind_parameters("compile", {"pattern", "flags"}, 1);
         return compile_pattern(pattern, flags);
       })},
      {"NOFLAG", 0},
  };
  for (const Method& method : pattern_methods) {
    members.set_value(method.name, make_function(std::bind_front(call_module_function, method)));
  }
  for (const FlagName& flag : flag_names) {
    members.set_value(flag.name, flag.value);
    members.set_value(flag.letter, flag.value);
  }
  return make_record("module", std::move(members));
}

}  // namespace drumlin
