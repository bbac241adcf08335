#include <array>
#include <cstddef>
#include <cstdint>

#include "common/utf8.h"
#include "jinja/template.h"

namespace drumlin {
namespace {

class BoundedGlobals : public Globals {
 public:
  explicit BoundedGlobals(bool allow_undefined) : allows_undefined_(allow_undefined) {}

  Value lookup_name(std::string_view name) override { return names_.get_value(name); }
  bool allows_undefined() const override { return allows_undefined_; }
  std::size_t get_step_limit() const override { return 2000; }

 private:
  bool allows_undefined_;
  Dict names_{
      {"n", 3}, {"s", "a é"}, {"l", List{2, 1.5, "x"}}, {"d", Dict{{"k", Value::make_none()}}}};
};

/// Calls `action`. An Error is acceptable; a crash, a hang or any other exception is a failure.
template <class Action>
void run_ignoring_errors(Action action) {
  try {
    action();
  } catch (const Error& error) {
    error.format_diagnostic();
  }
}

void fuzz_source(const SourcePtr& source) {
  BoundedGlobals strict_globals(false);
  BoundedGlobals lenient_globals(true);
  run_ignoring_errors([&] { Template(source).render_text(strict_globals); });
  run_ignoring_errors([&] { Template(source).render_native_value(lenient_globals); });
  run_ignoring_errors([&] { evaluate_expression(source, strict_globals); });
  run_ignoring_errors([&] {
    for (const Block& block : find_blocks(*source, std::array<std::string_view, 1>{"macro"})) {
      const Macro macro(source, block, std::string(block.name));
      macro.get_call_sites();
      macro.call_macro(strict_globals, {});
    }
  });
}

}  // namespace
}  // namespace drumlin

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string text(data, data + size);
  // Source files are validated as UTF-8 when they are read, so skip invalid input.
  if (!drumlin::find_invalid_utf8(text)) {
    drumlin::fuzz_source(std::make_shared<drumlin::Source>("fuzz.sql", std::move(text)));
  }
  return 0;
}
