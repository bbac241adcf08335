#include "ingest/data_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include "common/text.h"
#include "common/time.h"

namespace drumlin {
namespace {

/// The coarsest timestamp resolution of a common file system.
constexpr std::chrono::seconds clock_tick{2};

}  // namespace

FileStamp read_file_stamp(const DataFile& file) {
  struct stat status{};
  if (stat(file.path.c_str(), &status) != 0) {
    throw make_file_error(
        file, 0,
        fmt::format("cannot read {}: {}", file.name, std::generic_category().message(errno)));
  }
  const timespec changed = status.st_ctim;
  const timespec modified = status.st_mtim;
  return {.size = status.st_size,
          .text = fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, changed.tv_sec,
                              changed.tv_nsec, modified.tv_sec, modified.tv_nsec),
          .is_stamp_reliable =
              Instant(std::chrono::seconds(changed.tv_sec + 1)) + clock_tick < get_current_time()};
}

void require_unchanged(const DataFile& file, const FileStamp& stamp) {
  if (read_file_stamp(file).text != stamp.text) {
    throw make_file_error(file, 0, fmt::format("{} changed while it was being read", file.name))
        .with_hint(
            "run again once it is complete; write each file under a temporary name, and "
            "then rename it");
  }
}

Error make_file_error(const DataFile& file, int line, std::string message) {
  return Error({.file = file.name, .line = line}, std::move(message))
      .with_code(ErrorCode::InvalidFile);
}

std::string render_path_literal(const Syntax& syntax, const std::filesystem::path& path) {
  std::string pattern;
  for (const char character : path.string()) {
    const bool is_wildcard = character == '*' || character == '?' || character == '[';
    pattern += is_wildcard ? fmt::format("[{}]", character) : std::string(1, character);
  }
  return syntax.render_literal(pattern);
}

std::string render_file_arguments(const Syntax& syntax, const std::filesystem::path& path) {
  return render_path_literal(syntax, path) + ", hive_partitioning=false";
}

Error make_unreadable_error(const DataFile& file, const Error& cause) {
  std::string message = replace_substrings(cause.message, file.path.string(), file.name);
  for (const std::string_view advice : {"\nPossible", "\nTry ", "\nLINE ", "\n  file = "}) {
    message.resize(std::min(message.size(), message.find(advice)));
  }
  return make_file_error(file, 0,
                         fmt::format("cannot read {}: {}", file.name, trim_whitespace(message)));
}

}  // namespace drumlin
