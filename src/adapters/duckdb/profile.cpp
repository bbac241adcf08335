#include "adapters/duckdb/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/connection.h"
#include "adapters/duckdb/duckdb.h"
#include "common/error.h"
#include "common/log.h"
#include "common/text.h"
#include "sql/lexer.h"
#include "sql/relation.h"

namespace drumlin {
namespace {

std::string render_value_literal(const Value& value) {
  return get_duckdb_dialect().render_literal(value.to_str());
}

std::string render_identifier(const Value& value) {
  return get_duckdb_dialect().quote_identifier(
      as_identifier(value.to_str()).value_or(value.to_str()));
}

List get_list_setting(const Dict& profile, std::string_view key) {
  return profile.get_value(key).has_value() ? profile.get_value(key).as_list() : List();
}

std::string render_secret_value(const Value& value) {
  std::vector<std::string> parts;
  if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) {
      parts.push_back(fmt::format("{}: {}", render_value_literal(key), render_value_literal(item)));
    }
    return fmt::format("map {{{}}}", join_strings(parts, ", "));
  }
  if (value.is_list()) {
    for (const Value& item : value.as_list()) {
      parts.push_back(render_value_literal(item));
    }
    return fmt::format("[{}]", join_strings(parts, ", "));
  }
  return render_value_literal(value);
}

void collect_strings(const Value& value, std::vector<std::string>& texts) {
  if (value.is_dict()) {
    for (const auto& [key, item] : value.as_dict()) {
      collect_strings(item, texts);
    }
  } else if (value.is_list()) {
    for (const Value& item : value.as_list()) {
      collect_strings(item, texts);
    }
  } else if (value.is_truthy()) {
    texts.push_back(value.to_str());
  }
}

SetupStatement build_secret_statement(const Value& secret, std::size_t number) {
  if (!secret["type"].is_truthy()) {
    throw Error(fmt::format("entry {} of the profile's secrets has no type", number));
  }
  SetupStatement statement{.setting = "secrets"};
  std::vector<std::string> options;
  for (const auto& [key, value] : secret.as_dict()) {
    if (key == "type" || key == "provider") {
      options.push_back(fmt::format("{} {}", key.to_str(), render_identifier(value)));
    } else if (key != "name" && key != "persistent" && value.has_value()) {
      options.push_back(fmt::format("{} {}", render_identifier(key), render_secret_value(value)));
      collect_strings(value, statement.secrets);
    }
  }
  const Value name =
      secret["name"].has_value() ? secret["name"] : Value(fmt::format("_dbt_secret_{}", number));
  statement.sql = fmt::format("create or replace {}secret {} ({})",
                              secret["persistent"].is_truthy() ? "persistent " : "",
                              render_identifier(name), join_strings(options, ", "));
  return statement;
}

std::string render_attach_value(const Value& value) {
  const std::string text = value.to_str();
  const bool is_quoted = text.size() >= 2 && text.front() == '\'' && text.back() == '\'';
  return value.is_string() && !is_quoted ? render_value_literal(value) : text;
}

std::string render_attach_statement(const Value& attachment) {
  if (!attachment["path"].has_value()) {
    throw Error("an entry of the profile's attach has no path");
  }
  Dict option_values = attachment["options"].is_dict() ? attachment["options"].as_dict() : Dict();
  for (const std::string_view key : {"type", "secret", "read_only"}) {
    if (attachment[key].is_truthy()) {
      option_values.set_value(key, attachment[key]);
    }
  }
  std::vector<std::string> options;
  for (const auto& [key, value] : option_values) {
    if (value.has_value()) {
      options.push_back(fmt::format("{} {}", key.to_str(), render_attach_value(value)));
    }
  }
  return fmt::format(
      "attach if not exists {}{}{}", render_value_literal(attachment["path"]),
      attachment["alias"].is_truthy() ? " as " + render_identifier(attachment["alias"]) : "",
      options.empty() ? "" : fmt::format(" ({})", join_strings(options, ", ")));
}

SetupStatement build_extension_statement(const Value& extension) {
  const std::string name =
      render_value_literal(extension.is_dict() ? extension["name"] : extension);
  std::string origin;
  if (const Value& repository = extension["repo"]; repository.has_value()) {
    origin = " from " + (as_identifier(repository.to_str()) ? repository.to_str()
                                                            : render_value_literal(repository));
  }
  // `install` would download even an extension that is part of the library.
  return {.setting = "extensions",
          .sql = fmt::format("install {0}{1}; load {0}", name, origin),
          .skip_query = fmt::format("from duckdb_extensions() where extension_name = lower({}) "
                                    "and install_mode = 'STATICALLY_LINKED' and loaded",
                                    name)};
}

void require_setting_type(const Dict& profile, std::string_view key, bool has_expected_type,
                          std::string_view expected_type) {
  if (profile.get_value(key).has_value() && !has_expected_type) {
    throw Error(fmt::format("the profile's {} must be {}", key, expected_type));
  }
}

/// drumlin's own queries order versions and records with a plain ORDER BY.
void reject_descending_default_order(const Dict& profile, std::string_view key) {
  for (const auto& [name, value] :
       profile.get_value(key).is_dict() ? profile.get_value(key).as_dict() : Dict()) {
    if (equals_ignoring_case(name.to_str(), "default_order") &&
        to_lower(value.to_str()).starts_with("desc")) {
      throw Error(
          fmt::format("the profile sets {}.default_order to {}, which drumlin does not support",
                      key, value.to_str()))
          .with_hint("remove it, and write `desc` in the queries that need it");
    }
  }
}

}  // namespace

void check_duckdb_profile(const Dict& profile) {
  for (const std::string_view key : {"attach", "secrets"}) {
    const Value& entries = profile.get_value(key);
    require_setting_type(
        profile, key, entries.is_list() && std::ranges::all_of(entries.as_list(), &Value::is_dict),
        "a list of mappings");
  }
  for (const std::string_view key : {"config_options", "retries", "settings"}) {
    require_setting_type(profile, key, profile.get_value(key).is_dict(), "a mapping");
    reject_descending_default_order(profile, key);
  }
  for (const std::string_view key : {"extensions", "module_paths"}) {
    require_setting_type(profile, key, profile.get_value(key).is_list(), "a list");
  }
  const Value& provider = profile.get_value("use_credential_provider");
  require_setting_type(profile, "use_credential_provider",
                       provider == "aws" || !provider.is_truthy(), "aws");
  for (const std::string_view key : {"filesystems", "remote", "extension_repositories"}) {
    if (profile.get_value(key).is_truthy()) {
      throw Error(fmt::format("the profile sets '{}', which drumlin does not support", key))
          .with_hint("remove it, or use a DuckDB extension instead");
    }
  }
  if (profile.get_value("motherduck_token").is_truthy()) {
    throw Error("the profile sets 'motherduck_token', which drumlin does not support")
        .with_hint("set it under config_options");
  }
  if (profile.get_value("plugins").is_truthy() || profile.get_value("module_paths").is_truthy()) {
    emit_event({.level = Level::Warn,
                .message = "plugins are not loaded, so a node that needs one will fail; "
                           "module_paths applies only to Python models"});
  }
  if (profile.get_value("disable_transactions").is_truthy()) {
    emit_event({.level = Level::Warn,
                .message = "disable_transactions is ignored: each node commits atomically"});
  }
  if (profile.get_value("retries")["query_attempts"].is_truthy()) {
    emit_event({.level = Level::Warn,
                .message = "retries.query_attempts is ignored: no statement is sent twice"});
  }
}

std::vector<SetupStatement> build_database_setup(const Dict& profile) {
  std::vector<SetupStatement> statements;
  for (const Value& extension : get_list_setting(profile, "extensions")) {
    statements.push_back(build_extension_statement(extension));
  }
  List secrets = get_list_setting(profile, "secrets");
  if (profile.get_value("use_credential_provider").is_truthy()) {
    secrets.emplace_back(Dict{{"type", "s3"}, {"provider", "credential_chain"}});
  }
  for (std::size_t i = 0; i < secrets.size(); ++i) {
    statements.push_back(build_secret_statement(secrets[i], i + 1));
  }
  for (const Value& attachment : get_list_setting(profile, "attach")) {
    statements.push_back({.setting = "attach", .sql = render_attach_statement(attachment)});
  }
  return statements;
}

std::vector<SetupStatement> build_connection_setup(const Dict& profile) {
  std::vector<SetupStatement> statements;
  if (profile.get_value("settings").has_value()) {
    for (const auto& [key, value] : profile.get_value("settings").as_dict()) {
      statements.push_back(
          {.setting = "settings." + key.to_str(),
           .sql = fmt::format("set {} = {}", render_identifier(key), render_value_literal(value))});
    }
  }
  return statements;
}

void run_setup_statements(Connection& connection, const std::vector<SetupStatement>& statements) {
  for (const SetupStatement& statement : statements) {
    try {
      if (connection.execute_sql(statement.skip_query, 1).rows.empty()) {
        connection.execute_sql(statement.sql, 0);
      }
    } catch (Error& error) {
      for (const std::string& secret : statement.secrets) {
        error.message = replace_substrings(error.message, secret, "*****");
      }
      // The new Error has no excerpt, which would expose the statement's secrets.
      throw Error(
          fmt::format("cannot apply the profile's {}: {}", statement.setting, error.message))
          .with_kind(ErrorKind::Database);
    }
  }
}

}  // namespace drumlin
