#include <gtest/gtest.h>

#include <atomic>

#include "common/error.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/parallel.h"
#include "common/text.h"
#include "common/time.h"

namespace drumlin {
namespace {

class Files : public testing::Test {
 protected:
  ~Files() override { std::filesystem::remove_all(directory); }

  std::filesystem::path directory = std::filesystem::temp_directory_path() / generate_uuid();
};

TEST_F(Files, ReadingTextStripsByteOrderMark) {
  write_file(directory / "a/b.sql", "\xEF\xBB\xBFé");
  EXPECT_EQ(read_text_file(directory / "a/b.sql"), "é");
}

TEST_F(Files, RejectsOtherEncodingsAndMissingFiles) {
  write_file(directory / "latin", "caf\xE9");
  write_file(directory / "utf16", std::string_view("a\0b\0", 4));
  for (const char* name : {"latin", "utf16", "missing", "."}) {
    EXPECT_THROW(read_text_file(directory / name), Error) << name;
  }
}

TEST_F(Files, ReplaceFileRemovesTemporaryFileOnFailure) {
  replace_file(directory / "in/a", "old");
  replace_file(directory / "in/a", "new");
  EXPECT_THROW(replace_file(directory / "in", "over a directory"), Error);
  EXPECT_EQ(read_file(directory / "in/a"), "new");
  EXPECT_EQ(std::distance(std::filesystem::recursive_directory_iterator(directory), {}), 2);
}

TEST_F(Files, HashesMatchTestVectors) {
  EXPECT_EQ(compute_md5_hex("abc"), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_EQ(compute_sha256_hex("abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string large(100'000, 'x');
  write_file(directory / "large", large);
  EXPECT_EQ(compute_file_sha256_hex(directory / "large"), compute_sha256_hex(large));
}

TEST(Text, FormatsCountsAndFindsClosestMatch) {
  EXPECT_EQ(format_count(1, "row"), "1 row");
  EXPECT_EQ(format_count(4179, "batch"), "4,179 batches");
  const std::vector<std::string> names = {"orders", "customers"};
  EXPECT_EQ(find_closest_match("odrers", names), "orders");
  EXPECT_EQ(find_closest_match("payments", names), std::nullopt);
}

TEST(Time, ParsesOffsetsAndRejectsInvalidTimestamps) {
  EXPECT_EQ(format_iso_timestamp(*parse_instant("2026-03-01 08:00:00.5+01")),
            "2026-03-01T07:00:00.500000Z");
  EXPECT_EQ(format_sql_timestamp(*parse_instant("1969-12-31")), "1969-12-31 00:00:00");
  for (const char* text : {"", "2026-02-30", "2026-03-01 24:00", "2026-03-01T08:00 x"}) {
    EXPECT_EQ(parse_instant(text), std::nullopt) << text;
  }
}

TEST(Parallel, RunsAllTasksAndRethrowsExceptionOfLowestIndex) {
  std::atomic<int> calls = 0;
  try {
    run_in_parallel(1000, [&](std::size_t index) {
      ++calls;
      if (index % 100 == 7) {
        throw Error(std::to_string(index));
      }
    });
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(error.message, "7");
  }
  EXPECT_EQ(calls, 1000);
}

}  // namespace
}  // namespace drumlin
