#include "artifacts/artifact.h"

#include <fmt/format.h>

#include "common/files.h"
#include "common/log.h"
#include "project/environment.h"
#include "value/json.h"

namespace drumlin {
namespace {

void append_masked_json(std::string& out, const Value& value) {
  std::string_view separator;
  if (value.is_string()) {
    append_json_string(out, mask_secrets(value.as_string()));
  } else if (value.is_list()) {
    out += '[';
    for (const Value& item : value.as_list()) {
      out += std::exchange(separator, ",");
      append_masked_json(out, item);
    }
    out += ']';
  } else if (value.is_dict()) {
    out += '{';
    for (const auto& [key, item] : value.as_dict()) {
      out += std::exchange(separator, ",");
      append_json_string(out, mask_secrets(key.to_str()));
      out += ':';
      append_masked_json(out, item);
    }
    out += '}';
  } else {
    append_json(out, value);
  }
}

}  // namespace

std::string to_masked_json(const Value& value) {
  std::string out;
  append_masked_json(out, value);
  return out;
}

Dict build_artifact_metadata(const Invocation& invocation, std::string_view schema) {
  return {{"dbt_schema_version", fmt::format("https://schemas.getdbt.com/dbt/{}.json", schema)},
          {"dbt_version", dbt_version},
          {"generated_at", format_iso_timestamp(get_current_time())},
          {"invocation_id", invocation.id},
          {"invocation_started_at", format_iso_timestamp(invocation.started_at)},
          {"env", read_custom_env_vars()}};
}

void write_artifact(const std::filesystem::path& path, const Value& document) {
  replace_file(path, to_masked_json(document));
}

}  // namespace drumlin
