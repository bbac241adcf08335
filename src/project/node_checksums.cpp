#include "project/node_checksums.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "common/hash.h"
#include "project/settings.h"

namespace drumlin {
namespace {

std::string format_member_repr(std::string_view name, const Value& value) {
  if (name == "type") {
    return fmt::format("<ConstraintType.{0}: '{0}'>", value.to_str());
  }
  if (name == "format") {
    const std::string format = value.has_value() ? value.to_str() : "dict";
    const char* label = format == "csv" ? "CSV" : format == "sql" ? "SQL" : "Dict";
    return fmt::format("<UnitTestFormat.{}: '{}'>", label, format);
  }
  return value.has_value() ? value.to_repr() : "None";
}

using Members = std::initializer_list<std::string_view>;

std::string format_record_repr(std::string_view type, Members members, const Value& record) {
  if (!record.has_value()) {
    return "None";
  }
  std::vector<std::string> parts;
  for (const std::string_view name : members) {
    parts.push_back(fmt::format("{}={}", name, format_member_repr(name, record[name])));
  }
  return fmt::format("{}({})", type, fmt::join(parts, ", "));
}

std::string format_record_list_repr(std::string_view type, Members members, const List& records) {
  std::vector<std::string> parts;
  parts.reserve(records.size());
  for (const Value& record : records) {
    parts.push_back(format_record_repr(type, members, record));
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

}  // namespace

std::string compute_contract_checksum(const Node& model) {
  std::vector<const ColumnInfo*> columns;
  columns.reserve(model.columns.size());
  for (const ColumnInfo& column : model.columns) {
    columns.push_back(&column);
  }
  std::ranges::sort(columns, {}, &ColumnInfo::name);

  std::string text;
  for (const ColumnInfo* column : columns) {
    text += "|" + column->name + column->data_type.value_or("None");
    text += format_record_list_repr(
        "ColumnLevelConstraint",
        {"type", "name", "expression", "warn_unenforced", "warn_unsupported", "to", "to_columns"},
        column->constraints);
  }
  if (model.get_materialization() == "table" || model.get_materialization() == "incremental") {
    text += model.get_materialization();
    text += format_record_list_repr("ModelLevelConstraint",
                                    {"type", "name", "expression", "warn_unenforced",
                                     "warn_unsupported", "to", "to_columns", "columns"},
                                    get_list_items(model.extra.get_value("constraints")));
  }
  return compute_sha256_hex(text);
}

std::string compute_unit_test_checksum(const Node& test) {
  const Dict& parts = test.extra;
  const List& input_fixtures = get_list_items(parts.get_value("given"));
  std::string text =
      fmt::format("{}-{}-{}-{}-{}", parts.get_value("model").to_str(),
                  format_record_repr("UnitTestNodeVersions", {"include", "exclude"},
                                     parts.get_value("versions")),
                  format_record_list_repr("UnitTestInputFixture",
                                          {"input", "rows", "format", "fixture"}, input_fixtures),
                  format_record_repr("UnitTestOutputFixture", {"rows", "format", "fixture"},
                                     parts.get_value("expect")),
                  format_record_repr("UnitTestOverrides", {"macros", "vars", "env_vars"},
                                     parts.get_value("overrides")));
  for (const Value& input : input_fixtures) {
    if (input["fixture"].is_truthy()) {
      text += "-" + input["rows"].to_str();
    }
  }
  return compute_sha256_hex(text);
}

}  // namespace drumlin
