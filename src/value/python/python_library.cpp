#include "value/python/python_library.h"

#include "value/python/modules.h"

namespace drumlin {
namespace {

template <Value (*make)()>
Value get_cached_module() {
  static const Value cached_module = make();
  return cached_module;
}

}  // namespace

Value get_python_module(std::string_view name) {
  if (name == "re") {
    return get_cached_module<make_re_module>();
  }
  if (name == "datetime") {
    return get_cached_module<make_datetime_module>();
  }
  if (name == "pytz") {
    return get_cached_module<make_pytz_module>();
  }
  return name == "itertools" ? get_cached_module<make_itertools_module>() : Value();
}

}  // namespace drumlin
