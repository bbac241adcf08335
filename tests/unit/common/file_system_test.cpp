#include <fcntl.h>
#include <gtest/gtest.h>

#include <cerrno>

#include "common/error.h"
#include "common/file_descriptor.h"
#include "common/files.h"
#include "common/glob.h"
#include "common/hash.h"
#include "common/platform/process.h"
#include "common/platform/shared_library.h"
#include "common/text.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<fs::path>;

class FileSystem : public testing::Test {
 protected:
  FileSystem() {
    for (const char* name : {"a.csv", ".b.csv", "in/c.csv", "in/.old/d.csv", "[x]/e.csv"}) {
      write_file(root / name, name);
    }
  }
  ~FileSystem() override { fs::remove_all(root); }

  Paths expand_pattern(std::string_view pattern, GlobOptions options = {}) const {
    return expand_glob(root, split_string(pattern, "/"), options);
  }

  fs::path root = fs::temp_directory_path() / generate_uuid();
};

TEST_F(FileSystem, OnlyPythonGlobMatchesHiddenNames) {
  EXPECT_EQ(expand_pattern("**/*.csv"), (Paths{"a.csv", "in/c.csv", "[x]/e.csv"}));
  EXPECT_EQ(expand_pattern("**/*.csv", {.syntax = GlobSyntax::Python}),
            (Paths{"a.csv", ".b.csv", "in/c.csv", "in/.old/d.csv", "[x]/e.csv"}));
}

TEST_F(FileSystem, OnlyShellGlobMatchesBracketsLiterally) {
  EXPECT_EQ(expand_pattern("[x]/*"), Paths{"[x]/e.csv"});
  EXPECT_EQ(expand_pattern("[x]/*", {.syntax = GlobSyntax::Python}), Paths{});
}

TEST_F(FileSystem, RecursiveGlobSkipsFilesAndSymbolicLinks) {
  fs::create_directory_symlink(root, root / "in/loop");
  EXPECT_EQ(expand_pattern("in/**"), Paths{"in"});
  EXPECT_EQ(expand_pattern("a.csv/**"), Paths{});
  EXPECT_EQ(expand_pattern("missing/**/*"), Paths{});
}

TEST_F(FileSystem, GlobReportsUnreadableDirectoryUnlessSkipped) {
  fs::create_symlink("cycle", root / "cycle");
  EXPECT_THROW(expand_pattern("cycle/**/*"), Error);
  EXPECT_EQ(expand_pattern("cycle/**/*", {.skips_unreadable_directories = true}), Paths{});
}

TEST_F(FileSystem, LockMovesWithItsDescriptorAndEndsWithIt) {
  FileDescriptor owner;
  {
    FileDescriptor first(root, O_RDONLY);
    ASSERT_TRUE(first.try_lock());
    owner = std::move(first);
  }
  EXPECT_FALSE(FileDescriptor(root, O_RDONLY).try_lock());
  owner = FileDescriptor();
  EXPECT_TRUE(FileDescriptor(root, O_RDONLY).try_lock());
}

TEST_F(FileSystem, FailedOpenSetsErrno) {
  const bool is_open = FileDescriptor(root / "missing", O_RDONLY).is_open();
  const int error_number = errno;
  EXPECT_FALSE(is_open);
  EXPECT_EQ(error_number, ENOENT);
}

TEST_F(FileSystem, DescriptorPathOpensRemovedFile) {
  const FileDescriptor file(root / "a.csv", O_RDONLY);
  fs::remove(root / "a.csv");
  EXPECT_EQ(read_file(get_descriptor_path(file.get_number())), "a.csv");
}

TEST_F(FileSystem, MissingLibraryErrorHasTheCallersHint) {
  try {
    const SharedLibrary library((root / "missing").string(), {.hint = "set LIBRARY_PATH"});
    FAIL() << "a missing library was loaded";
  } catch (const Error& error) {
    EXPECT_EQ(error.hint, "set LIBRARY_PATH");
  }
}

}  // namespace
}  // namespace drumlin
