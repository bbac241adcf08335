#pragma once

#include <fmt/format.h>

#include <cstddef>

#include "common/error.h"
#include "value/python/limits.h"

namespace drumlin {

/// Throws if a QueryResult of `row_count` rows would exceed the item limit of a collection. Call it
/// before converting the rows, which need several times the memory of the driver's copy.
inline void check_result_row_count(std::size_t row_count) {
  if (row_count > max_items) {
    throw Error(fmt::format("the query's result is larger than the limit of {} items", max_items))
        .with_hint("filter or aggregate the rows in SQL");
  }
}

}  // namespace drumlin
