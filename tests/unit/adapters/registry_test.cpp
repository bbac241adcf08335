#include "adapters/registry.h"

#include <gtest/gtest.h>

#include "adapter/warehouse.h"
#include "common/error.h"

namespace drumlin {
namespace {

TEST(AdapterRegistry, RejectsAnUnknownType) {
  EXPECT_EQ(get_adapter_registry().find_adapter("oracle"), nullptr);
  EXPECT_THROW(get_adapter_registry().require_adapter("oracle"), Error);
}

TEST(AdapterRegistry, GivesEachAdapterOnlyItsOwnMacros) {
  for (const std::string& type : get_adapter_registry().list_types()) {
    const AdapterDescriptor& adapter = get_adapter_registry().require_adapter(type);
    EXPECT_FALSE(adapter.macro_files.empty()) << type;
    for (const EmbeddedFile& file : adapter.macro_files) {
      EXPECT_TRUE(file.path.starts_with("macros/" + type + "/")) << file.path;
    }
  }
}

TEST(AdapterRegistry, GivesEachWarehouseItsDialectAndAFileReader) {
  const AdapterRegistry& registry = get_adapter_registry();
  for (const std::string& type : registry.list_types()) {
    const AdapterDescriptor& adapter = registry.require_adapter(type);
    const auto warehouse =
        make_warehouse({.type = type, .adapter = &adapter, .registry = &registry});
    EXPECT_EQ(&warehouse->get_dialect(), &adapter.dialect) << type;
    EXPECT_EQ(&warehouse->get_file_reader().get_dialect(),
              &registry.require_adapter("duckdb").dialect);
  }
}

}  // namespace
}  // namespace drumlin
