// Translates Snowflake SQL for tests/translation/translator.py. Each input line is a JSON string
// with one statement, and is answered by a line with its translation. Before that answer, each line
// {"table": [...]} asks for a table's columns, and the next input line has them.
// With the argument `--rules`, it prints whether each function that has a rule is supported.

#include <fmt/format.h>

#include <cstdio>
#include <iostream>
#include <map>
#include <set>

#include "common/text.h"
#include "translation/functions/families.h"
#include "translation/translate.h"
#include "value/json.h"

namespace drumlin::translation {
namespace {

void print_line(const Value& value) {
  fmt::println("{}", to_json(value));
  std::fflush(stdout);
}

class ParentCatalog final : public Catalog {
 public:
  std::optional<std::vector<StoredColumn>> find_columns(const ObjectName& table) const override {
    print_line(Dict{{"table", Value::from_strings({table.database, table.schema, table.name})}});
    std::string line;
    std::getline(std::cin, line);
    const Value answer = parse_json(line);
    if (!answer.is_list()) {
      return std::nullopt;
    }
    std::vector<StoredColumn> columns;
    for (const Value& column : answer.as_list()) {
      columns.push_back({.name = column.as_list()[0].as_string(),
                         .duckdb_type = column.as_list()[1].as_string()});
    }
    return columns;
  }

  std::vector<std::string> find_functions(const ObjectName& function) const override {
    std::vector<std::string> statements;
    if (const auto found = functions_.find(make_key(function)); found != functions_.end()) {
      for (const auto& [signature, statement] : found->second) {
        statements.push_back(statement);
      }
    }
    return statements;
  }

  void record_function_change(const Translation& translation, const std::string& statement) {
    if (translation.kind == StatementKind::CreateFunction) {
      functions_[make_key(translation.target)][translation.function_signature] = statement;
    } else if (translation.kind == StatementKind::DropFunction) {
      functions_[make_key(translation.target)].erase(translation.function_signature);
    }
  }

 private:
  static std::vector<std::string> make_key(const ObjectName& name) {
    return {name.database, name.schema, name.name};
  }

  /// The `create function` statements by name, and then by signature.
  std::map<std::vector<std::string>, std::map<std::string, std::string>> functions_;
};

Dict describe_translation(const Translation& translation, const Session& session) {
  List columns;
  for (const OutputColumn& column : translation.columns) {
    const bool is_typed = !column.type.is(TypeKind::Unknown);
    columns.emplace_back(Dict{{"name", column.name},
                              {"type", is_typed ? render_snowflake_type(column.type) : ""},
                              {"duckdb_type", is_typed ? render_duckdb_type(column.type) : ""}});
  }
  List rejections;
  for (const Rejection& rejection : translation.rejections) {
    rejections.emplace_back(Dict{{"construct", rejection.construct},
                                 {"message", rejection.message},
                                 {"offset", rejection.span.begin},
                                 {"is_definite", rejection.is_definite()}});
  }
  std::vector<std::string> databases(translation.databases.begin(), translation.databases.end());
  if (translation.kind == StatementKind::CreateDatabase) {
    databases.push_back(translation.target.database);
  }
  return {{"sql", translation.sql},
          {"columns", std::move(columns)},
          {"rejections", std::move(rejections)},
          {"databases", Value::from_strings(databases)},
          {"time_zone", session.time_zone}};
}

void translate_input_lines() {
  Session session{.database = "DB", .user = "ANA", .role = "ANALYST"};
  ParentCatalog catalog;
  for (std::string line; std::getline(std::cin, line);) {
    const std::string statement = parse_json(line).as_string();
    const Translation translation = translate_statement(statement, session, catalog);
    if (translation.rejections.empty()) {
      catalog.record_function_change(translation, statement);
      session = translation.session.value_or(session);
    }
    print_line(describe_translation(translation, session));
  }
}

/// Returns one item for each rule that has the name.
std::multiset<std::string> list_names(FunctionRules rules) {
  std::multiset<std::string> names;
  for (const FunctionRule& rule : rules) {
    const std::vector<std::string> aliases = split_string(rule.names, " ");
    names.insert(aliases.begin(), aliases.end());
  }
  return names;
}

void print_rule_names() {
  const std::multiset<std::string> all_names = list_names(get_function_rules());
  const std::multiset<std::string> rejected_names = list_names(get_unsupported_rules());
  Dict is_supported;
  for (const std::string& name : all_names) {
    is_supported.set_value(name, all_names.count(name) > rejected_names.count(name));
  }
  print_line(std::move(is_supported));
}

}  // namespace
}  // namespace drumlin::translation

int main(int count, char** arguments) {
  if (count == 2 && std::string_view(arguments[1]) == "--rules") {
    drumlin::translation::print_rule_names();
  } else {
    drumlin::translation::translate_input_lines();
  }
}
