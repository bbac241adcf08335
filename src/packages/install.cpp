#include "packages/install.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "common/files.h"
#include "common/hash.h"
#include "common/log.h"
#include "packages/resolver.h"
#include "project/project.h"
#include "project/settings.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;
using Packages = std::vector<PinnedPackage>;

constexpr const char* lock_name = "package-lock.yml";

/// The directory of installed packages. New packages are staged in a hidden subdirectory, which is
/// on the same file system even if the directory is a mount point or a symbolic link.
class PackagesDirectory {
 public:
  explicit PackagesDirectory(const fs::path& path)
      : path_(path),
        is_new_(fs::create_directories(path)),
        staging_directory_(path / ("." + generate_uuid())) {
    fs::create_directory(staging_directory_);
  }
  PackagesDirectory(const PackagesDirectory&) = delete;
  PackagesDirectory& operator=(const PackagesDirectory&) = delete;

  ~PackagesDirectory() {
    std::error_code filesystem_error;
    for (const auto& [from, to] : moves_ | std::views::reverse) {
      fs::rename(to, from, filesystem_error);
      if (filesystem_error) {
        return;  // The staging directory contains the only copy of an old package.
      }
    }
    fs::remove_all(staging_directory_, filesystem_error);
    if (is_new_) {
      fs::remove(path_, filesystem_error);  // Only if it is empty.
    }
  }

  const fs::path& get_staging_directory() const { return staging_directory_; }

  /// Replaces the directory's contents with `packages`. The destructor rolls this back unless
  /// `commit_moves` is called.
  void replace_packages(const Packages& packages) {
    fs::create_directory(staging_directory_ / "old");
    for (const fs::path& existing_path : std::vector<fs::path>(fs::directory_iterator(path_), {})) {
      const std::string name = existing_path.filename().string();
      if (name != staging_directory_.filename() && name != ".gitkeep" && name != ".gitignore") {
        move_path(existing_path, staging_directory_ / "old" / name);
      }
    }
    for (const PinnedPackage& package : packages) {
      fs::path source = package.directory;
      if (package.request.source == PackageSource::Local) {
        source = staging_directory_ / generate_uuid();
        fs::create_directory_symlink(fs::relative(package.directory, path_), source);
      }
      move_path(source, path_ / package.name);
    }
  }

  void commit_moves() { moves_.clear(); }

 private:
  void move_path(const fs::path& from, const fs::path& to) {
    fs::rename(from, to);
    moves_.emplace_back(from, to);
  }

  fs::path path_;
  bool is_new_;
  fs::path staging_directory_;
  std::vector<std::pair<fs::path, fs::path>> moves_;
};

/// Installing empties `packages_dir`, so this throws if `user_directory` is inside it.
void check_outside_packages_directory(const fs::path& user_directory,
                                      const fs::path& packages_dir) {
  if (is_inside_directory(user_directory, packages_dir)) {
    throw Error(fmt::format("installing packages would remove {}, which is inside the packages "
                            "directory {}",
                            user_directory.string(), packages_dir.string()))
        .with_hint("set packages-install-path to a directory that contains nothing else");
  }
}

fs::path resolve_packages_directory(const Package& root) {
  fs::path directory =
      root.root /
      get_value_or(root.settings.get_value("packages-install-path"), "dbt_packages").to_str();
  check_outside_packages_directory(root.root, directory);
  for (const std::string& resources : root.get_paths("property-paths")) {
    check_outside_packages_directory(root.root / resources, directory);
  }
  return directory;
}

void check_packages(const Packages& packages, const Package& root, const fs::path& packages_dir) {
  std::map<std::string, std::string> owners = {{root.name, "the root project"}};
  for (const PinnedPackage& package : packages) {
    const std::string address = package.request.get_masked_address();
    if (const auto [owner, is_new] = owners.emplace(package.name, address); !is_new) {
      throw Error(package.request.location,
                  fmt::format("Found duplicate project \"{}\": it is the name of both {} and {}",
                              package.name, owner->second, address))
          .with_hint("install each package from only one source");
    }
    if (package.request.source == PackageSource::Local) {
      check_outside_packages_directory(package.directory, packages_dir);
    }
  }
}

std::string format_lock_file(const Packages& packages, const std::string& hash) {
  List entries;
  for (const PinnedPackage& package : packages) {
    const PackageRequest& request = package.request;
    Dict entry{{get_address_key(request.source), request.get_masked_address()},
               {"name", package.name}};
    if (!package.version.empty()) {
      entry.set_value(request.source == PackageSource::Git ? "revision" : "version",
                      package.version);
    }
    if (!request.subdirectory.empty()) {
      entry.set_value("subdirectory", mask_secrets(request.subdirectory));
    }
    entries.emplace_back(std::move(entry));
  }
  return format_package_file({{"packages", std::move(entries)}, {"sha1_hash", hash}});
}

void report_installed_package(const PinnedPackage& package) {
  const bool is_local = package.request.source == PackageSource::Local;
  emit_event({.name = "DepsInstallInfo",
              .message = fmt::format("{} {} from {}{}{}", is_local ? "Linked" : "Installed",
                                     package.name, package.request.get_masked_address(),
                                     package.version.empty() ? "" : " at ", package.version)});
  if (!package.newest_version.empty() && package.newest_version != package.version) {
    emit_event({.name = "DepsUpdateAvailable",
                .message = "  Updated version available: " + package.newest_version});
  }
}

void resolve_and_install_packages(const Invocation& invocation, const InstallOptions& options) {
  const Package root = load_root_package(invocation);
  const std::optional<std::string> found_list = find_package_list(root.root, "");
  const std::string list_name = found_list.value_or("packages.yml");
  std::string list = fs::exists(root.root / list_name) ? read_text_file(root.root / list_name) : "";
  if (options.added) {
    list = add_package_entry(list, list_name, *options.added);
  }
  const PackageRequests requests = parse_requests(YamlDocument(list, list_name), invocation);
  const std::string hash = compute_requests_hash(requests);

  std::optional<YamlDocument> lock;
  const bool has_lock = fs::exists(root.root / lock_name);
  if (has_lock && !options.upgrade) {
    lock = read_mapping_file(root.root / lock_name, lock_name);
  }
  if (requests.empty()) {
    emit_event(
        {.name = "DepsNoPackagesFound", .message = "No packages were found in " + list_name});
    if (!found_list && !lock) {
      return;
    }
  }
  // If a project has a lock file but no package list, the locked packages are installed.
  const bool is_locked =
      lock && (lock->get_root()["sha1_hash"].to_str() == hash || (!found_list && !options.added));

  const fs::path packages_dir = resolve_packages_directory(root);
  PackagesDirectory directory(packages_dir);
  PackageResolver resolver(invocation, directory.get_staging_directory());
  Packages packages = is_locked ? resolver.pin_locked_packages(parse_requests(*lock, invocation))
                                : resolver.resolve_requests(requests);
  check_packages(packages, root, packages_dir);
  if (!options.lock_only) {
    resolver.fetch_packages(packages);
    directory.replace_packages(packages);
  }
  if (options.added) {
    replace_file(root.root / list_name, list);
  }
  if (!is_locked && (has_lock || !packages.empty())) {
    replace_file(root.root / lock_name, format_lock_file(packages, hash));
    emit_event({.name = "DepsLockUpdating", .message = fmt::format("Updated {}", lock_name)});
  }
  directory.commit_moves();
  if (!options.lock_only) {
    std::ranges::for_each(packages, report_installed_package);
  }
}

}  // namespace

void install_packages(const Invocation& invocation, const InstallOptions& options) {
  try {
    resolve_and_install_packages(invocation, options);
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot install packages: {}: {}", error.path1().string(),
                            error.code().message()));
  }
}

}  // namespace drumlin
