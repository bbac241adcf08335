#include "refresh/node_state.h"

#include "common/error.h"
#include "common/hash.h"
#include "value/json.h"

namespace drumlin {
namespace {

Checksum read_checksum(const Value& text) {
  const std::optional<Checksum> checksum = parse_checksum(text.as_string());
  if (!checksum) {
    throw Error("invalid checksum: " + text.as_string());
  }
  return *checksum;
}

Value serialize_version(const TableVersion& version) {
  return List{version.stamp,
              version.checksum ? Value(format_checksum(*version.checksum)) : Value::make_none()};
}

TableVersion read_version(const Value& document) {
  const List& parts = document.as_list();
  if (parts.size() != 2) {
    throw Error("invalid table version: " + document.to_repr());
  }
  return {.stamp = parts[0].as_string(),
          .checksum = parts[1].has_value() ? std::optional(read_checksum(parts[1])) : std::nullopt};
}

Dict serialize_map(const auto& entries, const auto& serialize_entry) {
  Dict document;
  for (const auto& [key, entry] : entries) {
    document.set_value(key, serialize_entry(entry));
  }
  return document;
}

template <class Entry>
std::map<std::string, Entry> read_map(const Value& document, const auto& read_entry) {
  std::map<std::string, Entry> entries;
  for (const auto& [key, entry] : document.as_dict()) {
    entries.emplace(key.as_string(), std::invoke(read_entry, entry));
  }
  return entries;
}

List serialize_warnings(const std::vector<CapturedWarning>& warnings) {
  List document;
  for (const CapturedWarning& warning : warnings) {
    document.emplace_back(Dict{{"event", warning.event_name}, {"message", warning.message}});
  }
  return document;
}

std::vector<CapturedWarning> read_warnings(const Value& document) {
  std::vector<CapturedWarning> warnings;
  for (const Value& warning : document.as_list()) {
    warnings.push_back({warning["event"].as_string(), warning["message"].as_string()});
  }
  return warnings;
}

}  // namespace

std::string format_node_state(const NodeState& state) {
  return to_json(Dict{{"logic", state.logic},
                      {"dependencies", state.dependencies},
                      {"inputs", serialize_map(state.inputs, serialize_version)},
                      {"buckets", serialize_map(state.bucket_ids, std::identity())},
                      {"relation", state.output_name},
                      {"definition", state.output_definition},
                      {"output", serialize_version(state.output)},
                      {"warnings", serialize_warnings(state.warnings)}});
}

NodeState parse_node_state(std::string_view text) {
  const Value document = parse_json(text);
  return {.logic = document["logic"].as_string(),
          .dependencies = document["dependencies"].as_string(),
          .inputs = read_map<TableVersion>(document["inputs"], read_version),
          .bucket_ids = read_map<std::string>(document["buckets"], &Value::as_string),
          .output_name = document["relation"].as_string(),
          .output_definition = document["definition"].as_string(),
          .output = read_version(document["output"]),
          .warnings = read_warnings(document["warnings"])};
}

std::string format_table_facts(const TableFacts& facts) {
  return to_json(Dict{{"definition", facts.definition},
                      {"target", facts.target},
                      {"stamp", facts.stamp},
                      {"checksums", serialize_map(facts.checksums, format_checksum)}});
}

TableFacts parse_table_facts(std::string_view text) {
  const Value document = parse_json(text);
  return {.definition = document["definition"].as_string(),
          .target = document["target"].as_string(),
          .stamp = document["stamp"].as_string(),
          .checksums = read_map<Checksum>(document["checksums"], read_checksum)};
}

std::string compute_state_hash(std::string_view text) {
  return compute_sha256_hex(text).substr(0, 32);
}

}  // namespace drumlin
