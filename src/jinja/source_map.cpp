#include "jinja/source_map.h"

#include <algorithm>

#include "jinja/engine/source_text.h"

namespace drumlin {

void SourceMap::add_range(std::size_t offset, const SourcePtr& source, const char* position,
                          bool is_verbatim) {
  remove_from(offset);
  if (sources_.empty() || sources_.back() != source) {
    sources_.push_back(source);
  }
  ranges_.push_back({.offset = offset,
                     .position = position,
                     .source_index = static_cast<std::uint32_t>(sources_.size() - 1),
                     .is_verbatim = is_verbatim});
}

void SourceMap::add_copied_text(std::size_t offset, const SourcePtr& source,
                                std::string_view text) {
  add_range(offset, source, text.begin(), true);
}

void SourceMap::add_normalized_text(std::size_t offset, const SourcePtr& source,
                                    std::string_view text) {
  add_copied_text(offset, source, text);
  for (std::size_t size = text.find("\r\n"); size != std::string_view::npos;
       size = text.find("\r\n")) {
    offset += size + 1;
    text.remove_prefix(size + 2);
    add_copied_text(offset, source, text);
  }
}

void SourceMap::add_generated_text(std::size_t offset, const SourcePtr& source,
                                   const char* position) {
  add_range(offset, source, position, false);
}

void SourceMap::add_mapped_text(std::size_t offset, const SourceMap& other, std::size_t begin,
                                std::size_t end) {
  auto range = other.find_range_after(begin);
  range -= range == other.ranges_.begin() ? 0 : 1;
  for (; range != other.ranges_.end() && range->offset < end; ++range) {
    const std::size_t start = std::max(range->offset, begin);
    add_range(offset + (start - begin), other.sources_[range->source_index],
              range->position + (range->is_verbatim ? start - range->offset : 0),
              range->is_verbatim);
  }
}

void SourceMap::remove_from(std::size_t offset) {
  while (!ranges_.empty() && ranges_.back().offset >= offset) {
    ranges_.pop_back();
  }
}

std::vector<SourceMap::Range>::const_iterator SourceMap::find_range_after(
    std::size_t offset) const {
  return std::ranges::upper_bound(ranges_, offset, {}, &Range::offset);
}

SourcePosition SourceMap::locate_offset(std::size_t offset) const {
  const auto next = find_range_after(offset);
  if (next == ranges_.begin()) {
    return {};
  }
  const Range& range = *std::prev(next);
  const Source& source = *sources_[range.source_index];
  const auto remaining_size =
      static_cast<std::size_t>(source.text.data() + source.text.size() - range.position);
  const std::size_t distance =
      range.is_verbatim ? std::min(offset - range.offset, remaining_size) : 0;
  Error located = engine::make_located_error(source, range.position + distance, "");
  located.location.column = range.is_verbatim ? located.location.column : 0;
  return {.location = std::move(located.location),
          .excerpt = std::move(located.excerpt),
          .is_verbatim = range.is_verbatim};
}

}  // namespace drumlin
