#include "packages/package_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/hash2/sha1.hpp>

#include "common/log.h"
#include "common/text.h"
#include "packages/version.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

using enum PackageSource;

constexpr std::array all_sources = {Hub, Git, Tarball, Local};

/// Returns the keys that an entry may have in addition to its address and `name`, with their
/// defaults.
Dict get_optional_fields(PackageSource source) {
  if (source == Hub) {
    return {{"version", Value::make_none()}, {"install_prerelease", false}};
  }
  if (source == Git) {
    return {{"revision", Value::make_none()},
            {"warn-unpinned", Value::make_none()},
            {"subdirectory", Value::make_none()}};
  }
  return {};
}

std::optional<PackageSource> detect_package_source(const Value& fields) {
  const auto found = std::ranges::find_if(all_sources, [&](PackageSource source) {
    return fields[get_address_key(source)].is_truthy();
  });
  return found == all_sources.end() ? std::nullopt : std::optional(*found);
}

void check_keys(const PackageRequest& request) {
  std::vector<std::string> known = {std::string(get_address_key(request.source)), "name"};
  for (const auto& [key, fallback] : get_optional_fields(request.source)) {
    known.push_back(key.to_str());
  }
  for (const auto& [key, value] : request.fields.as_dict()) {
    // The hub's lists contain additional keys, so only a likely misspelling is rejected.
    const bool is_version = key == Value("version") || key == Value("revision");
    if (!std::ranges::contains(known, key.to_str()) &&
        (is_version || !format_suggestion(key.to_str(), known).empty())) {
      throw Error(request.location, fmt::format("'{}' is not a key of a {} entry", key.to_str(),
                                                get_address_key(request.source)))
          .with_hint(format_suggestion_or_choices(key.to_str(), known));
    }
  }
}

void check_hub_request(const PackageRequest& request) {
  const std::vector<std::string> parts = split_string(request.address, "/");
  const auto is_name = [](const std::string& part) {
    return !part.empty() && !part.starts_with('.') &&
           std::ranges::all_of(part, [](unsigned char c) {
             return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
           });
  };
  if (parts.size() != 2 || !std::ranges::all_of(parts, is_name)) {
    throw Error(request.location,
                fmt::format("'{}' is not the name of a package on the hub", request.address))
        .with_hint("write it with its namespace, as in dbt-labs/dbt_utils");
  }
  if (request.versions.empty()) {
    throw Error(request.location, fmt::format("{} is missing the version", request.address))
        .with_hint(R"(add one such as version: [">=1.0.0", "<2.0.0"])");
  }
  for (const std::string& bound : request.versions) {
    if (!VersionBound::from_string(bound)) {
      throw Error(request.location, fmt::format("\"{}\" is not a valid semantic version", bound))
          .with_hint(R"(write three numbers, and a range as a list: [">=1.0.0", "<2.0.0"])");
    }
  }
}

/// Returns `dbt_utils` for both `dbt-labs/dbt_utils` and `https://example.com/dbt-utils.git`.
std::string get_short_package_name(const Value& entry) {
  const std::optional<PackageSource> source = detect_package_source(entry);
  std::string name = source ? entry[get_address_key(*source)].to_str() : "";
  while (name.ends_with('/')) {
    name.pop_back();
  }
  name.resize(name.size() - (name.ends_with(".git") ? 4 : 0));
  return replace_substrings(name.substr(name.rfind('/') + 1), "-", "_");
}

std::string format_indented_list(const List& items, std::string_view indent) {
  std::string text;
  for (const std::string& line : split_string(trim_whitespace(to_yaml(items, true)), "\n")) {
    text += fmt::format("{}{}\n", indent, line);
  }
  return text;
}

bool matches_yaml_content(const std::string& text, const Value& content) {
  try {
    return YamlDocument(text, "").get_root() == content;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string_view get_address_key(PackageSource source) {
  constexpr std::array keys = {"package", "git", "tarball", "local"};
  return keys[static_cast<std::size_t>(source)];
}

std::string PackageRequest::get_masked_address() const {
  return mask_secrets(unrendered[get_address_key(source)].to_str());
}

PackageRequest parse_request(const Value& fields, const Value& unrendered,
                             const Location& location) {
  if (fields["private"].has_value()) {
    throw Error(location, "`private` packages are not supported")
        .with_hint("use `git` with the repository's URL");
  }
  const std::optional<PackageSource> source = detect_package_source(fields);
  if (!source) {
    throw Error(location, "a package needs one of `package`, `git`, `tarball` and `local`");
  }
  PackageRequest request{.source = *source,
                         .address = fields[get_address_key(*source)].to_str(),
                         .versions = fields[*source == Git ? "revision" : "version"].as_strings(),
                         .subdirectory = get_value_or(fields["subdirectory"], "").to_str(),
                         .fields = fields,
                         .unrendered = unrendered,
                         .location = location};
  check_keys(request);
  if (request.source == Hub) {
    check_hub_request(request);
  } else if (request.source == Tarball && !fields["name"].is_truthy()) {
    throw Error(location,
                "a tarball package needs a `name`, which names its installation directory");
  }
  return request;
}

PackageRequests parse_requests(const YamlDocument& file, const Invocation& invocation) {
  const Value& entries = file.get_root()["packages"];
  if (entries.has_value() && !entries.is_list()) {
    throw Error(file.locate_value(entries), "`packages` must be a list");
  }
  SettingsGlobals globals(invocation, SecretAccess::Allowed);
  PackageRequests requests;
  for (const Value& entry : get_list_items(entries)) {
    requests.push_back(
        parse_request(render_settings(entry, file, globals), entry, file.locate_value(entry)));
  }
  return requests;
}

std::optional<std::string> find_package_list(const std::filesystem::path& directory,
                                             const std::string& prefix) {
  std::optional<std::string> found;
  for (const char* name : {"packages.yml", "dependencies.yml"}) {
    if (!std::filesystem::exists(directory / name) ||
        read_mapping_file(directory / name, prefix + name).get_root()["packages"].is_undefined()) {
      continue;
    }
    if (found) {
      throw Error(
          {prefix + name},
          "The 'packages' key cannot be specified in both packages.yml and dependencies.yml");
    }
    found = name;
  }
  return found;
}

std::string compute_requests_hash(const PackageRequests& requests) {
  std::vector<std::string> lines;
  lines.reserve(requests.size());
  for (const PackageRequest& request : requests) {
    Dict record{{get_address_key(request.source), request.address},
                {"unrendered", request.unrendered}};
    for (const auto& [key, fallback] : get_optional_fields(request.source)) {
      const Value& configured = request.fields[key.to_str()];
      record.set_value(key, configured.is_undefined() ? fallback : configured);
    }
    if (request.fields["name"].has_value()) {
      record.set_value("name", request.fields["name"]);
    }
    lines.push_back(to_json(std::move(record), {.sort_keys = true}));
  }
  std::ranges::sort(lines);
  const std::string text = join_strings(lines, "\n");
  boost::hash2::sha1_160 hash;
  hash.update(text.data(), text.size());
  return to_string(hash.result());
}

std::string format_package_file(const Dict& content) {
  const List& packages = get_list_items(content.get_value("packages"));
  Dict rest = content;
  rest.erase("packages");
  return (packages.empty() ? "packages: []\n"
                           : "packages:\n" + format_indented_list(packages, "  ")) +
         (rest.empty() ? "" : to_yaml(rest, true));
}

std::string add_package_entry(const std::string& text, const std::string& path, const Dict& entry) {
  Dict content = get_dict_entries(YamlDocument(text, path).get_root());
  List packages = get_list_items(content.get_value("packages"));
  std::erase_if(packages, [&](const Value& other) {
    const bool is_same = get_short_package_name(other) == get_short_package_name(entry);
    if (is_same) {
      emit_event({.name = "DepsFoundDuplicatePackage",
                  .message = fmt::format("Replacing {} in {}", to_json(other), path)});
    }
    return is_same;
  });
  packages.emplace_back(entry);
  content.set_value("packages", std::move(packages));

  // Appending lines preserves the user's comments, so prefer it if the result parses to `content`.
  for (const std::string_view indent : {"  ", "", "    "}) {
    std::string extended_text =
        text + (text.ends_with('\n') ? "" : "\n") + format_indented_list({Value(entry)}, indent);
    if (matches_yaml_content(extended_text, content)) {
      return extended_text;
    }
  }
  return format_package_file(content);
}

}  // namespace drumlin
