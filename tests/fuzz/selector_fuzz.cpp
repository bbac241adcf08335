#include <cstddef>
#include <cstdint>

#include "../unit/graph/in_memory_project.h"
#include "graph/selector_spec.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

InMemoryProject make_test_project() {
  using enum ResourceType;
  InMemoryProject project;
  project.add_node(Source, "raw.carts").source_name = "raw";
  project.add_node(Model, "staging.a", {"carts"}).tags = {"daily"};
  project.add_node(Model, "marts.b", {"a"})
      .config.set_value("meta", Dict{{"owners", List{"x", true}}});
  project.add_node(Model, "marts.c.v2", {"a"}).version = 2;
  project.add_node(Test, "both", {"a", "b"});
  return project;
}

/// An Error is an acceptable outcome; a crash, a hang or any other exception is a bug.
void fuzz_selector(const std::string& text) {
  static const InMemoryProject project = make_test_project();
  const std::size_t line_end = text.find('\n');
  const std::string excluded = line_end == std::string::npos ? "" : text.substr(line_end + 1);
  for (const char* mode : {"eager", "cautious", "buildable"}) {
    try {
      project.select_node_names(text.substr(0, line_end), excluded, mode);
    } catch (const Error&) {
      break;
    }
  }
  try {
    parse_selector_definition(YamlDocument(text, "selectors.yml").get_root());
  } catch (const Error& error) {
    error.format_diagnostic();
  }
}

}  // namespace
}  // namespace drumlin

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  drumlin::fuzz_selector(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
