// Reads {"context": {...}, "templates": [...]} from the file named on the command line, and prints
// a line of JSON for each template: {"text": ...} or {"error": ...}.

#include <fmt/format.h>

#include <cstdio>

#include "common/files.h"
#include "jinja/template.h"
#include "value/json.h"
#include "value/python/python_library.h"
#include "value/yaml.h"

namespace drumlin {
namespace {

class OracleGlobals : public Globals {
 public:
  explicit OracleGlobals(const Value& names) : names_(names.make_deep_copy()) {
    define_function("decimal", [](const Value& text) { return make_decimal(text.as_string()); });
    define_function("load_json", [](const Value& text) { return parse_json(text.as_string()); });
    define_function("dump_json", [](const Value& value) -> Value { return to_json(value); });
    define_function("load_yaml", [](const Value& text) {
      return YamlDocument(text.as_string(), "").get_root();
    });
    define_function("dump_yaml", [](const Value& value) -> Value { return to_yaml(value); });
  }

  Value lookup_name(std::string_view name) override {
    if (name != "modules") {
      return names_[name];
    }
    Dict modules;
    for (const char* module : {"re", "datetime", "pytz", "itertools"}) {
      modules.set_value(module, get_python_module(module));
    }
    return modules;
  }

 private:
  void define_function(std::string_view name, Value (*body)(const Value&)) {
    names_.as_dict().set_value(name, make_function([=](const Arguments& arguments) {
                                 return body(arguments.bind_parameters(name, {"value"})[0]);
                               }));
  }

  Value names_;
};

Dict render_to_result(const std::string& text, const Value& names) {
  try {
    OracleGlobals context(names);
    return {{"text", Template(std::make_shared<Source>("template", text)).render_text(context)}};
  } catch (const Error& error) {
    return {{"error", error.message}};
  }
}

}  // namespace
}  // namespace drumlin

int main(int count, char** arguments) {
  using namespace drumlin;
  if (count != 2) {
    fmt::println(stderr, "usage: render_templates REQUEST.json");
    return 2;
  }
  const Value request = parse_json(read_file(arguments[1]));
  for (const Value& text : request["templates"].as_list()) {
    fmt::println("{}", to_json(render_to_result(text.as_string(), request["context"])));
    std::fflush(stdout);
  }
}
