#include <algorithm>
#include <array>
#include <cmath>

#include "value/json.h"
#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

/// Writes JSON as Python does with `style`, or in the compact artifact format if `style` is null.
class JsonWriter {
 public:
  JsonWriter(std::string& out, const JsonStyle* style) : out_(out), style_(style) {}

  void write_value(const Value& value) {
    switch (value.get_kind()) {
      case Value::Kind::String:
        return write_text(value.as_string());
      case Value::Kind::List:
      case Value::Kind::Tuple:
        return write_list(value.as_list());
      case Value::Kind::Dict:
        return write_dict(value.as_dict());
      case Value::Kind::Object:
        return write_object(value);
      case Value::Kind::Undefined:
        require_text_fallback(value);
        out_ += is_artifact() ? "null" : "\"\"";
        return;
      default:
        out_ += format_scalar(value);
    }
  }

 private:
  bool is_artifact() const { return style_ == nullptr; }

  void require_text_fallback(const Value& value) const {
    if (!is_artifact() && !style_->objects_as_text) {
      throw_error("Object of type {} is not JSON serializable", value.get_type_name());
    }
  }

  std::string format_scalar(const Value& value) const {
    if (value.is_bool()) {
      return value.is_truthy() ? "true" : "false";
    }
    if (value.is_float() && !std::isfinite(value.as_float())) {
      const double number = value.as_float();
      if (is_artifact()) {
        return "null";
      }
      return std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity";
    }
    return value.is_none() ? "null" : value.to_repr();
  }

  static std::string to_fallback_text(const Value& value) {
    const Value isoformat =
        value.is_object() ? value.as_object().get_attribute("isoformat") : Value();
    return isoformat.is_object() ? call_value(isoformat, {}).to_str() : value.to_str();
  }

  void write_text(std::string_view text) {
    append_json_string(out_, text, is_artifact() ? JsonCharset::Utf8 : JsonCharset::Ascii);
  }

  void write_object(const Value& value) {
    if (is_integer(value)) {
      out_ += value.to_repr();
      return;
    }
    if (is_mapping(value)) {
      return write_dict(to_dict(value));
    }
    require_text_fallback(value);
    if (!is_decimal(value)) {
      return write_text(to_fallback_text(value));
    }
    out_ += is_artifact() && std::isfinite(value.as_float()) ? value.to_str()
                                                             : format_scalar(value.as_float());
  }

  void write_key(const Value& key) {
    if (key.is_string()) {
      write_text(key.as_string());
    } else if (key.is_none() || key.is_float() || is_integer(key)) {
      write_text(format_scalar(key));
    } else {
      require_text_fallback(key);
      write_text(to_fallback_text(key));
    }
    out_ += is_artifact() ? ":" : ": ";
  }

  void write_line_break() {
    if (!is_artifact() && style_->indent) {
      out_ += '\n' + repeat_text(" ", std::int64_t{*style_->indent} * level_);
    }
  }

  template <class Range, class WriteElement>
  void write_collection(std::string_view brackets, const Range& elements,
                        WriteElement write_element) {
    const DepthGuard guard;
    out_ += brackets.front();
    ++level_;
    bool first = true;
    for (const auto& element : elements) {
      if (!std::exchange(first, false)) {
        out_ += is_artifact() || style_->indent ? "," : ", ";
      }
      write_line_break();
      write_element(element);
      check_text_size(out_.size() - start_);
    }
    --level_;
    if (!first) {
      write_line_break();
    }
    out_ += brackets.back();
  }

  void write_list(const List& items) {
    write_collection("[]", items, [this](const Value& item) { write_value(item); });
  }

  void write_dict(const Dict& entries) {
    const auto write_entry = [this](const Dict::Entry& entry) {
      write_key(entry.first);
      write_value(entry.second);
    };
    if (!is_artifact() && style_->sort_keys) {
      write_collection("{}", get_sorted_entries(entries), write_entry);
    } else {
      write_collection("{}", entries, write_entry);
    }
  }

  std::string& out_;
  const JsonStyle* style_;
  std::size_t start_ = out_.size();
  int level_ = 0;
};

}  // namespace

std::string to_json(const Value& value, const JsonStyle& style) {
  std::string text;
  JsonWriter(text, &style).write_value(value);
  return text;
}

void append_json(std::string& out, const Value& value) {
  JsonWriter(out, nullptr).write_value(value);
}

}  // namespace drumlin
