#include "commands/docs/assets.h"

#include <fmt/format.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "common/files.h"
#include "common/log.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t max_image_bytes = 10 << 20;

/// The `asset-paths` directories that exist, partitioned by whether they are allowed.
struct AssetDirectories {
  std::vector<fs::path> usable;
  std::vector<std::string> rejected;
};

AssetDirectories find_asset_directories(const Package& root, const fs::path& target_dir) {
  AssetDirectories directories;
  for (const std::string& name : root.settings.get_value("asset-paths").as_strings()) {
    const fs::path directory = fs::path(name).lexically_normal();
    const fs::path source_directory = root.root / directory;
    if (!fs::is_directory(source_directory)) {
      continue;
    }
    const bool contains_target = *target_dir.lexically_relative(source_directory).begin() != "..";
    if (directory.is_absolute() || *directory.begin() == ".." || directory == "." ||
        contains_target) {
      directories.rejected.push_back(name);
    } else {
      directories.usable.push_back(directory);
    }
  }
  return directories;
}

/// Returns an empty string if the extension of `file` is not that of an image.
std::string get_image_media_type(const fs::path& file) {
  const Dict types{{".png", "png"},   {".jpg", "jpeg"},  {".jpeg", "jpeg"},  {".gif", "gif"},
                   {".webp", "webp"}, {".avif", "avif"}, {".svg", "svg+xml"}};
  const Value& type = types.get_value(to_lower(file.extension().string()));
  return type.has_value() ? "image/" + type.to_str() : "";
}

std::string encode_asset_base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const std::string digits(Digits(bytes.data()), Digits(bytes.data() + bytes.size()));
  return digits + std::string((3 - (bytes.size() % 3)) % 3, '=');
}

}  // namespace

void copy_assets(const Package& root, const fs::path& target_dir) {
  const AssetDirectories directories = find_asset_directories(root, target_dir);
  for (const std::string& name : directories.rejected) {
    emit_warning("Note",
                 fmt::format("The asset path {} is not copied: it must be a subdirectory of the "
                             "project that does not contain the target directory",
                             name));
  }
  for (const fs::path& directory : directories.usable) {
    fs::create_directories(target_dir / directory);
    fs::copy(root.root / directory, target_dir / directory,
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
}

std::vector<fs::path> list_published_assets(const Package& root, const fs::path& target_dir) {
  std::vector<fs::path> files;
  for (const fs::path& directory : find_asset_directories(root, target_dir).usable) {
    for (fs::recursive_directory_iterator entry(root.root / directory); entry != end(entry);
         ++entry) {
      if (entry->is_symlink() || entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        files.push_back(entry->path().lexically_relative(root.root));
      }
    }
  }
  return files;
}

Dict embed_assets(const Project& project, std::string_view descriptions) {
  Dict assets;
  for (const fs::path& asset :
       list_published_assets(project.get_root_package(), project.target_dir)) {
    const std::string path = asset.generic_string();
    const std::string type = get_image_media_type(asset);
    const fs::path file = project.get_root_package().root / asset;
    assets.set_value(path, Value::make_none());
    if (type.empty() || !(descriptions.contains(path) ||
                          descriptions.contains(replace_substrings(path, " ", "%20")))) {
      continue;
    }
    if (fs::file_size(file) > max_image_bytes) {
      emit_warning("Note", fmt::format("The site does not show {}, which is over 10 MiB", path));
    } else {
      assets.set_value(
          path, fmt::format("data:{};base64,{}", type, encode_asset_base64(read_file(file))));
    }
  }
  return assets;
}

}  // namespace drumlin
