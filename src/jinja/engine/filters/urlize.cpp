#include <algorithm>
#include <array>
#include <set>

#include "common/text.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/filters/text_formatting.h"
#include "jinja/engine/source_text.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

bool has_only_characters(std::string_view text, std::string_view allowed, std::size_t min_length,
                         std::size_t max_length) {
  return text.size() >= min_length && text.size() <= max_length &&
         text.find_first_not_of(allowed) == npos;
}

/// Whether `text` has at least `min_length` characters, each a word character or in
/// `extra_characters`.
bool is_label(std::string_view text, std::u32string_view extra_characters,
              std::size_t min_length = 1) {
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t character = read_code_point(text, offset);
    if (!is_word_character(character) && !extra_characters.contains(character)) {
      return false;
    }
  }
  return count_code_points(text) >= min_length;
}

bool is_numeric_host(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    return has_only_characters(host.substr(1, host.size() - 2), "0123456789abcdef:", 2, 39) &&
           std::ranges::count(host, ':') >= 2;
  }
  const std::vector<std::string> parts = split_string(host, ".");
  return parts.size() == 4 && std::ranges::all_of(parts, [](const auto& part) {
           return has_only_characters(part, digits, 1, 3);
         });
}

/// Unless `has_prefix` is true (a scheme or `www.`), `host` must end in one of `known_domains`.
bool is_named_host(std::string_view host, bool has_prefix) {
  static constexpr std::array<std::string_view, 8> known_domains{"com", "net", "int",  "edu",
                                                                 "gov", "org", "info", "mil"};
  std::vector<std::string> labels = split_string(host, ".");
  const std::string last = std::move(labels.back());
  labels.pop_back();
  const bool has_valid_domain =
      has_prefix ? has_only_characters(last, "abcdefghijklmnopqrstuvwxyz", 2, 63) ||
                       (last.starts_with("xn--") && is_label(last.substr(4), U"%", 2))
                 : !labels.empty() && std::ranges::contains(known_domains, last);
  return has_valid_domain && std::ranges::all_of(labels, [&](const std::string& label) {
           return is_label(label, U"%-", has_prefix ? 1 : 2);
         });
}

bool has_web_scheme(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

bool is_web_address(std::string_view word) {
  const std::string lower = to_lower(word);
  const bool has_scheme = has_web_scheme(lower);
  std::string_view host = std::string_view(lower).substr(has_scheme ? lower.find('/') + 2 : 0);
  host = host.substr(0, host.find_first_of("/?#"));
  if (const std::size_t colon = host.rfind(':');
      colon != npos && has_only_characters(host.substr(colon + 1), digits, 1, 5)) {
    host = host.substr(0, colon);
  }
  return is_named_host(host, has_scheme || host.starts_with("www.")) ||
         (has_scheme && is_numeric_host(host));
}

bool is_mail_address(std::string_view word) {
  const std::size_t at_sign_offset = word.rfind('@');
  const std::string_view host = word.substr(at_sign_offset + 1);
  return at_sign_offset != npos && at_sign_offset > 0 && host.contains('.') &&
         is_label(host, U".-") && host.find_first_of(".-") > 0 &&
         is_label(host.substr(host.rfind('.') + 1), U"");
}

std::size_t count_occurrences(std::string_view text, std::string_view part) {
  return split_string(text, part).size() - 1;
}

/// Strips leading and trailing punctuation from the HTML-escaped `word`, but keeps each `)` or
/// `&gt;` that balances an opening one.
std::string_view strip_punctuation(std::string_view word) {
  while (word.starts_with('(') || word.starts_with("&lt;")) {
    word.remove_prefix(word.starts_with('(') ? 1 : 4);
  }
  std::string_view core = word;
  while (core.ends_with("&gt;") ||
         (!core.empty() && std::string_view(").,").contains(core.back()))) {
    core.remove_suffix(core.ends_with(';') ? 4 : 1);
  }
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [open, close] : {Pair{"(", ")"}, Pair{"&lt;", "&gt;"}}) {
    const std::size_t opened = count_occurrences(core, open);
    for (std::size_t remaining = opened > count_occurrences(core, close) ? opened : 0;
         remaining > 0; --remaining) {
      if (const std::size_t offset = word.find(close, core.size()); offset != npos) {
        core = word.substr(0, offset + close.size());
      }
    }
  }
  return core;
}

struct LinkFormatter {
  std::string format_link(std::string_view word) const {
    if (is_web_address(word)) {
      const bool is_truncated =
          limit.has_value() && std::cmp_greater(count_code_points(word), limit.as_int());
      return fmt::format(R"(<a href="{}{}"{}>{}</a>)", has_web_scheme(word) ? "" : "https://", word,
                         attributes,
                         is_truncated ? get_slice(word, {}, limit, {}).to_str() + "..." : word);
    }
    const bool has_prefix = word.starts_with("mailto:");
    const std::string_view mail = word.substr(has_prefix ? 7 : 0);
    if (is_mail_address(mail) && (has_prefix || !(mail.starts_with("www.") ||
                                                  mail.starts_with('@') || mail.contains(':')))) {
      return fmt::format(R"(<a href="mailto:{0}">{0}</a>)", mail);
    }
    const bool has_scheme = std::ranges::any_of(schemes, [&](const std::string& scheme) {
      return word != scheme && word.starts_with(scheme);
    });
    return has_scheme ? fmt::format(R"(<a href="{0}"{1}>{0}</a>)", word, attributes)
                      : std::string(word);
  }

  Value limit;
  std::string attributes;
  std::vector<std::string> schemes;
};

std::string format_link_attributes(const Value& relation, bool no_follow, const Value& target) {
  std::set<std::string> relations{"noopener"};
  if (relation.is_truthy()) {
    relations.insert_range(call_method(relation, "split", {}).as_strings());
  }
  if (no_follow) {
    relations.emplace("nofollow");
  }
  const std::vector<std::string> sorted(relations.begin(), relations.end());
  return fmt::format(R"( rel="{}")", escape_html(join_strings(sorted, " "))) +
         (target.is_truthy() ? fmt::format(R"( target="{}")", escape_html(target.to_str())) : "");
}

}  // namespace

Value apply_urlize_filter(const Value& input, const Arguments& arguments) {
  const auto [limit, no_follow, target, relation, schemes] = arguments.bind_parameters(
      "urlize", {"trim_url_limit", "nofollow", "target", "rel", "extra_schemes"}, 0);
  const LinkFormatter formatter{
      limit, format_link_attributes(relation, no_follow.is_truthy(), target), schemes.as_strings()};
  const std::string escaped = escape_html(input.to_str());
  const std::string_view text = escaped;
  std::string linked;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t word_end = skip_word(text, offset);
    const std::size_t end = skip_space(text, word_end);
    const std::string_view core = strip_punctuation(text.substr(offset, word_end - offset));
    linked.append(text.begin() + offset, core.begin()).append(formatter.format_link(core));
    linked.append(core.end(), text.begin() + end);
    check_text_size(linked.size());
    offset = end;
  }
  return linked;
}

}  // namespace drumlin::engine
