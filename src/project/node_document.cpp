#include "project/node_document.h"

#include <algorithm>
#include <unordered_map>

#include "common/text.h"
#include "project/node_fields.h"
#include "value/json.h"

namespace drumlin {
namespace {

/// The serialized defaults of one resource type, so that each node serializes only its explicit
/// settings.
struct DefaultsJson {
  std::string text;  ///< `"key":value,` for each default.
  std::vector<std::size_t>
      offsets;  ///< The offset of each entry in `text`, followed by the size of `text`.
  StringMap<std::size_t> index_by_key;
};

void append_entry(std::string& out, const Value& key, const Value& value) {
  append_json_string(out, key.is_string() ? key.as_string() : key.to_str());
  out += ':';
  append_json(out, value);
  out += ',';
}

const DefaultsJson& get_defaults_json(const Dict* defaults) {
  thread_local std::unordered_map<const Dict*, DefaultsJson> cache;
  const auto [entry, is_new] = cache.try_emplace(defaults);
  DefaultsJson& json = entry->second;
  if (is_new) {
    json.offsets.push_back(0);
    if (defaults != nullptr) {
      for (const auto& [key, value] : *defaults) {
        json.index_by_key.emplace(key.to_str(), json.index_by_key.size());
        append_entry(json.text, key, value);
        json.offsets.push_back(json.text.size());
      }
    }
  }
  return json;
}

/// Writes a comma after every value, and removes the last comma when a container closes.
class JsonWriter final : public DocumentWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  void begin_object() override { out_ += '{'; }
  void end_object() override { close_container('}'); }
  void begin_list() override { out_ += '['; }
  void end_list() override { close_container(']'); }

  DocumentWriter& write_key(std::string_view name) override {
    out_ += '"';
    out_ += name;
    out_ += "\":";
    return *this;
  }

  DocumentWriter& write_escaped_key(std::string_view name) override {
    append_json_string(out_, name);
    out_ += ':';
    return *this;
  }

  void write_string(std::string_view text) override {
    append_json_string(out_, text);
    out_ += ',';
  }

  void write_value(const Value& value) override {
    append_json(out_, value);
    out_ += ',';
  }

  void write_dict(const Dict& entries) override {
    begin_object();
    append_entries(entries);
    end_object();
  }

  void write_config(const Config& config) override {
    const DefaultsJson& defaults = get_defaults_json(config.get_defaults());
    std::vector<std::size_t> replaced;
    replaced.reserve(config.get_settings().size());
    for (const auto& [key, value] : config.get_settings()) {
      const auto default_index = key.is_string() ? defaults.index_by_key.find(key.as_string())
                                                 : defaults.index_by_key.end();
      if (default_index != defaults.index_by_key.end()) {
        replaced.push_back(default_index->second);
      }
    }
    std::ranges::sort(replaced);

    begin_object();
    std::size_t from = 0;
    for (const std::size_t default_index : replaced) {
      out_.append(defaults.text, from, defaults.offsets[default_index] - from);
      from = defaults.offsets[default_index + 1];
    }
    out_.append(defaults.text, from);
    append_entries(config.get_settings());
    end_object();
  }

  void append_entries(const Dict& entries) {
    for (const auto& [key, value] : entries) {
      append_entry(out_, key, value);
    }
  }

  void remove_trailing_comma() {
    if (out_.back() == ',') {
      out_.pop_back();
    }
  }

 private:
  void close_container(char delimiter) {
    remove_trailing_comma();
    out_ += delimiter;
    out_ += ',';
  }

  std::string& out_;
};

class ValueWriter final : public DocumentWriter {
 public:
  void begin_object() override { open_container(Dict()); }
  void end_object() override { open_containers_.pop_back(); }
  void begin_list() override { open_container(List()); }
  void end_list() override { open_containers_.pop_back(); }

  DocumentWriter& write_key(std::string_view name) override {
    key_ = name;
    return *this;
  }
  DocumentWriter& write_escaped_key(std::string_view name) override { return write_key(name); }

  void write_string(std::string_view text) override { add_value(text); }
  void write_value(const Value& value) override {
    add_value(value.is_undefined() ? Value::make_none() : value.make_deep_copy());
  }
  void write_dict(const Dict& entries) override { write_value(entries); }
  void write_config(const Config& config) override { write_value(config.merge_with_defaults()); }

  Value take_result() { return std::move(result_); }

 private:
  void open_container(const Value& container) {
    add_value(container);
    open_containers_.push_back(container);
  }

  void add_value(Value value) {
    if (open_containers_.empty()) {
      result_ = std::move(value);
    } else if (open_containers_.back().is_dict()) {
      open_containers_.back().as_dict().set_value(std::move(key_), std::move(value));
    } else {
      open_containers_.back().as_list().push_back(std::move(value));
    }
  }

  List open_containers_;
  Value key_;
  Value result_;
};

}  // namespace

Value make_node_document(const Node& node) {
  ValueWriter out;
  out.begin_object();
  for (const NodeField& field : get_node_fields(node)) {
    field.write_field(out.write_key(field.key), node);
  }
  out.end_object();
  return out.take_result();
}

Value get_node_field(const Node& node, std::string_view key) {
  const std::span<const NodeField> fields = get_node_fields(node);
  const auto field = std::ranges::find(fields, key, &NodeField::key);
  if (field == fields.end()) {
    return {};
  }
  ValueWriter out;
  field->write_field(out, node);
  return out.take_result();
}

void append_node_json(std::string& out, const Node& node, const Dict& additions) {
  JsonWriter json(out);
  json.begin_object();
  for (const NodeField& field : get_node_fields(node)) {
    if (additions.empty() || !additions.contains(field.key)) {
      field.write_field(json.write_key(field.key), node);
    }
  }
  json.append_entries(additions);
  json.end_object();
  json.remove_trailing_comma();
}

}  // namespace drumlin
