#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>

#include "value/json.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"

namespace drumlin {
namespace {

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)
/// Builds a Value from SAX events. RapidJSON dictates the names of the handlers.
class ValueBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ValueBuilder> {
 public:
  Value take_result() { return std::move(stack_.back()); }

  bool Null() { return push_value(Value::make_none()); }
  bool Bool(bool flag) { return push_value(flag); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return push_value(std::string_view(text, size));
  }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view digits(text, size);
    const bool is_integer_literal = digits.find_first_not_of("-0123456789") == digits.npos;
    return push_value(is_integer_literal ? parse_integer(digits).value()
                                         : parse_float(digits).value());
  }
  bool StartArray() { return ++depth_ <= max_value_depth; }
  bool StartObject() { return StartArray(); }
  bool EndArray(rapidjson::SizeType count) {
    const auto first = stack_.end() - count;
    return close_collection(first,
                            List(std::move_iterator(first), std::move_iterator(stack_.end())));
  }
  bool EndObject(rapidjson::SizeType count) {
    const auto first = stack_.end() - std::ptrdiff_t{2} * count;
    Dict entries;
    entries.reserve(count);
    for (auto key = first; key != stack_.end(); key += 2) {
      entries.set_value(std::move(key[0]), std::move(key[1]));
    }
    return close_collection(first, std::move(entries));
  }

 private:
  bool push_value(Value value) {
    stack_.push_back(std::move(value));
    return true;
  }
  bool close_collection(List::iterator first_element, Value collection) {
    stack_.erase(first_element, stack_.end());
    --depth_;
    return push_value(std::move(collection));
  }

  List stack_;
  int depth_ = 0;
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

[[noreturn]] void throw_json_error(std::string_view text, std::size_t offset, std::string_view path,
                                   std::string_view cause) {
  const std::string_view before = text.substr(0, offset);
  throw Error({.file = std::string(path),
               .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
               .column = static_cast<int>(before.size() - before.rfind('\n'))},
              fmt::format("Invalid JSON: {}", cause));
}

}  // namespace

Value parse_json(std::string_view text, std::string_view path) {
  constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag;
  rapidjson::MemoryStream stream(text.data(), text.size());
  ValueBuilder builder;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    throw_json_error(
        text, result.Offset(), path,
        fmt::format("it is nested deeper than the limit of {} levels", max_value_depth));
  }
  if (result.IsError()) {
    throw_json_error(text, result.Offset(), path, rapidjson::GetParseError_En(result.Code()));
  }
  if (stream.Tell() != text.size()) {
    throw_json_error(text, stream.Tell(), path, "it contains a NUL byte");
  }
  return builder.take_result();
}

}  // namespace drumlin
