#include "analysis/definition_locations.h"

#include <algorithm>
#include <span>

#include "common/files.h"
#include "common/utf8.h"
#include "compiler/template_words.h"

namespace drumlin {
namespace {

/// How many lines after its key a setting's value is searched for.
constexpr std::size_t max_value_line_count = 30;

/// Returns no lines if `path` cannot be read.
std::vector<std::string> read_lines(const Project& project, const std::string& path) {
  try {
    return split_string(
        replace_substrings(read_text_file(project.invocation.project_dir / path), "\r\n", "\n"),
        "\n");
  } catch (const Error&) {
    return {};
  }
}

/// Returns the offset of `text` in `line`, where it must not be part of a longer word.
std::optional<std::size_t> find_whole_text(std::string_view line, std::string_view text) {
  const std::vector<std::string_view> words = split_words(line);
  if (const auto word = std::ranges::find(words, text); word != words.end()) {
    return static_cast<std::size_t>(word->begin() - line.begin());
  }
  const std::vector<std::string_view> parts = split_words(text);
  const bool is_word = parts.size() == 1 && parts.front() == text;
  return is_word || !line.contains(text) ? std::nullopt : std::optional(line.find(text));
}

/// Returns the index of the first of `lines` from `start` that contains `text`, or their count.
std::size_t find_line(std::span<const std::string> lines, std::size_t start,
                      std::string_view text) {
  while (start < lines.size() && !find_whole_text(lines[start], text)) {
    ++start;
  }
  return std::min(start, lines.size());
}

/// Returns the range of the YAML list item that has `name: NAME`, or an empty range.
std::pair<std::size_t, std::size_t> find_list_item(std::span<const std::string> lines,
                                                   std::string_view name) {
  std::size_t begin = find_line(lines, 0, name);
  while (begin < lines.size() && !find_whole_text(lines[begin], "name")) {
    begin = find_line(lines, begin + 1, name);
  }
  std::size_t end = std::min(begin + 1, lines.size());
  while (end < lines.size() &&
         lines[end].find_first_not_of(' ') > lines[begin].find_first_not_of(' ')) {
    ++end;
  }
  return {begin, end};
}

std::optional<SourcePosition> find_setting(const std::string& path,
                                           std::span<const std::string> lines, std::size_t start,
                                           std::string_view setting, std::string_view value) {
  const std::size_t key_index = find_line(lines, start, setting);
  if (key_index == lines.size()) {
    return std::nullopt;
  }
  lines = lines.first(std::min(lines.size(), key_index + max_value_line_count));
  const std::size_t value_index = find_line(lines, key_index, value);
  const std::size_t index = value_index < lines.size() ? value_index : key_index;
  const std::string_view line = lines[index];
  const std::optional<std::size_t> offset = find_whole_text(line, value);
  return SourcePosition{
      .location = {.file = path,
                   .line = static_cast<int>(index) + 1,
                   .column = offset
                                 ? static_cast<int>(count_code_points(line.substr(0, *offset))) + 1
                                 : 0},
      .excerpt = lines[index]};
}

/// Returns the path, relative to the project, of the YAML file that describes `node`, if any.
std::string get_properties_path(const Project& project, const Node& node) {
  if (const std::vector<std::string> parts = split_string(node.patch_path, "://");
      parts.size() == 2) {
    const Package* package = project.find_package(parts[0]);
    return (package != nullptr ? package->prefix : "") + parts[1];
  }
  return node.location.file.ends_with(".sql") ? "" : node.location.file;
}

}  // namespace

SourcePosition locate_node(const Project& project, const Node& node) {
  SourcePosition position{
      .location = {.file = node.location.file, .line = std::max(node.location.line, 1)}};
  const std::vector<std::string> lines = read_lines(project, node.location.file);
  if (const auto index = static_cast<std::size_t>(position.location.line - 1);
      index < lines.size()) {
    position.excerpt = lines[index];
  }
  return position;
}

std::optional<SourcePosition> locate_setting(const Project& project, const Node& node,
                                             std::string_view setting, std::string_view value) {
  if (node.location.file.ends_with(".sql") && node.raw_code.contains(setting)) {
    if (auto position = find_setting(node.location.file, read_lines(project, node.location.file),
                                     static_cast<std::size_t>(std::max(node.location.line, 1) - 1),
                                     setting, value)) {
      return position;
    }
  }
  const std::string path = get_properties_path(project, node);
  const std::vector<std::string> lines =
      path.empty() ? std::vector<std::string>() : read_lines(project, path);
  const auto [begin, end] = find_list_item(lines, node.name);
  return find_setting(path, std::span(lines).first(end), begin, setting, value);
}

Error make_error_at(SourcePosition position, ErrorCode code, std::string message) {
  if (position.location.file.starts_with("./")) {
    position.location.file.erase(0, 2);
  }
  Error error(std::move(position.location), std::move(message));
  error.excerpt = std::move(position.excerpt);
  error.code = code;
  error.kind = ErrorKind::Compilation;
  return error;
}

}  // namespace drumlin
