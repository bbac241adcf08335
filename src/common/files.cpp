#include "common/files.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/hash.h"
#include "common/open_file.h"
#include "common/text.h"
#include "common/utf8.h"

namespace drumlin {

std::string read_file(const std::filesystem::path& path) {
  OpenFile file = OpenFile::open_for_reading(path);
  std::string bytes(file.get_size() + 1, '\0');
  std::size_t bytes_read = 0;
  while (const std::size_t count = file.read_bytes(std::span(bytes).subspan(bytes_read))) {
    bytes_read += count;
    if (bytes_read == bytes.size()) {
      bytes.resize(bytes_read * 2);
    }
  }
  bytes.resize(bytes_read);
  return bytes;
}

std::string read_text_file(const std::filesystem::path& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.starts_with(byte_order_mark)) {
    text.erase(0, byte_order_mark.size());
  }
  // A zero byte is valid UTF-8, but in a text file it indicates UTF-16.
  const std::size_t invalid_offset =
      std::min(find_invalid_utf8(text).value_or(text.npos), text.find('\0'));
  if (invalid_offset != text.npos) {
    const auto line =
        std::ranges::count(std::string_view(text).substr(0, invalid_offset), '\n') + 1;
    throw Error({.file = path.string(), .line = static_cast<int>(line)},
                fmt::format("{} is not UTF-8 text: it contains the byte 0x{:02X}", path.string(),
                            static_cast<unsigned char>(text[invalid_offset])))
        .with_hint("save the file with the UTF-8 encoding");
  }
  return text;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  OpenFile file = OpenFile::open_for_writing(path);
  file.write_bytes(content);
  file.close_file();
}

void write_file_if_changed(const std::filesystem::path& path, std::string_view content) {
  std::error_code size_error;
  if (std::filesystem::file_size(path, size_error) != content.size() ||
      read_file(path) != content) {
    write_file(path, content);
  }
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  replace_file(path, [&](OpenFile& file) { file.write_bytes(content); });
}

void replace_file(const std::filesystem::path& path, const std::function<void(OpenFile&)>& write) {
  const std::filesystem::path temporary_path =
      path.parent_path() / fmt::format(".{}.tmp", generate_uuid());
  std::error_code filesystem_error;
  try {
    OpenFile file = OpenFile::open_for_writing(temporary_path);
    write(file);
    file.close_file();
    std::filesystem::rename(temporary_path, path, filesystem_error);
    if (filesystem_error) {
      throw Error(fmt::format("Cannot write {}: {}", path.string(), filesystem_error.message()));
    }
  } catch (Error& error) {
    std::filesystem::remove(temporary_path, filesystem_error);
    error.message = replace_substrings(error.message, temporary_path.string(), path.string());
    throw;
  } catch (...) {
    std::filesystem::remove(temporary_path, filesystem_error);
    throw;
  }
}

}  // namespace drumlin
