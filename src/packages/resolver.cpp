#include "packages/resolver.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/hash.h"
#include "common/log.h"
#include "common/parallel.h"
#include "common/text.h"
#include "http/client.h"
#include "packages/archive.h"
#include "packages/git.h"
#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// Runs `action`, and adds the location and address of `request` to any Error that has no location.
template <class Action>
auto run_with_request_context(const PackageRequest& request, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    if (error.location.file.empty()) {
      error.location = request.location;
      error.message = fmt::format("{}: {}", request.get_masked_address(), error.message);
    }
    throw;
  }
}

/// Returns a key that is equal for all requests for the same package.
std::string get_package_key(const PackageRequest& request) {
  std::string address = request.address;
  if (request.source == PackageSource::Git && address.ends_with(".git")) {
    address.resize(address.size() - 4);
  } else if (request.source == PackageSource::Local) {
    address = (fs::path(address) / "").lexically_normal().string();
  }
  return fmt::format("{} {} {}", get_address_key(request.source), address, request.subdirectory);
}

/// Adds the version bounds of `request` to `merged`. Returns whether any of them was new.
bool add_versions(PackageRequest& merged, const PackageRequest& request) {
  const std::size_t previous_count = merged.versions.size();
  for (const std::string& version : request.versions) {
    if (!std::ranges::contains(merged.versions, version)) {
      merged.versions.push_back(version);
    }
  }
  return merged.versions.size() > previous_count;
}

fs::path download_package(const std::string& url, const fs::path& directory) {
  const std::optional<std::string> archive = download_url(url);
  if (!archive) {
    throw Error(fmt::format("cannot download {}: the server has no such file", url));
  }
  return unpack_package(*archive, directory);
}

void check_package_directory_name(const std::string& name) {
  if (name.empty() || name.starts_with('.') ||
      name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos) {
    throw Error(fmt::format("'{}' cannot be the name of a package", name))
        .with_hint(
            "a package name is a directory name: it must not contain a slash or start with a dot");
  }
}

}  // namespace

bool is_inside_directory(const fs::path& path, const fs::path& directory) {
  const fs::path relative_path =
      fs::weakly_canonical(path).lexically_relative(fs::weakly_canonical(directory));
  return !relative_path.empty() && *relative_path.begin() != "..";
}

fs::path PackageResolver::generate_staging_path() const {
  return staging_directory_ / generate_uuid();
}

void PackageResolver::checkout_package(PinnedPackage& package) {
  const PackageRequest& request = package.request;
  if (request.versions.size() > 1) {
    throw Error("more than one revision is requested: " + join_strings(request.versions, ", "))
        .with_hint("make every list of packages name the same revision");
  }
  const std::string revision = request.versions.empty() ? "HEAD" : request.versions.front();
  const fs::path checkout = generate_staging_path();
  package.version =
      checkout_git_revision(request.address, revision, checkout, invocation_.project_dir);
  if (!is_inside_directory(checkout / request.subdirectory, checkout)) {
    throw Error(
        fmt::format("the subdirectory '{}' is outside the repository", request.subdirectory));
  }
  package.directory = fs::weakly_canonical(checkout / request.subdirectory);
  const bool is_floating_revision =
      revision == "HEAD" || revision == "main" || revision == "master";
  if (is_floating_revision && get_value_or(request.fields["warn-unpinned"], true).is_truthy()) {
    emit_warning(
        "DepsUnpinned",
        fmt::format("The git package {} follows {}, so it can change without notice. Pin it to a "
                    "tag or a commit, or set warn-unpinned: false.",
                    request.get_masked_address(), revision));
  }
}

void PackageResolver::read_project(PinnedPackage& package) const {
  const std::string prefix = package.request.get_masked_address() + "/";
  if (!fs::exists(package.directory / "dbt_project.yml")) {
    throw Error("the package has no dbt_project.yml")
        .with_hint(
            "specify the directory that contains that file; in a git repository, with "
            "`subdirectory`");
  }
  if (package.name.empty()) {
    const YamlDocument file =
        read_mapping_file(package.directory / "dbt_project.yml", prefix + "dbt_project.yml");
    SettingsGlobals globals(invocation_);
    package.name =
        render_settings(get_value_or(file.get_root()["name"], ""), file, globals).to_str();
  }
  if (const std::optional<std::string> list = find_package_list(package.directory, prefix)) {
    package.dependencies =
        parse_requests(read_mapping_file(package.directory / *list, prefix + *list), invocation_);
  }
}

PinnedPackage PackageResolver::pin_package(const PackageRequest& request) {
  return run_with_request_context(request, [&] {
    PinnedPackage package{.request = request};
    switch (request.source) {
      case PackageSource::Hub: {
        Release release = hub_.select_release(request);
        package.name = std::move(release.project_name);
        package.version = std::move(release.version);
        package.newest_version = std::move(release.newest_version);
        package.tarball = std::move(release.tarball);
        package.dependencies = std::move(release.dependencies);
        break;
      }
      case PackageSource::Git:
        checkout_package(package);
        break;
      case PackageSource::Tarball:
        package.name = request.fields["name"].to_str();
        package.directory = download_package(request.address, generate_staging_path());
        break;
      case PackageSource::Local:
        // As in dbt, the path is relative to the root project even if another package declares it.
        package.directory = invocation_.project_dir / request.address;
        break;
    }
    if (!package.directory.empty()) {
      read_project(package);
    }
    check_package_directory_name(package.name);
    return package;
  });
}

std::vector<PinnedPackage> PackageResolver::resolve_requests(const PackageRequests& requests) {
  std::vector<PinnedPackage> packages;
  std::map<std::string, std::size_t> index_by_key;
  // A package is pinned again only when it gains a bound, so cyclic dependencies terminate.
  for (PackageRequests pending = requests; !pending.empty();) {
    std::set<std::size_t> unpinned_indexes;
    for (const PackageRequest& request : std::exchange(pending, {})) {
      const auto [index, is_new] = index_by_key.emplace(get_package_key(request), packages.size());
      if (is_new) {
        packages.push_back({.request = request});
      }
      if (is_new || add_versions(packages[index->second].request, request)) {
        unpinned_indexes.insert(index->second);
      }
    }
    for (const std::size_t index : unpinned_indexes) {
      packages[index] = pin_package(packages[index].request);
      pending.append_range(packages[index].dependencies);
    }
  }
  return packages;
}

std::vector<PinnedPackage> PackageResolver::pin_locked_packages(const PackageRequests& locked) {
  std::vector<PinnedPackage> packages;
  packages.reserve(locked.size());
  for (const PackageRequest& request : locked) {
    packages.push_back(pin_package(request));
  }
  return packages;
}

void PackageResolver::fetch_packages(std::vector<PinnedPackage>& packages) const {
  run_in_parallel(packages.size(), [&](std::size_t index) {
    PinnedPackage& package = packages[index];
    if (package.directory.empty()) {
      package.directory = run_with_request_context(package.request, [&] {
        return download_package(package.tarball, generate_staging_path());
      });
    }
  });
}

}  // namespace drumlin
