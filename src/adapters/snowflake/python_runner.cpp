#include "adapters/snowflake/python_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "adapter/session.h"
#include "adapters/snowflake/snowflake.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr std::string_view default_python_version = "3.10";
constexpr std::string_view snowpark_package = "snowflake-snowpark-python";

/// The procedure's handler. `{}` is the name of the result table, as a string literal.
constexpr std::string_view handler_template = R"python(

def main(session):
    dbt = _DbtObject(
        _DBT_CONTEXT, lambda name: session.sql(name) if name[0] == "(" else session.table(name)
    )
    result = model(dbt, session)
    if type(result).__module__.partition(".")[0] == "pandas":
        # Snowpark uploads a data frame through a stage in the current schema.
        session.use_database(dbt.this.database)
        session.use_schema(dbt.this.schema)
        result = session.create_dataframe(result)
    result.write.mode("overwrite").save_as_table({}, table_type="temporary")
    return "OK"
)python";

std::string render_literal(const std::string& text) {
  return get_snowflake_dialect().render_literal(text);
}

std::vector<std::string> get_strings(const Config& config, std::string_view key) {
  const Value& setting = config.get_value(key);
  if (setting.has_value() && !setting.is_list()) {
    throw Error(fmt::format("the config `{}` must be a list", key));
  }
  std::vector<std::string> strings;
  for (const Value& item : setting.has_value() ? setting.as_list() : List()) {
    strings.push_back(item.to_str());
  }
  return strings;
}

std::vector<std::string> get_packages(const Config& config) {
  std::vector<std::string> packages = get_strings(config, "packages");
  if (std::ranges::none_of(packages, [](const std::string& package) {
        return package.substr(0, package.find_first_of("=<>[ ")) == snowpark_package;
      })) {
    packages.emplace_back(snowpark_package);
  }
  return packages;
}

std::vector<std::string> render_secrets(const Config& config) {
  const Value& setting = config.get_value("secrets");
  if (setting.has_value() && !setting.is_dict()) {
    throw Error("the config `secrets` must map variable names to the names of secrets");
  }
  std::vector<std::string> secrets;
  for (const auto& [variable, secret] : setting.has_value() ? setting.as_dict() : Dict()) {
    secrets.push_back(fmt::format("{} = {}", render_literal(variable.to_str()), secret.to_str()));
  }
  return secrets;
}

/// Returns nothing if `items` is empty, because Snowflake rejects an empty list.
std::string render_clause(std::string_view keyword, auto&& items) {
  return std::ranges::empty(items) ? ""
                                   : fmt::format("{} = ({})\n", keyword, fmt::join(items, ", "));
}

class SnowparkRunner final : public PythonRunner {
 public:
  bool needs_exclusive_access() const override { return false; }

  std::string run_model(Session& session, const PythonModel& model) override {
    const Relation result =
        session.get_dialect().make_temporary_relation(model.relation, "__python");
    session.register_temporary_table(result);
    session.mark_connection_dirty();  // The model runs in this session, and can change it.
    try {
      session.execute_sql(render_snowpark_call(model, result), 0);
    } catch (Error& error) {
      error.code = error.code == ErrorCode::None ? ErrorCode::PythonFailure : error.code;
      throw;
    }
    return "select * from " + result.render_name();
  }
};

}  // namespace

PythonRunner& get_snowpark_runner() {
  static SnowparkRunner runner;
  return runner;
}

std::string render_snowpark_call(const PythonModel& model, const Relation& result) {
  const Config& config = model.config;
  const Value& version = config.get_value("python_version");
  if (version.has_value() && !version.is_string()) {
    throw Error("the config `python_version` must be a string, such as '3.12'");
  }
  const std::string body =
      model.code + fmt::format(handler_template, to_json(result.render_name()));
  const auto as_literals = std::views::transform(render_literal);
  return fmt::format(
      "with {0} as procedure ()\nreturns string\nlanguage python\nruntime_version = {1}\n"
      "{2}{3}{4}{5}handler = 'main'\nexecute as caller\nas\n{6}\ncall {0}()",
      get_snowflake_dialect().quote_identifier(model.relation.identifier + "__dbt_sp"),
      render_literal(version.has_value() ? version.to_str() : std::string(default_python_version)),
      render_clause("packages", get_packages(config) | as_literals),
      render_clause("external_access_integrations",
                    get_strings(config, "external_access_integrations")),
      render_clause("secrets", render_secrets(config)),
      render_clause("imports", get_strings(config, "imports") | as_literals),
      body.contains("$$") ? render_literal(body) : "$$\n" + body + "$$");
}

}  // namespace drumlin
