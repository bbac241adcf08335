#include <yaml.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "common/text.h"
#include "value/operations.h"
#include "value/python/collections.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"
#include "value/python/python_library.h"
#include "value/yaml.h"
#include "value/yaml_scalars.h"

namespace drumlin {
namespace {

const yaml_char_t* to_nullable_string(const std::string& text) {
  return text.empty() ? nullptr : reinterpret_cast<const yaml_char_t*>(text.c_str());
}

bool is_parsed_as_string(std::string_view text) {
  try {
    return text != "<<" && text != "=" && !resolve_plain_scalar(text);
  } catch (const Error&) {
    return false;  // `text` has the syntax of a date, but the date is invalid.
  }
}

std::string format_yaml_float(double number) {
  std::string text = format_float_repr(number);
  if (!std::isfinite(number)) {
    return text.insert(text.size() - 3, ".");
  }
  return text.contains('.') ? text : replace_substrings(text, "e", ".0e");
}

std::string format_yaml_scalar(const Value& value) {
  if (value.is_none()) {
    return "null";
  }
  if (value.is_bool()) {
    return to_lower(value.to_str());
  }
  if (value.is_float()) {
    return format_yaml_float(value.as_float());
  }
  if (!value.is_string() && !is_integer(value) && !to_instant(value)) {
    throw_error("cannot represent an object of type {} in YAML", value.get_type_name());
  }
  return value.to_str();
}

class YamlWriter {
 public:
  explicit YamlWriter(bool sort_keys) : sort_keys_(sort_keys) {
    yaml_emitter_initialize(&emitter_);
    const auto append = [](void* text, unsigned char* bytes, std::size_t size) {
      static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &text_);
  }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }

  std::string write_document(const Value& root) {
    assign_anchors(root);
    emit_event(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit_event(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write_value(root);
    emit_event(yaml_document_end_event_initialize(&event_, 1));
    emit_event(yaml_stream_end_event_initialize(&event_));
    // PyYAML marks the end of a document that is one unquoted scalar.
    const bool is_scalar = !root.is_list() && !is_mapping(root) && root.get_type_name() != "set";
    return is_scalar && !text_.starts_with('\'') && !text_.starts_with('"') ? text_ + "...\n"
                                                                            : text_;
  }

 private:
  struct Collection {
    std::string anchor;
    bool written = false;
  };

  /// Assigns an anchor to each list and dict that occurs more than once in `value`.
  void assign_anchors(const Value& value) {
    if (!value.is_list() && !value.is_dict()) {
      return;
    }
    const DepthGuard guard;
    const auto [entry, is_new] = collections_.try_emplace(value.get_identity());
    if (!is_new) {
      if (entry->second.anchor.empty()) {
        entry->second.anchor = fmt::format("id{:03}", ++anchor_count_);
      }
    } else if (value.is_list()) {
      std::ranges::for_each(value.as_list(), [this](const Value& item) { assign_anchors(item); });
    } else {
      for (const auto& [key, item] : get_ordered_entries(value.as_dict())) {
        assign_anchors(item);
      }
    }
  }

  std::vector<Dict::Entry> get_ordered_entries(const Dict& entries) const {
    return sort_keys_ ? get_sorted_entries(entries) : std::vector(entries.begin(), entries.end());
  }

  void emit_event(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw_error("cannot write YAML: {}",
                  emitter_.problem != nullptr ? emitter_.problem : "the text is not UTF-8");
    }
    check_text_size(text_.size());
  }

  void write_value(const Value& value) {
    const DepthGuard guard;
    std::string anchor;
    if (const auto found = collections_.find(value.get_identity()); found != collections_.end()) {
      anchor = found->second.anchor;
      if (std::exchange(found->second.written, true) && !anchor.empty()) {
        return emit_event(yaml_alias_event_initialize(&event_, to_nullable_string(anchor)));
      }
    }
    if (value.is_list()) {
      write_sequence(value.as_list(), anchor);
    } else if (is_mapping(value)) {
      write_mapping(to_dict(value), anchor, "");
    } else if (value.get_type_name() == "set") {
      write_mapping(call_method(Dict(), "fromkeys", {.positional = {value}}).as_dict(), anchor,
                    "tag:yaml.org,2002:set");
    } else {
      write_scalar(value);
    }
  }

  void write_sequence(const List& items, const std::string& anchor) {
    emit_event(yaml_sequence_start_event_initialize(&event_, to_nullable_string(anchor), nullptr, 1,
                                                    YAML_BLOCK_SEQUENCE_STYLE));
    std::ranges::for_each(items, [this](const Value& item) { write_value(item); });
    emit_event(yaml_sequence_end_event_initialize(&event_));
  }

  void write_mapping(const Dict& entries, const std::string& anchor, const std::string& tag) {
    emit_event(yaml_mapping_start_event_initialize(&event_, to_nullable_string(anchor),
                                                   to_nullable_string(tag), tag.empty() ? 1 : 0,
                                                   YAML_BLOCK_MAPPING_STYLE));
    for (const auto& [key, item] : get_ordered_entries(entries)) {
      write_value(key);
      write_value(item);
    }
    emit_event(yaml_mapping_end_event_initialize(&event_));
  }

  void write_scalar(const Value& value) {
    const std::string text = format_yaml_scalar(value);
    const bool may_be_plain = !value.is_string() || is_parsed_as_string(text);
    emit_event(yaml_scalar_event_initialize(
        &event_, nullptr, nullptr, reinterpret_cast<const yaml_char_t*>(text.c_str()),
        static_cast<int>(text.size()), may_be_plain ? 1 : 0, 1, YAML_ANY_SCALAR_STYLE));
  }

  bool sort_keys_;
  std::string text_;
  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::unordered_map<const void*, Collection> collections_;
  int anchor_count_ = 0;
};

}  // namespace

std::string to_yaml(const Value& value, bool sort_keys) {
  return YamlWriter(sort_keys).write_document(value);
}

}  // namespace drumlin
