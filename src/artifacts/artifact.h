#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "project/invocation.h"

// Helpers shared by the JSON artifacts that commands write.
namespace drumlin {

/// Serializes `value` as compact JSON. Secrets are masked before escaping, which could prevent a
/// match.
std::string to_masked_json(const Value& value);

/// The `metadata` of an artifact; `schema` is dbt's name and version for it: `run-results/v6`.
Dict build_artifact_metadata(const Invocation& invocation, std::string_view schema);

void write_artifact(const std::filesystem::path& path, const Value& document);

/// Converts nullopt to Jinja's `none`.
template <class T>
Value to_nullable_value(const std::optional<T>& value) {
  return value ? Value(*value) : Value::make_none();
}

}  // namespace drumlin
