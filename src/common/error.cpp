#include "common/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/utf8.h"

namespace drumlin {
namespace {

constexpr std::size_t max_excerpt_width = 160;

/// Formats `line` with a caret under `column`. A long line is truncated around `column`.
std::string format_excerpt(std::string_view line, int column) {
  std::size_t caret = column > 0 ? static_cast<std::size_t>(column) - 1 : 0;
  if (caret >= max_excerpt_width) {
    line.remove_prefix(get_byte_offset(line, caret - max_excerpt_width / 2));
    caret = max_excerpt_width / 2;
  }
  std::string visible_text(line.substr(0, get_byte_offset(line, max_excerpt_width)));
  std::ranges::replace(visible_text, '\t', ' ');
  std::string text = "\n    | " + visible_text;
  if (column > 0) {
    text += fmt::format("\n    | {}^", std::string(caret, ' '));
  }
  return text;
}

}  // namespace

std::string Location::to_string() const {
  std::string text = file;
  if (line > 0) {
    text += fmt::format("{}{}", file.empty() ? "line " : ":", line);
    if (column > 0) {
      text += fmt::format(":{}", column);
    }
  }
  return text;
}

Error::Error(std::string message) : message(std::move(message)) {}

Error::Error(Location location, std::string message)
    : message(std::move(message)), location(std::move(location)) {}

Error&& Error::with_hint(std::string hint_text) && {
  hint = std::move(hint_text);
  return std::move(*this);
}

Error&& Error::with_kind(ErrorKind new_kind) && {
  kind = new_kind;
  return std::move(*this);
}

Error&& Error::with_code(ErrorCode new_code) && {
  code = new_code;
  return std::move(*this);
}

std::string Error::format_diagnostic() const {
  std::string text = message;
  if (const std::string location_text = location.to_string(); !location_text.empty()) {
    text += "\n  --> " + location_text;
  }
  if (!excerpt.empty()) {
    text += format_excerpt(excerpt, location.column);
  }
  for (const std::string& call : trace) {
    text += "\n  " + call;
  }
  if (!hint.empty()) {
    text += "\n  hint: " + hint;
  }
  if (constexpr std::string_view no_break_space = "\u00a0";
      message.contains(no_break_space) || excerpt.contains(no_break_space)) {
    text +=
        "\n  note: the text above contains a no-break space (U+00A0), which is not an ordinary "
        "space";
  }
  return text;
}

void throw_collected_errors(std::vector<Error> errors) {
  if (errors.empty()) {
    return;
  }
  std::vector<Error> flattened;
  for (Error& error : errors) {
    std::vector<Error> nested = std::exchange(error.additional_errors, {});
    flattened.push_back(std::move(error));
    std::ranges::move(nested, std::back_inserter(flattened));
  }
  std::move(flattened.begin() + 1, flattened.end(),
            std::back_inserter(flattened.front().additional_errors));
  throw std::move(flattened.front());
}

}  // namespace drumlin
