#include "project/profile_secrets.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/files.h"
#include "common/log.h"
#include "common/text.h"
#include "project/settings.h"
#include "value/json.h"

namespace drumlin {
namespace {

/// Returns the last word of `text` in lower case.
std::string get_last_word(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \"'") + 1);
  return to_lower(text.substr(text.find_last_of(" \"'{,?&;:") + 1));
}

bool is_secret_key(std::string_view text) {
  static constexpr std::array names = {"pass", "pwd", "sig"};
  static constexpr std::array substrings = {"password", "passwd", "passphrase", "passcode",
                                            "secret"};
  static constexpr std::array suffixes = {"key",           "key_id",      "token",
                                          "credential",    "credentials", "signature",
                                          "authorization", "headers",     "connection_string"};
  const std::string key = get_last_word(text);
  // `sslkey` is a file's path.
  return key != "sslkey" &&
         (std::ranges::contains(names, key) ||
          std::ranges::any_of(substrings, [&](const char* part) { return key.contains(part); }) ||
          std::ranges::any_of(suffixes, [&](const char* suffix) { return key.ends_with(suffix); }));
}

/// Registers `secret` as it appears verbatim, in a SQL literal, in a Python repr and in ASCII JSON.
void add_secret_encodings(const std::string& secret) {
  for (const std::string& encoded : {Value(secret).to_repr(), to_json(Value(secret), {})}) {
    add_secret(encoded.substr(1, encoded.size() - 2));
  }
  add_secret(replace_substrings(secret, "'", "''"));
  add_secret(replace_substrings(replace_substrings(secret, "\\", "\\\\"), "'", "\\'"));
  add_secret(secret);
}

/// Registers `password` for masking. A password such as `postgres` or `test` also occurs in SQL and
/// in names, where masking would corrupt the output and reveal the password. In that case only
/// `source_text`, which includes its context, is masked.
void add_password(const std::string& password, const std::string& source_text,
                  const Dict& visible) {
  constexpr std::size_t max_common_word_length = 5;
  if (password.size() > max_common_word_length &&
      std::ranges::none_of(visible,
                           [&](const Dict::Entry& field) { return field.second == password; })) {
    add_secret_encodings(password);
  } else if (!password.empty()) {
    add_secret_encodings(source_text);
  }
}

/// Registers the passwords in a URL or connection string, as in `password=...` and
/// `://user:...@host`.
void add_embedded_passwords(const std::string& text, const Dict& visible) {
  for (std::size_t equals = text.find('='); equals != text.npos;
       equals = text.find('=', equals + 1)) {
    const std::size_t value = text.find_first_not_of(' ', equals + 1);
    if (value != text.npos && is_secret_key(std::string_view(text).substr(0, equals))) {
      const bool is_quoted = text[value] == '\'';
      const std::size_t start = is_quoted ? value + 1 : value;
      const std::size_t end =
          std::min(text.size(), text.find_first_of(is_quoted ? "'" : " &;", start));
      const std::size_t key = equals - std::min<std::size_t>(equals, 3);
      add_password(text.substr(start, end - start), text.substr(key, end - key), visible);
    }
  }
  if (const std::size_t scheme = text.find("://"); scheme != text.npos) {
    const std::size_t colon = text.find(':', scheme + 1);
    if (const std::size_t at_sign_offset = text.rfind('@');
        colon < at_sign_offset && at_sign_offset != text.npos) {
      add_password(text.substr(colon + 1, at_sign_offset - colon - 1),
                   text.substr(colon, at_sign_offset - colon + 1), visible);
    }
  }
}

bool has_secret_assignment(std::string_view line) {
  for (std::size_t separator_offset = line.find_first_of(":="); separator_offset != line.npos;
       separator_offset = line.find_first_of(":=", separator_offset + 1)) {
    if (is_secret_key(line.substr(0, separator_offset))) {
      return true;
    }
  }
  return false;
}

/// `is_secret` is true below a secret-bearing key, where every scalar is a secret.
void add_field_secrets(const Value& key, const Value& value, bool is_secret, const Dict& visible) {
  // DuckDB's `secrets` also contains types, scopes and regions, which occur in ordinary SQL.
  is_secret = is_secret || (key != "secrets" && is_secret_key(key.to_str()));
  if (value.is_list()) {
    if (is_secret && value.is_truthy()) {
      add_secret_encodings(fmt::format("{}: {}", key.to_repr(), value.to_repr()));
    }
    for (const Value& item : value.as_list()) {
      add_field_secrets(key, item, is_secret, visible);
    }
  } else if (value.is_dict()) {
    for (const auto& [item_key, item] : value.as_dict()) {
      add_field_secrets(item_key, item, is_secret, visible);
    }
  } else if (!is_secret) {
    add_embedded_passwords(value.to_str(), visible);
  } else if (value.has_value() && !value.is_bool()) {
    std::string text = value.to_str();
    if (text.size() > 2 && text.starts_with('\'') && text.ends_with('\'')) {
      text = text.substr(1, text.size() - 2);  // An option may be written as a SQL literal.
    }
    add_password(text, fmt::format("{}: {}", key.to_repr(), value.to_repr()), visible);
  }
}

}  // namespace

void add_profile_secrets(const Value& settings, const Dict& visible) {
  add_field_secrets("", settings, false, visible);
}

void redact_profile_error(Error& error, const std::filesystem::path& profiles_file) {
  if (error.location.line == 0 || error.code == ErrorCode::MissingEnvironmentVariable) {
    return;
  }
  std::vector<std::string> lines = split_string(read_file(profiles_file), "\n");
  lines.resize(static_cast<std::size_t>(error.location.line));
  while (lines.size() > 1 && !lines.back().contains(':')) {
    lines.pop_back();  // A value may be on a line after its key.
  }
  if (has_secret_assignment(lines.back())) {
    error.message =
        "this line is not valid YAML or Jinja; details are omitted because it contains a secret";
    error.hint = "put the value in single quotes, or read it with env_var()";
  }
}

}  // namespace drumlin
