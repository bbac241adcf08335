#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "jinja/template.h"

namespace drumlin {

/// The origin of one character of rendered text.
struct SourcePosition {
  Location location;    ///< Its column is 0 unless `is_verbatim`.
  std::string excerpt;  ///< The source line at `location`.
  /// False if an expression or a macro produced the character. `location` is then its call site.
  bool is_verbatim = false;
};

/// Maps the offsets of a rendered text to the sources that it came from. Ranges are added in
/// order, and each extends to the start of the next.
class SourceMap {
 public:
  /// From `offset`, the text is a copy of `text`, a view into `source`.
  void add_copied_text(std::size_t offset, const SourcePtr& source, std::string_view text);
  /// Like `add_copied_text`, for a copy in which each CRLF became LF.
  void add_normalized_text(std::size_t offset, const SourcePtr& source, std::string_view text);
  /// From `offset`, the text is the value of the expression at `position` in `source`.
  void add_generated_text(std::size_t offset, const SourcePtr& source, const char* position);
  /// From `offset`, the text is the range [`begin`, `end`) of the text that `other` maps.
  void add_mapped_text(std::size_t offset, const SourceMap& other, std::size_t begin,
                       std::size_t end);
  /// Removes the ranges that start at or after `offset`.
  void remove_from(std::size_t offset);

  /// Returns an empty position if no range starts at or before `offset`.
  SourcePosition locate_offset(std::size_t offset) const;

 private:
  struct Range {
    std::size_t offset = 0;
    const char* position = nullptr;
    std::uint32_t source_index = 0;
    bool is_verbatim = false;
  };

  void add_range(std::size_t offset, const SourcePtr& source, const char* position,
                 bool is_verbatim);
  std::vector<Range>::const_iterator find_range_after(std::size_t offset) const;

  std::vector<SourcePtr> sources_;
  std::vector<Range> ranges_;
};

}  // namespace drumlin
