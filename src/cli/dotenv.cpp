#include "cli/dotenv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>

#include "adapters/snowflake/environment.h"
#include "common/error.h"
#include "common/text.h"
#include "common/text_cursor.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view horizontal_whitespace = " \t\f\v";
constexpr std::string_view whitespace = " \t\f\v\n";

/// These choose native code to load, which a file in a project must not do.
constexpr auto library_variables =
    std::to_array<std::string_view>({"LD_PRELOAD", "LD_AUDIT", "LD_LIBRARY_PATH",
                                     "DRUMLIN_DUCKDB_LIBRARY", "DRUMLIN_SNOWFLAKE_DRIVER"});

struct Assignment {
  std::string name;                  ///< Empty for a comment line.
  std::optional<std::string> value;  ///< Absent if there is no `=`.
};

bool is_dotenv_disabled() {
  const char* setting = std::getenv("PYTHON_DOTENV_DISABLED");
  return setting != nullptr &&
         std::ranges::contains(std::array{"1", "true", "t", "yes", "y"}, to_lower(setting));
}

std::optional<fs::path> find_dotenv_file() {
  std::error_code ignored;
  for (fs::path directory = fs::current_path(ignored);; directory = directory.parent_path()) {
    // A secrets manager may provide a named pipe. A virtual environment may be a directory `.env`.
    const fs::file_status status = fs::status(directory / ".env", ignored);
    if (fs::is_regular_file(status) || fs::is_fifo(status)) {
      return directory / ".env";
    }
    if (!directory.has_relative_path()) {
      return std::nullopt;
    }
  }
}

/// Reads the rest of a quoted value. Returns nothing if the closing `quote` is missing.
std::optional<std::string> parse_quoted_value(TextCursor& cursor, char quote) {
  constexpr std::string_view decoded = "\\'\"\a\b\f\n\r\t\v";
  const std::string_view escapes = quote == '"' ? R"(\'"abfnrtv)" : R"(\')";
  TextCursor lookahead = cursor;
  std::string value;
  while (!lookahead.is_at_end()) {
    const char character = lookahead.consume_chars(1).front();
    if (character == quote) {
      cursor = lookahead;
      return value;
    }
    const char escape = character == '\\' ? lookahead.consume_one_of(escapes) : '\0';
    value += escape != '\0' ? decoded[escapes.find(escape)] : character;
  }
  return std::nullopt;
}

/// Reads the text after `=` up to the end of the line, without a comment that follows a blank.
std::string parse_unquoted_value(TextCursor& cursor) {
  const std::string_view line = cursor.consume_until("\n");
  return std::string(trim_whitespace(line.substr(0, std::min(line.find(" #"), line.find("\t#")))));
}

/// Reads one entry, up to the end of its last line. Returns nothing on a syntax error.
std::optional<Assignment> parse_assignment(TextCursor& cursor) {
  if (cursor.consume_prefix("export ") || cursor.consume_prefix("export\t")) {
    cursor.consume_while(horizontal_whitespace);
  }
  Assignment assignment;
  if (cursor.peek_char() != '#') {
    const bool is_quoted = cursor.consume_prefix("'");
    assignment.name = cursor.consume_until(is_quoted ? "'\n" : "=# \t\f\v\n");
    if (assignment.name.empty() || (is_quoted && !cursor.consume_prefix("'"))) {
      return std::nullopt;
    }
    cursor.consume_while(horizontal_whitespace);
  }
  if (cursor.consume_prefix("=")) {
    TextCursor lookahead = cursor;
    lookahead.consume_while(horizontal_whitespace);
    if (const char quote = lookahead.consume_one_of("'\""); quote != '\0') {
      cursor = lookahead;
      assignment.value = parse_quoted_value(cursor, quote);
    } else {
      assignment.value = parse_unquoted_value(cursor);
    }
    if (!assignment.value) {
      return std::nullopt;
    }
  }
  const std::string_view rest = trim_whitespace(cursor.consume_until("\n"));
  return rest.empty() || rest.starts_with('#') ? std::optional(assignment) : std::nullopt;
}

/// Expands `${NAME}` and `${NAME:-DEFAULT}` from the environment, then from `file_variables`.
std::string expand_variables(std::string_view value,
                             const StringMap<std::optional<std::string>>& file_variables) {
  std::string expanded;
  for (TextCursor cursor(value); !cursor.is_at_end();) {
    TextCursor lookahead = cursor;
    if (lookahead.consume_prefix("${")) {
      const std::string name(lookahead.consume_until("}:"));
      const std::string_view fallback =
          lookahead.consume_prefix(":-") ? lookahead.consume_until("}") : "";
      if (lookahead.consume_prefix("}")) {
        if (const char* inherited = std::getenv(name.c_str())) {
          expanded += inherited;
        } else if (const auto found = file_variables.find(name); found != file_variables.end()) {
          expanded += found->second.value_or("");
        } else {
          expanded += fallback;
        }
        cursor = lookahead;
        continue;
      }
    }
    expanded += cursor.consume_chars(1);
  }
  return expanded;
}

/// Returns the text of the file with `\n` line ends and no byte order mark.
std::string read_dotenv_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    throw Error(fmt::format("cannot read {}", path.string()))
        .with_hint("make it readable, or set PYTHON_DOTENV_DISABLED=1");
  }
  std::string text(std::istreambuf_iterator<char>(stream), {});
  if (text.contains('\0')) {
    throw Error(fmt::format("{} contains a NUL byte", path.string())).with_hint("save it as UTF-8");
  }
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  return replace_substrings(replace_substrings(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace

std::vector<std::string> load_dotenv() {
  const std::optional<fs::path> path = is_dotenv_disabled() ? std::nullopt : find_dotenv_file();
  if (!path) {
    return {};
  }
  const std::string text = read_dotenv_file(*path);
  std::vector<std::string> warnings;
  StringMap<std::optional<std::string>> variables;
  TextCursor cursor(text);
  for (cursor.consume_while(whitespace); !cursor.is_at_end(); cursor.consume_while(whitespace)) {
    const std::string_view preceding(text.data(), text.size() - cursor.get_remaining_text().size());
    const auto add_warning = [&](std::string_view reason) {
      warnings.push_back(fmt::format("{}:{}: skipped: {}", path->string(),
                                     1 + std::ranges::count(preceding, '\n'), reason));
    };
    const std::optional<Assignment> assignment = parse_assignment(cursor);
    if (!assignment) {
      add_warning("expected NAME=VALUE, with any quote closed");
      cursor.consume_until("\n");
    } else if (std::ranges::contains(library_variables, assignment->name)) {
      add_warning(assignment->name + " can only be set in the shell");
    } else if (!assignment->name.empty() && !is_driver_variable(assignment->name)) {
      variables[assignment->name] = assignment->value.transform(
          [&](const std::string& value) { return expand_variables(value, variables); });
    }
  }
  for (const auto& [name, value] : variables) {
    if (value) {
      setenv(name.c_str(), value->c_str(), /*replace=*/0);
    }
  }
  return warnings;
}

}  // namespace drumlin
