#include "packages/hub.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "common/log.h"
#include "common/text.h"
#include "http/client.h"
#include "packages/version.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

std::string get_package_url(const std::string& package) {
  const char* mirror = std::getenv("DBT_PACKAGE_HUB_URL");
  const std::string base = mirror != nullptr && *mirror != '\0' ? mirror : "https://hub.getdbt.com";
  return fmt::format("{}{}api/v1/{}.json", base, base.ends_with('/') ? "" : "/", package);
}

/// Malformed bounds are ignored.
bool satisfies_bounds(const Version& version, const std::vector<std::string>& bounds) {
  return std::ranges::all_of(
      split_string(join_strings(bounds, ","), ","), [&](const std::string& text) {
        const std::optional<VersionBound> bound = VersionBound::from_string(text);
        return !bound || bound->matches_version(version);
      });
}

bool allows_prereleases(const PackageRequest& request) {
  return request.fields["install_prerelease"].is_truthy() ||
         std::ranges::any_of(request.versions, [](const std::string& bound) {
           return !VersionBound::from_string(bound)->version.prerelease.empty();
         });
}

void emit_redirect_warning(const std::string& package, const Value& page) {
  if (page["redirectnamespace"].is_truthy() || page["redirectname"].is_truthy()) {
    emit_warning(
        "PackageRedirectDeprecation",
        fmt::format("The `{}` package is deprecated in favor of `{}/{}`. Change its name in your "
                    "list of packages.",
                    package, get_value_or(page["redirectnamespace"], page["namespace"]).to_str(),
                    get_value_or(page["redirectname"], page["name"]).to_str()));
  }
}

Error make_no_release_error(const PackageRequest& request,
                            const std::map<Version, std::string>& candidates,
                            bool has_incompatible_releases) {
  std::vector<std::string> newest;
  for (const auto& [version, text] : candidates | std::views::reverse | std::views::take(10)) {
    newest.push_back(text);
  }
  return Error(fmt::format("no version of {} meets all of these requirements: {}", request.address,
                           join_strings(request.versions, ", ")))
      .with_hint(fmt::format(
          "the newest usable versions are: {}{}",
          newest.empty() ? "none" : join_strings(newest, ", "),
          has_incompatible_releases
              ? "; others require another version of dbt, and --no-version-check allows them"
              : ""));
}

}  // namespace

const Dict& HubClient::fetch_releases(const std::string& package) {
  if (const auto cached = releases_.find(package); cached != releases_.end()) {
    return cached->second;
  }
  const std::string url = get_package_url(package);
  const std::optional<std::string> body = download_url(url);
  if (!body) {
    throw Error(fmt::format("Package {} was not found in the package index", package))
        .with_hint("check its spelling, in which - and _ differ");
  }
  const Value page = parse_json(*body, url);
  if (!page["versions"].is_dict()) {
    throw Error(fmt::format("the response from {} lists no versions", url));
  }
  emit_redirect_warning(package, page);
  return releases_[package] = page["versions"].as_dict();
}

Release HubClient::select_release(const PackageRequest& request) {
  const Dict& releases = fetch_releases(request.address);
  const Version current_dbt_version = Version::from_string(dbt_version).value();
  std::map<Version, std::string> candidates;
  bool has_incompatible_releases = false;
  for (const auto& [text, release] : releases) {
    const std::optional<Version> version = Version::from_string(text.to_str());
    if (version_check_ &&
        !satisfies_bounds(current_dbt_version, release["require_dbt_version"].as_strings())) {
      has_incompatible_releases = true;
    } else if (version && (version->prerelease.empty() || allows_prereleases(request))) {
      candidates.emplace(*version, text.to_str());
    }
  }
  const auto selected = std::find_if(
      candidates.rbegin(), candidates.rend(),
      [&](const auto& entry) { return satisfies_bounds(entry.first, request.versions); });
  if (selected == candidates.rend()) {
    throw make_no_release_error(request, candidates, has_incompatible_releases);
  }

  const Value& details = releases.get_value(selected->second);
  if (!details["name"].is_string() || !details["downloads"]["tarball"].is_string()) {
    throw Error(fmt::format("the hub's response has no name or no tarball URL for {} {}",
                            request.address, selected->second));
  }
  Release release{.version = selected->second,
                  .newest_version = candidates.rbegin()->second,
                  .project_name = details["name"].as_string(),
                  .tarball = details["downloads"]["tarball"].as_string()};
  for (const Value& entry : get_list_items(details["packages"])) {
    release.dependencies.push_back(parse_request(entry, entry, request.location));
  }
  return release;
}

}  // namespace drumlin
