#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace drumlin {

class OpenFile;

/// Returns the contents of `path`. Every function in this header throws an Error that names the
/// path and the cause on failure.
std::string read_file(const std::filesystem::path& path);

/// Returns the contents of `path` without a byte order mark. Throws unless the file is UTF-8.
std::string read_text_file(const std::filesystem::path& path);

/// Writes `content` to `path`, creating its parent directories. Cheap enough to call for thousands
/// of small files.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Like `write_file`, but skips the write if `path` already contains `content`. Comparing costs far
/// less than rewriting.
void write_file_if_changed(const std::filesystem::path& path, std::string_view content);

/// Like `write_file`, but atomic: a concurrent reader or a crash sees either the old or the new
/// content.
void replace_file(const std::filesystem::path& path, std::string_view content);
/// Atomically replaces `path` with the content that `write` streams to the file.
void replace_file(const std::filesystem::path& path, const std::function<void(OpenFile&)>& write);

}  // namespace drumlin
