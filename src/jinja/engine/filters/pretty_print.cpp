#include <algorithm>

#include "jinja/engine/filters/text_formatting.h"
#include "jinja/engine/source_text.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

namespace drumlin::engine {
namespace {

constexpr std::size_t max_line_width = 80;

/// Keys that cannot be compared are sorted by type name.
bool is_key_less(const Value& left, const Value& right) {
  const bool ordered = (is_number(left) && is_number(right)) ||
                       (left.get_kind() == right.get_kind() && left.has_value());
  return ordered ? compare_values(left, right) < 0 : left.get_type_name() < right.get_type_name();
}

Value sort_keys_recursively(const Value& value) {
  const DepthGuard guard;
  if (value.is_list()) {
    List items = value.as_list();
    std::ranges::transform(items, items.begin(), sort_keys_recursively);
    return value.get_kind() == Value::Kind::Tuple ? Value::make_tuple(std::move(items))
                                                  : std::move(items);
  }
  if (!value.is_dict()) {
    return value;
  }
  List keys = to_list(value);
  std::ranges::stable_sort(keys, is_key_less);
  Dict sorted;
  for (const Value& key : keys) {
    sorted.set_value(key, sort_keys_recursively(*value.as_dict().find_value(key)));
  }
  return sorted;
}

/// Whether `text`, starting at `column`, leaves `reserved` columns free on its line.
bool fits_on_line(std::string_view text, std::size_t column, std::size_t reserved) {
  return column + count_code_points(text) + reserved <= max_line_width;
}

/// Splits `text` at word boundaries into string literals that each fit on a line, where possible.
std::vector<std::string> split_literal(std::string_view text, std::size_t column,
                                       std::size_t reserved) {
  std::vector<std::string> literals;
  for (const std::string_view line : split_lines(text, true)) {
    std::size_t start = 0;
    for (std::size_t offset = 0; offset < line.size();) {
      const std::size_t end = skip_space(line, skip_word(line, offset));
      const bool is_last = line.begin() + end == text.end();
      if (offset > start && !fits_on_line(quote_text(line.substr(start, end - start)), column,
                                          is_last ? reserved : 0)) {
        literals.push_back(quote_text(line.substr(start, offset - start)));
        start = offset;
      }
      offset = end;
    }
    literals.push_back(quote_text(line.substr(start)));
  }
  return literals;
}

class PrettyWriter {
 public:
  std::string text;

  void write_value(const Value& value, std::size_t column, std::size_t reserved) {
    const std::string single_line = value.to_repr();
    const bool can_break = value.is_list() || value.is_dict() || value.is_string();
    if (!can_break || !value.is_truthy() || fits_on_line(single_line, column, reserved)) {
      text += single_line;
    } else if (value.is_string()) {
      write_string(value.as_string(), column, reserved);
    } else {
      const bool is_single = value.get_kind() == Value::Kind::Tuple && get_length(value) == 1;
      const std::string_view closer =
          std::string_view(single_line).substr(single_line.size() - (is_single ? 2 : 1));
      text += single_line.front();
      write_members(value, column + 1, reserved + closer.size());
      text += closer;
    }
    check_text_size(text.size());
  }

 private:
  void start_line(std::size_t column) { text.append("\n").append(column, ' '); }

  void write_members(const Value& value, std::size_t column, std::size_t reserved) {
    const List members = to_list(value);
    for (const Value& member : members) {
      const bool is_last = &member == &members.back();
      const std::string label = value.is_dict() ? member.to_repr() + ": " : "";
      text += label;
      write_value(value.is_dict() ? *value.as_dict().find_value(member) : member,
                  column + count_code_points(label), is_last ? reserved : 1);
      if (!is_last) {
        text += ',';
        start_line(column);
      }
    }
  }

  void write_string(std::string_view content, std::size_t column, std::size_t reserved) {
    const std::size_t parenthesis_width = column == 0 ? 1 : 0;
    const auto literals =
        split_literal(content, column + parenthesis_width, reserved + parenthesis_width);
    const bool in_parentheses = parenthesis_width > 0 && literals.size() > 1;
    text += in_parentheses ? "(" : "";
    for (const std::string& literal : literals) {
      if (&literal != &literals.front()) {
        start_line(column + parenthesis_width);
      }
      text += literal;
    }
    text += in_parentheses ? ")" : "";
  }
};

}  // namespace

std::string format_pretty_text(const Value& value) {
  PrettyWriter writer;
  writer.write_value(sort_keys_recursively(value), 0, 0);
  return std::move(writer.text);
}

}  // namespace drumlin::engine
