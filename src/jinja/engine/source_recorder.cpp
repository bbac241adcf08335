#include "jinja/engine/source_recorder.h"

#include <ranges>

#include "common/text.h"

namespace drumlin::engine {
namespace {

/// A shorter capture could occur by chance in a longer value.
constexpr std::size_t min_embedded_capture_size = 16;
/// Bounds the cost of each value in a template that captures in a loop.
constexpr std::size_t max_searched_captures = 32;

}  // namespace

void SourceRecorder::record_value(std::size_t offset, std::string_view value,
                                  const char* position) {
  map_.add_generated_text(offset, source_, position);
  for (const Capture& capture :
       captures_ | std::views::reverse | std::views::take(max_searched_captures)) {
    const std::size_t size = capture.text.size();
    const std::size_t start =
        size >= min_embedded_capture_size || trim_whitespace(value).size() == size
            ? value.find(capture.text)
            : std::string_view::npos;
    if (start != std::string_view::npos) {
      map_.add_mapped_text(offset + start, capture.map, 0, size);
      map_.add_generated_text(offset + start + size, source_, position);
      return;
    }
  }
}

void SourceRecorder::record_capture(std::size_t offset, std::string_view text) {
  if (const std::string_view trimmed = trim_whitespace(text); !trimmed.empty()) {
    const std::size_t begin = offset + static_cast<std::size_t>(trimmed.begin() - text.begin());
    captures_.emplace_back(std::string(trimmed))
        .map.add_mapped_text(0, map_, begin, begin + trimmed.size());
  }
  map_.remove_from(offset);
}

}  // namespace drumlin::engine
