#include "commands/docs/failures.h"

#include <algorithm>
#include <array>

#include "common/log.h"

namespace drumlin {
namespace {

constexpr auto error_kinds = std::to_array<std::string_view>(
    {"Runtime Error", "Parsing Error", "Compilation Error", "Database Error"});

/// One error of a failure message. Only `kind` is safe to publish as it is.
struct ParsedError {
  std::string kind;
  std::string message;
  std::string location;
  std::string excerpt;
};

std::vector<ParsedError> parse_errors(const std::string& text) {
  std::vector<ParsedError> errors(1);
  for (const std::string& line : split_string(text, "\n")) {
    const auto kind = std::ranges::find_if(
        error_kinds, [&](std::string_view candidate) { return line.starts_with(candidate); });
    ParsedError& error = errors.back();
    if (kind != error_kinds.end()) {
      errors.push_back({.kind = std::string(*kind)});
    } else if (constexpr std::string_view prefix = "    --> "; line.starts_with(prefix)) {
      error.location = line.substr(prefix.size());
    } else if (constexpr std::string_view margin = "      | "; line.starts_with(margin)) {
      if (error.excerpt.empty()) {  // The second line holds only the caret.
        error.excerpt = trim_whitespace(line.substr(margin.size()));
      }
    } else {
      error.message.append(trim_whitespace(line)).append("\n");
    }
  }
  if (errors.front().message.empty()) {
    errors.erase(errors.begin());
  }
  return errors;
}

std::string get_text(const Value& document, std::string_view key) {
  return document[key].is_truthy() ? mask_secrets(document[key].to_str()) : "";
}

void add_sql_identifiers(WordSet& identifiers, std::string_view sql, LexicalRules rules) {
  SqlLexer lexer(sql, rules);
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (token->kind == TokenKind::Word || token->kind == TokenKind::QuotedName) {
      identifiers.add_words(token->text);
    }
  }
}

/// Masks the path of `location`, because a value with line breaks could imitate a location line.
std::string mask_location(std::string_view location, KnownWords known_words) {
  const std::size_t position_start = location.find_last_not_of("0123456789:") + 1;
  known_words.source_words.add_words("target compiled run");
  return mask_data_values(location.substr(0, position_start), known_words) +
         std::string(location.substr(position_start));
}

}  // namespace

void FailureDocumentBuilder::index_nodes() {
  if (!nodes_by_id_.empty()) {
    return;
  }
  for (const Value& node : nodes_) {
    nodes_by_id_.emplace(node["id"].to_str(), node);
    if (node["kind"] == "macro") {
      macro_code_by_path_[get_text(node, "path")] += "\n" + get_text(node, "code");
    }
    for (const char* key : {"name", "source", "package", "path", "relation_name"}) {
      project_names_.add_words(get_text(node, key));
    }
    if (node["columns"].is_list()) {
      for (const Value& column : node["columns"].as_list()) {
        project_names_.add_words(get_text(column, "name"));
      }
    }
  }
}

List FailureDocumentBuilder::build_error_documents(std::string_view unique_id,
                                                   const std::string& message,
                                                   const std::string& compiled_code) {
  index_nodes();
  const auto found = nodes_by_id_.find(unique_id);
  const Value node = found != nodes_by_id_.end() ? found->second : Value(Dict());
  std::string template_code = get_text(node, "code");
  for (const auto& [path, code] : macro_code_by_path_) {
    if (message.contains(path)) {
      template_code += code;
    }
  }
  const std::string published_code = template_code + "\n" + get_text(node, "compiled");

  List documents;
  for (const ParsedError& error : parse_errors(mask_secrets(message))) {
    KnownWords known_words{.project_names = project_names_};
    known_words.source_words.add_words(template_code);
    // The failed SQL of a hook is not published, and a hook has no node document.
    if (found != nodes_by_id_.end()) {
      add_sql_identifiers(known_words.identifiers, mask_secrets(compiled_code), rules_);
      add_sql_identifiers(known_words.identifiers, get_text(node, "compiled"), rules_);
    }
    if (error.kind == "Compilation Error") {
      // A template's errors quote its strings, such as the name of a variable.
      known_words.identifiers.add_words(template_code);
      if (error.location.contains(".sql:")) {
        known_words.identifiers.add_words(error.excerpt);
      }
    }
    Dict document{{"message", mask_data_values(trim_whitespace(error.message), known_words)}};
    if (!error.kind.empty()) {
      document.set_value("kind", error.kind);
    }
    if (!error.location.empty()) {
      document.set_value("location", mask_location(error.location, known_words));
    }
    if (!error.excerpt.empty() && published_code.contains(error.excerpt)) {
      document.set_value("excerpt", error.excerpt);
    }
    documents.emplace_back(std::move(document));
  }
  return documents;
}

}  // namespace drumlin
