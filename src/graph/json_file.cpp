#include "graph/json_file.h"

#include <algorithm>

#include "common/files.h"
#include "common/log.h"
#include "common/open_file.h"
#include "common/parallel.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::size_t entries_per_chunk = 128;
constexpr std::size_t chunks_per_batch = 32;

/// Masks inside strings only, so that a secret such as `1` or `true` cannot break the syntax.
std::string mask_json_strings(std::string_view json) {
  std::string masked;
  for (std::size_t open = json.find('"'); open != std::string_view::npos; open = json.find('"')) {
    std::size_t close = open + 1;
    while (json[close] != '"') {
      close += json[close] == '\\' ? 2 : 1;
    }
    const std::string_view literal = json.substr(open, close + 1 - open);
    masked += json.substr(0, open);
    append_json_string(masked, mask_secrets(parse_json(literal).as_string()));
    json.remove_prefix(close + 1);
  }
  return masked += json;
}

}  // namespace

void append_json_key(std::string& out, std::string_view key) {
  append_json_string(out, key);
  out += ':';
}

std::string JsonFile::format_key_prefix(std::string_view key) const {
  std::string text = chunks_.empty() ? "" : ",";
  append_json_key(text, key);
  return text;
}

void JsonFile::add_value(std::string_view key, const Value& value) {
  std::string text = format_key_prefix(key);
  append_json(text, value);
  chunks_.push_back({.prefix = std::move(text)});
}

void JsonFile::add_object(std::string_view key, std::size_t entry_count, AppendEntry append_entry) {
  std::size_t first = 0;
  do {
    const std::size_t last = std::min(entry_count, first + entries_per_chunk);
    chunks_.push_back({.prefix = first == 0 ? format_key_prefix(key) + "{" : "",
                       .appender_index = appenders_.size(),
                       .first = first,
                       .last = last,
                       .suffix = last == entry_count ? "}" : ""});
    first = last;
  } while (first < entry_count);
  appenders_.push_back(std::move(append_entry));
}

void JsonFile::serialize_chunk(const Chunk& chunk, std::string& out) const {
  out.assign(chunk.prefix);
  for (std::size_t index = chunk.first; index < chunk.last; ++index) {
    if (index > 0) {
      out += ',';
    }
    appenders_[chunk.appender_index](out, index);
  }
  out += chunk.suffix;
  if (mask_secrets(out) != out) {
    out = mask_json_strings(out);
  }
}

void JsonFile::write_to_file(const std::filesystem::path& path) const {
  replace_file(path, [&](OpenFile& file) {
    file.write_bytes("{");
    // The buffers are reused, because page faults on new memory cost more than the serialisation.
    std::vector<std::string> buffers(chunks_per_batch);
    for (std::size_t first = 0; first < chunks_.size(); first += chunks_per_batch) {
      const std::size_t count = std::min(chunks_per_batch, chunks_.size() - first);
      run_in_parallel(count,
                      [&](std::size_t i) { serialize_chunk(chunks_[first + i], buffers[i]); });
      for (std::size_t i = 0; i < count; ++i) {
        file.write_bytes(buffers[i]);
      }
    }
    file.write_bytes("}\n");
  });
}

}  // namespace drumlin
