#include "parser/test_names.h"

#include <algorithm>
#include <cctype>

#include "common/hash.h"
#include "common/text.h"

namespace drumlin {
namespace {

constexpr std::size_t max_name_length = 63;
constexpr std::size_t prefix_length = 30;
constexpr std::size_t suffix_length = 10;

std::vector<const Dict::Entry*> sort_entries(const Dict& dict) {
  std::vector<const Dict::Entry*> entries;
  entries.reserve(dict.size());
  for (const Dict::Entry& entry : dict) {
    entries.push_back(&entry);
  }
  std::ranges::sort(entries, [](const Dict::Entry* left, const Dict::Entry* right) {
    return left->first.is_int() && right->first.is_int()
               ? left->first.as_int() < right->first.as_int()
               : left->first.to_str() < right->first.to_str();
  });
  return entries;
}

/// Replaces each run of characters other than letters, digits and `_` with one `_`.
std::string sanitize_identifier(const Value& value) {
  std::string word;
  bool in_run = false;
  for (const char c : value.to_str()) {
    const bool is_allowed = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
    if (is_allowed || !in_run) {
      word += is_allowed ? c : '_';
    }
    in_run = !is_allowed;
  }
  return word;
}

std::string_view truncate_to_characters(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_character = (static_cast<unsigned char>(text[i]) & 0xC0U) != 0x80U;
    if (starts_character && count-- == 0) {
      return text.substr(0, i);
    }
  }
  return text;
}

/// Appends Python's `repr` of `value`, with dict keys sorted and scalars converted to strings.
void append_canonical_repr(std::string& out, const Value& value) {
  const char* separator = "";
  if (value.is_dict()) {
    out += '{';
    for (const Dict::Entry* entry : sort_entries(value.as_dict())) {
      out.append(std::exchange(separator, ", ")).append(entry->first.to_repr()).append(": ");
      append_canonical_repr(out, entry->second);
    }
    out += '}';
  } else if (value.is_list()) {
    out += '[';
    for (const Value& item : value.as_list()) {
      append_canonical_repr(out.append(std::exchange(separator, ", ")), item);
    }
    out += ']';
  } else {
    out += value.is_string() ? value.to_repr() : Value(value.to_str()).to_repr();
  }
}

}  // namespace

TestNames make_test_names(std::string_view subject, const Dict& arguments) {
  std::vector<std::string> words;
  for (const Dict::Entry* entry : sort_entries(arguments)) {
    const auto& [key, value] = *entry;
    if (value.is_dict()) {
      for (const Dict::Entry& part : value.as_dict()) {
        words.push_back(sanitize_identifier(part.second));
      }
    } else if (value.is_list()) {
      std::ranges::transform(value.as_list(), std::back_inserter(words), sanitize_identifier);
    } else if (key != "model") {
      words.push_back(sanitize_identifier(value));
    }
  }
  const std::string full = std::string(subject) + '_' + join_strings(words, "__");
  if (truncate_to_characters(full, max_name_length).size() == full.size()) {
    return {full, full};
  }
  return {full, std::string(truncate_to_characters(subject, prefix_length)) + '_' +
                    compute_md5_hex(full)};
}

std::string compute_test_id_suffix(std::string_view name, const GenericTest& test) {
  std::string text(name);
  append_canonical_repr(text, Dict{{"kwargs", test.arguments},
                                   {"name", test.name},
                                   {"namespace", test.package.empty() ? "None" : test.package}});
  const std::string digest = compute_md5_hex(text);
  return digest.substr(digest.size() - suffix_length);
}

}  // namespace drumlin
