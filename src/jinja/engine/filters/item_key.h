#pragma once

#include "value/value.h"

namespace drumlin::engine {

/// Extracts a key from each item according to a filter's `attribute`, `case_sensitive` and
/// `default` arguments.
class ItemKey {
 public:
  /// `attribute` is a dotted path or an index. If it is none or undefined, the key is the item
  /// itself.
  explicit ItemKey(const Value& attribute, bool case_sensitive = true, Value fallback = {});

  Value operator()(Value item) const;

 private:
  List path_;
  bool case_sensitive_;
  Value fallback_;
};

}  // namespace drumlin::engine
