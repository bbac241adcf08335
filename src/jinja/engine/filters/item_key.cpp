#include "jinja/engine/filters/item_key.h"

#include "common/text.h"
#include "jinja/engine/builtins.h"
#include "value/python/python_library.h"
#include "value/python/strings.h"

namespace drumlin::engine {

ItemKey::ItemKey(const Value& attribute, bool case_sensitive, Value fallback)
    : case_sensitive_(case_sensitive), fallback_(std::move(fallback)) {
  if (attribute.is_string()) {
    for (std::string& part : split_string(attribute.as_string(), ".")) {
      const bool is_index =
          !part.empty() && part.find_first_not_of("0123456789") == std::string::npos;
      path_.push_back(is_index ? make_integer(part) : Value(std::move(part)));
    }
  } else if (attribute.has_value()) {
    path_.push_back(attribute);
  }
}

Value ItemKey::operator()(Value item) const {
  for (const Value& part : path_) {
    item = evaluate_item_access(item, part);
    if (item.is_undefined() && fallback_.has_value()) {
      item = fallback_;
    }
  }
  return !case_sensitive_ && item.is_string() ? Value(to_unicode_lower(item.as_string())) : item;
}

}  // namespace drumlin::engine
