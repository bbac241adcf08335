#include "packages/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "common/error.h"
#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr la_int64_t max_content_size = la_int64_t{2} << 30;
constexpr int max_entry_count = 200'000;

/// Loaded on first use, so that commands that extract no archives do not pay the startup cost.
struct LibArchive {
  SharedLibrary library{library_names::archive};
  DRUMLIN_IMPORT(library, archive_read_new);
  DRUMLIN_IMPORT(library, archive_read_free);
  DRUMLIN_IMPORT(library, archive_read_support_filter_gzip);
  DRUMLIN_IMPORT(library, archive_read_support_filter_bzip2);
  DRUMLIN_IMPORT(library, archive_read_support_filter_xz);
  DRUMLIN_IMPORT(library, archive_read_support_format_tar);
  DRUMLIN_IMPORT(library, archive_read_open_memory);
  DRUMLIN_IMPORT(library, archive_read_next_header);
  DRUMLIN_IMPORT(library, archive_read_extract);
  DRUMLIN_IMPORT(library, archive_error_string);
  DRUMLIN_IMPORT(library, archive_entry_pathname);
  DRUMLIN_IMPORT(library, archive_entry_copy_pathname);
  DRUMLIN_IMPORT(library, archive_entry_hardlink);
  DRUMLIN_IMPORT(library, archive_entry_copy_hardlink);
  DRUMLIN_IMPORT(library, archive_entry_filetype);
  DRUMLIN_IMPORT(library, archive_entry_set_perm);
  DRUMLIN_IMPORT(library, archive_entry_size);
};

const LibArchive& get_libarchive() {
  static const LibArchive loaded;
  return loaded;
}

class ArchiveExtractor {
 public:
  /// `directory` must contain no symbolic link, because libarchive rejects writes through one.
  explicit ArchiveExtractor(fs::path directory) : directory_(std::move(directory)) {}

  void extract_archive(std::string_view bytes) {
    get_libarchive().archive_read_support_filter_gzip(reader_.get());
    get_libarchive().archive_read_support_filter_bzip2(reader_.get());
    get_libarchive().archive_read_support_filter_xz(reader_.get());
    get_libarchive().archive_read_support_format_tar(reader_.get());
    check_status(
        get_libarchive().archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()));
    archive_entry* entry = nullptr;
    for (int status = 0; (status = get_libarchive().archive_read_next_header(
                              reader_.get(), &entry)) != ARCHIVE_EOF;) {
      // A non-ASCII name causes a warning, but is extracted unchanged.
      check_status(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
      extract_entry(entry);
    }
  }

 private:
  void check_status(int status) const {
    if (status != ARCHIVE_OK) {
      const char* cause = get_libarchive().archive_error_string(reader_.get());
      throw Error(
          fmt::format("cannot unpack the archive: {}", cause != nullptr ? cause : "it is corrupt"));
    }
  }

  std::string resolve_entry_path(const char* name) const {
    const fs::path path = name != nullptr ? name : "";
    if (path.empty() || path.is_absolute() || std::ranges::contains(path, fs::path(".."))) {
      throw Error(
          fmt::format("the archive contains a path outside its directory: '{}'", path.string()));
    }
    return (directory_ / path).string();
  }

  void extract_entry(archive_entry* entry) {
    const la_int64_t size = get_libarchive().archive_entry_size(entry);
    if (size > max_content_size - content_size_ || ++entry_count_ > max_entry_count) {
      throw Error("the archive contains more than 2 GiB or more than 200,000 files");
    }
    content_size_ += size;
    const auto type = get_libarchive().archive_entry_filetype(entry);
    if (const char* original = get_libarchive().archive_entry_hardlink(entry)) {
      get_libarchive().archive_entry_copy_hardlink(entry, resolve_entry_path(original).c_str());
    } else if (type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK) {
      throw Error("the archive contains an entry that is not a file, a directory or a link");
    }
    get_libarchive().archive_entry_copy_pathname(
        entry, resolve_entry_path(get_libarchive().archive_entry_pathname(entry)).c_str());
    get_libarchive().archive_entry_set_perm(entry, type == AE_IFDIR ? 0777 : 0666);
    check_status(get_libarchive().archive_read_extract(
        reader_.get(), entry, ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT));
  }

  fs::path directory_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{get_libarchive().archive_read_new(),
                                                      get_libarchive().archive_read_free};
  la_int64_t content_size_ = 0;
  int entry_count_ = 0;
};

}  // namespace

fs::path unpack_package(std::string_view bytes, const fs::path& directory) {
  // libarchive reads the process's umask by temporarily changing it, which is not thread-safe.
  static std::mutex extraction_mutex;
  const std::scoped_lock lock(extraction_mutex);

  fs::create_directories(directory);
  ArchiveExtractor(fs::canonical(directory)).extract_archive(bytes);
  std::vector<fs::directory_entry> found(fs::directory_iterator(directory), {});
  // macOS adds an AppleDouble metadata file (`._NAME`) for each entry when it creates an archive.
  std::erase_if(found, [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with("._");
  });
  if (found.size() != 1 || found.front().is_symlink() || !found.front().is_directory()) {
    throw Error("the archive must contain one top-level directory, with the package inside it");
  }
  return found.front().path();
}

}  // namespace drumlin
