#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace drumlin {

/// A large JSON object that is serialised in parallel and never held in memory in full.
class JsonFile {
 public:
  /// Appends `"key":value` for the entry at `index`. Called concurrently.
  using AppendEntry = std::function<void(std::string& out, std::size_t index)>;

  void add_value(std::string_view key, const Value& value);
  void add_object(std::string_view key, std::size_t entry_count, AppendEntry append_entry);

  /// Writes the file with secrets masked. A reader sees either the old content or the new.
  void write_to_file(const std::filesystem::path& path) const;

 private:
  /// The entries with indexes in [`first`, `last`), and the text that surrounds them.
  struct Chunk {
    std::string prefix;
    std::size_t appender_index = 0;
    std::size_t first = 0;
    std::size_t last = 0;
    std::string_view suffix;
  };

  std::string format_key_prefix(std::string_view key) const;
  void serialize_chunk(const Chunk& chunk, std::string& out) const;

  std::vector<Chunk> chunks_;
  std::vector<AppendEntry> appenders_;
};

/// Appends `"key":`.
void append_json_key(std::string& out, std::string_view key);

}  // namespace drumlin
