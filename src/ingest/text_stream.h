#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "ingest/data_file.h"
#include "ingest/read_settings.h"

namespace drumlin {

/// The largest CSV record, in bytes.
inline constexpr std::size_t max_record_bytes = std::size_t{64} << 20;

/// A sliding window over a stream of bytes.
class StreamBuffer {
 public:
  /// Writes some bytes to its argument and returns their count, which is 0 only at the end.
  using Source = std::move_only_function<std::size_t(std::span<char>)>;

  explicit StreamBuffer(Source source);

  /// The bytes that have been read and not consumed. `read_more` invalidates the view.
  std::string_view get_bytes() const { return bytes_; }
  void consume_bytes(std::size_t count) { bytes_.remove_prefix(count); }
  /// Appends to the window, which grows if it is full. Returns false if there was nothing to
  /// append.
  bool read_more();
  /// True if nothing follows the window.
  bool is_complete() const { return is_complete_; }

 private:
  Source source_;
  std::size_t capacity_;
  std::unique_ptr<char[]> storage_;
  std::string_view bytes_;
  bool is_complete_ = false;
};

struct TextStream {
  StreamBuffer buffer;
  bool is_verbatim = true;  ///< The text is the file's own bytes.
};

/// Opens `file` as text without a byte order mark, decompressing gzip and Zstandard and converting
/// `settings.encoding` to UTF-8. Reading throws if the file is truncated or corrupt.
TextStream open_text(const DataFile& file, const ReadSettings& settings);

/// The error for text that is not valid UTF-8.
Error make_encoding_error(const DataFile& file, int line, const ReadSettings& settings);

}  // namespace drumlin
