#include "value/python/limits.h"

#include "value/python/errors.h"

namespace drumlin {
namespace {

thread_local int depth = 0;

}  // namespace

void check_text_size(std::size_t bytes, std::size_t copies) {
  if (copies > 0 && bytes > max_text_bytes / copies) {
    throw_error("the text would be larger than the limit of {} MiB", max_text_bytes >> 20);
  }
}

void check_item_count(std::size_t count, std::size_t copies) {
  if (copies > 0 && count > max_items / copies) {
    throw_error("the collection would be larger than the limit of {} items", max_items);
  }
}

DepthGuard::DepthGuard() {
  if (depth >= max_value_depth) {
    throw_error("the value contains itself or is nested deeper than the limit of {} levels",
                max_value_depth);
  }
  ++depth;
}

DepthGuard::~DepthGuard() { --depth; }

}  // namespace drumlin
