// The forms that the successor driver, adbc-drivers/snowflake, gives errors and results. The suite
// in tests/snowflake covers those of driver 1.11.
#include <arrow-adbc/adbc.h>
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "adapters/snowflake/arrow.h"
#include "adapters/snowflake/errors.h"

namespace drumlin {
namespace {

std::string encode_metadata(const std::map<std::string, std::string>& entries) {
  std::string encoded;
  const auto append_size = [&](std::size_t size) {
    const auto value = static_cast<std::int32_t>(size);
    encoded.append(reinterpret_cast<const char*>(&value), sizeof(value));
  };
  append_size(entries.size());
  for (const auto& [key, value] : entries) {
    append_size(key.size());
    encoded += key;
    append_size(value.size());
    encoded += value;
  }
  return encoded;
}

/// Reads a stream of one column and one fixed-width `value`, or no rows if `value` is null.
QueryResult read_cell(const char* format, const std::map<std::string, std::string>& metadata,
                      const void* value) {
  struct Data {
    ArrowSchema* field;
    ArrowArray* column;
  };
  const std::string encoded = encode_metadata(metadata);
  std::array<const void*, 2> buffers = {nullptr, value};
  ArrowSchema field{.format = format, .name = "C", .metadata = encoded.data()};
  ArrowArray column{.length = 1, .n_buffers = 2, .buffers = buffers.data()};
  Data data{.field = &field, .column = &column};
  ArrowArrayStream stream{};
  stream.private_data = &data;
  stream.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) {
    out->n_children = 1;
    out->children = &static_cast<Data*>(self->private_data)->field;
    return 0;
  };
  stream.get_next = [](ArrowArrayStream* self, ArrowArray* out) {
    out->length = 1;
    out->children = &static_cast<Data*>(self->private_data)->column;
    out->release = [](ArrowArray*) {};
    return 0;
  };
  return read_stream(stream, {.max_rows = value != nullptr ? 1U : 0U, .rescales_timestamps = true});
}

std::string read_time(const char* format, const char* type, const char* scale, std::int64_t ticks) {
  return read_cell(format, {{"logicalType", type}, {"scale", scale}}, &ticks).get_scalar().to_str();
}

TEST(SnowflakeSuccessorDriver, TimestampsAreAlreadyInTheirDeclaredUnit) {
  EXPECT_EQ(read_time("tsm:UTC", "TIMESTAMP_TZ", "3", 1'500), "1970-01-01 00:00:01.500000+00:00");
  EXPECT_EQ(read_time("tsm:", "TIMESTAMP_NTZ", "1", 1'500), "1970-01-01 00:00:01.500000");
  EXPECT_EQ(read_time("tsu:", "TIMESTAMP_NTZ", "7", 1'500'000), "1970-01-01 00:00:01.500000");
  EXPECT_EQ(read_time("tsu:UTC", "TIMESTAMP_TZ", "5", 10), "1970-01-01 00:00:00.000010+00:00");
}

TEST(SnowflakeSuccessorDriver, ATimeIsStillInTheUnitOfItsPrecision) {
  EXPECT_EQ(read_time("ttu", "TIME", "7", 15'000'000), "00:00:01.500000");
}

TEST(SnowflakeSuccessorDriver, ExtensionTypesAreRead) {
  EXPECT_EQ(read_cell("u", {{"ARROW:extension:name", "arrow.json"}}, nullptr).columns[0].type.name,
            "ARRAY");
  const std::array<std::uint8_t, 16> uuid = {0xab, 1, 2,  3,  4,  5,  6,  7,
                                             8,    9, 10, 11, 12, 13, 14, 15};
  EXPECT_EQ(read_cell("w:16", {{"logicalType", "TEXT"}}, uuid.data()).get_scalar().to_str(),
            "ab010203-0405-0607-0809-0a0b0c0d0e0f");
}

TEST(SnowflakeSuccessorDriver, AnErrorIsRecognizedByItsVendorCode) {
  const std::string text = redact_driver_message(
      "[snowflake] 002003 (42S02): error line 3 at position 7 (query ID: 01)");
  EXPECT_TRUE(text.starts_with("002003"));
  EXPECT_EQ(SnowflakeError(text).location.line, 3);
  EXPECT_TRUE(is_not_found_error(SnowflakeError("any text", 2003)));
  EXPECT_FALSE(is_not_found_error(SnowflakeError(text, 1003)));
}

}  // namespace
}  // namespace drumlin
