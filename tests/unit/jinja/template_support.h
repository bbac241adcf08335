#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <string>

#include "jinja/template.h"

namespace drumlin {

inline SourcePtr make_source(std::string text, std::string path = "model.sql") {
  return std::make_shared<Source>(std::move(path), std::move(text));
}

/// Globals that provide the values in `names` and the macros defined in `macro_file`.
class TestGlobals : public Globals {
 public:
  explicit TestGlobals(std::string macro_file = "") {
    const SourcePtr source = make_source(std::move(macro_file), "macros.sql");
    for (const Block& block : find_blocks(*source, std::array<std::string_view, 1>{"macro"})) {
      const Macro macro(source, block, std::string(block.name));
      names.set_value(block.name, make_function([this, macro](const Arguments& arguments) {
                        return macro.call_macro(*this, arguments);
                      }));
    }
  }

  Value lookup_name(std::string_view name) override { return names.get_value(name); }
  bool allows_undefined() const override { return allow_undefined; }
  std::size_t get_step_limit() const override { return max_steps; }

  std::string render_text(std::string text) {
    return Template(make_source(std::move(text))).render_text(*this);
  }

  Dict names;
  bool allow_undefined = false;
  std::size_t max_steps = 0;
};

inline Error capture_thrown_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "no error was thrown";
  return Error("");
}

inline Error capture_render_error(TestGlobals& globals, const std::string& text) {
  return capture_thrown_error([&] { globals.render_text(text); });
}

inline testing::AssertionResult contains_message(const Error& error, std::string_view expected) {
  return testing::AssertionResult(error.message.contains(expected)) << error.format_diagnostic();
}

}  // namespace drumlin
