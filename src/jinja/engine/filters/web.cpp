#include <algorithm>
#include <array>
#include <charconv>

#include "common/text.h"
#include "jinja/engine/builtins.h"
#include "jinja/engine/filters/text_formatting.h"
#include "value/json.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

// The filters that write or read HTML, URLs and JSON.
namespace drumlin::engine {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string replace_characters(std::string_view text, std::string_view characters,
                               std::span<const std::string_view> replacements) {
  std::string replaced;
  for (const char character : text) {
    if (const std::size_t index = characters.find(character); index != npos) {
      replaced += replacements[index];
    } else {
      replaced += character;
    }
  }
  check_text_size(replaced.size());
  return replaced;
}

Value apply_escape_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("escape", arguments);
  return escape_html(input.to_str());
}

Value apply_tojson_filter(const Value& input, const Arguments& arguments) {
  static constexpr std::array<std::string_view, 4> escapes{"\\u003c", "\\u003e", "\\u0026",
                                                           "\\u0027"};
  const auto [indent] = arguments.bind_parameters("tojson", {"indent"}, 0);
  JsonStyle style{.sort_keys = true, .objects_as_text = false};
  if (indent.has_value()) {
    const std::int64_t width = std::max<std::int64_t>(indent.as_int(), 0);
    check_text_size(width);
    style.indent = static_cast<int>(width);
  }
  require_defined(input);
  return replace_characters(to_json(input, style), "<>&'", escapes);
}

std::string quote_url(std::string_view text, bool in_query) {
  std::string quoted;
  for (const char c : text) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
        std::string_view(in_query ? "_.-~" : "_.-~/").contains(c)) {
      quoted += c;
    } else {
      quoted += c == ' ' && in_query ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  check_text_size(quoted.size());
  return quoted;
}

Value apply_urlencode_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("urlencode", arguments);
  if (input.is_string() || !is_iterable(input)) {
    return quote_url(input.to_str(), false);
  }
  std::vector<std::string> fields;
  for (const Value& entry : to_list(input.is_dict() ? call_method(input, "items", {}) : input)) {
    const List pair = to_list(entry);
    if (pair.size() != 2) {
      throw_error("urlencode() needs pairs, not {}", entry.to_repr());
    }
    fields.push_back(quote_url(pair[0].to_str(), true) + "=" + quote_url(pair[1].to_str(), true));
  }
  return join_strings(fields, "&");
}

Value apply_xmlattr_filter(const Value& input, const Arguments& arguments) {
  const bool leading_space =
      get_argument_or(arguments.bind_parameters("xmlattr", {"autospace"}, 0)[0], true).is_truthy();
  std::string text;
  for (const auto& [key, value] : input.as_dict()) {
    if (!value.has_value()) {
      continue;
    }
    if (key.as_string().find_first_of(" \t\n\r\f\v/>=") != npos) {
      throw_error("Invalid character in attribute name: {}", key.to_repr());
    }
    text += fmt::format(R"({}{}="{}")", leading_space || !text.empty() ? " " : "",
                        escape_html(key.as_string()), escape_html(value.to_str()));
  }
  return text;
}

std::string remove_delimited_spans(std::string_view text, std::string_view open,
                                   std::string_view close) {
  std::string kept;
  for (std::size_t start = text.find(open); start != npos; start = text.find(open)) {
    const std::size_t end = text.find(close, start);
    if (end == npos) {
      break;
    }
    kept += text.substr(0, start);
    text.remove_prefix(end + close.size());
  }
  return kept.append(text);
}

/// Decodes a numeric character reference or a common named entity. Returns nullopt for any other
/// `name`.
std::optional<char32_t> decode_html_entity(std::string_view name) {
  static constexpr std::array<std::string_view, 6> names{"amp", "lt", "gt", "quot", "apos", "nbsp"};
  if (const auto* found = std::ranges::find(names, name); found != names.end()) {
    return U"&<>\"'\u00a0"[found - names.begin()];
  }
  if (!name.starts_with('#')) {
    return std::nullopt;
  }
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  std::uint32_t code = 0;
  const auto read =
      std::from_chars(name.begin() + (is_hex ? 2 : 1), name.end(), code, is_hex ? 16 : 10);
  return read.ptr == name.end() && code > 0 && code <= 0x10FFFF ? std::optional<char32_t>(code)
                                                                : std::nullopt;
}

std::string unescape_html(std::string_view text) {
  constexpr std::size_t max_entity_size = 12;
  std::string unescaped;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const std::size_t size =
        text[offset] == '&' ? text.substr(offset, max_entity_size).find(';') : npos;
    if (const auto character =
            size == npos ? std::nullopt : decode_html_entity(text.substr(offset + 1, size - 1))) {
      append_code_point(unescaped, *character);
      offset += size;
    } else {
      unescaped += text[offset];
    }
  }
  return unescaped;
}

Value apply_striptags_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("striptags", arguments);
  const Value text =
      remove_delimited_spans(remove_delimited_spans(input.to_str(), "<!--", "-->"), "<", ">");
  return unescape_html(join_strings(call_method(text, "split", {}).as_strings(), " "));
}

}  // namespace

std::string escape_html(std::string_view text) {
  static constexpr std::array<std::string_view, 5> entities{"&amp;", "&lt;", "&gt;", "&#39;",
                                                            "&#34;"};
  return replace_characters(text, "&<>'\"", entities);
}

std::span<const NamedBuiltin> get_web_filters() {
  static constexpr auto filters = std::to_array<NamedBuiltin>({
      {"e", apply_escape_filter},
      {"escape", apply_escape_filter},
      {"forceescape", apply_escape_filter},
      {"striptags", apply_striptags_filter},
      {"tojson", apply_tojson_filter},
      {"urlencode", apply_urlencode_filter},
      {"urlize", apply_urlize_filter},
      {"xmlattr", apply_xmlattr_filter},
  });
  return filters;
}

}  // namespace drumlin::engine
