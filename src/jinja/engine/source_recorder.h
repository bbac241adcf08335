#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jinja/source_map.h"

namespace drumlin::engine {

/// Fills the SourceMap of one template while it renders. Each `offset` is into its output.
class SourceRecorder {
 public:
  SourceRecorder(SourceMap& map, SourcePtr source) : map_(map), source_(std::move(source)) {}

  /// Records the template's literal `text`.
  void record_text(std::size_t offset, std::string_view text) {
    map_.add_normalized_text(offset, source_, text);
  }
  /// Records `value`, the output of the expression at `position`. A part of it that a set block or
  /// a filter block captured keeps that block's origin.
  void record_value(std::size_t offset, std::string_view value, const char* position);
  /// Records that a block removed `text` from the end of the output.
  void record_capture(std::size_t offset, std::string_view text);

 private:
  struct Capture {
    std::string text;  ///< Without surrounding whitespace, which filters often remove.
    SourceMap map;
  };

  SourceMap& map_;
  SourcePtr source_;
  std::vector<Capture> captures_;
};

}  // namespace drumlin::engine
