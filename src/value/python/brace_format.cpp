#include <algorithm>

#include "value/operations.h"
#include "value/python/errors.h"
#include "value/python/format_spec.h"
#include "value/python/limits.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

/// Parses one component of a field name: an integer index if `text` is all digits, otherwise a
/// string key.
Value parse_field_key(std::string_view text) {
  TextCursor cursor(text);
  const std::optional<int> index = cursor.read_integer(1, 9);
  return index && cursor.is_at_end() ? Value(*index) : Value(text);
}

/// Returns the text up to the field's closing brace, and consumes the brace too.
std::string_view consume_format_spec(TextCursor& cursor) {
  const std::string_view rest = cursor.get_remaining_text();
  int depth = 1;
  for (std::size_t size = 0; size < rest.size(); ++size) {
    depth += rest[size] == '{' ? 1 : rest[size] == '}' ? -1 : 0;
    if (depth == 0) {
      return cursor.consume_chars(size + 1).substr(0, size);
    }
  }
  throw_error("expected '}}' before end of string");
}

class BraceFormatter {
 public:
  explicit BraceFormatter(const Arguments& arguments) : arguments_(arguments) {}

  std::string expand_format(std::string_view format, int depth) {
    TextCursor cursor(format);
    std::string text(cursor.consume_until("{}"));
    for (; !cursor.is_at_end(); text += cursor.consume_until("{}")) {
      const char brace = cursor.consume_chars(1).front();
      if (cursor.consume_prefix({&brace, 1})) {
        text += brace;
      } else if (brace == '}') {
        throw_error("Single '}}' encountered in format string");
      } else if (depth > 1) {
        throw_error("Max string recursion exceeded");
      } else {
        text += expand_field(cursor, depth);
        check_text_size(text.size());
      }
    }
    return text;
  }

 private:
  std::string expand_field(TextCursor& cursor, int depth) {
    const std::string_view name = cursor.consume_until(".[!:{}");
    Value value = get_argument(name);
    while (const char accessor = cursor.consume_one_of(".[")) {
      require_defined(value);
      value = accessor == '.' ? resolve_attribute(value, cursor.consume_until(".[!:{}"))
                              : resolve_item(value, parse_field_key(cursor.consume_until("]")));
      if (accessor == '[' && !cursor.consume_prefix("]")) {
        throw_error("Missing ']' in format string");
      }
    }
    if (cursor.consume_prefix("!") && !cursor.is_at_end()) {
      value = convert_to_text(value, cursor.consume_chars(1).front());
    }
    if (!cursor.consume_prefix(":") && cursor.peek_char() != '}') {
      throw_error("expected ':' or '}}' in a field of the format string");
    }
    return format_value(value, expand_format(consume_format_spec(cursor), depth + 1));
  }

  Value get_argument(std::string_view name) {
    const Value key = name.empty() ? next_automatic_index_++ : parse_field_key(name);
    if (key.is_string()) {
      const auto found =
          std::ranges::find(arguments_.named, name, &std::pair<std::string, Value>::first);
      if (found == arguments_.named.end()) {
        throw_error("the format string needs an argument named '{}'", name);
      }
      return found->second;
    }
    has_manual_numbering_ = has_manual_numbering_ || !name.empty();
    if (has_manual_numbering_ && next_automatic_index_ > 0) {
      throw_error("cannot switch between manual and automatic field numbering");
    }
    if (key.as_int() >= std::ssize(arguments_.positional)) {
      throw_error("Replacement index {} out of range for positional args tuple", key.as_int());
    }
    return arguments_.positional[key.as_int()];
  }

  const Arguments& arguments_;
  int next_automatic_index_ = 0;
  bool has_manual_numbering_ = false;
};

}  // namespace

std::string apply_brace_format(std::string_view format, const Arguments& arguments) {
  return BraceFormatter(arguments).expand_format(format, 0);
}

}  // namespace drumlin
