#include "state/logic/template_summary.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "common/hash.h"
#include "common/text.h"
#include "jinja/engine/lexer.h"
#include "sql/normal_form.h"

namespace drumlin {
namespace {

using Kind = engine::TokenKind;
using Tokens = std::span<const engine::Token>;

/// Plain text, or the tokens between a pair of delimiters.
struct Segment {
  Kind kind = Kind::Text;
  Tokens tokens;

  bool is_tag(std::string_view word) const {
    return kind == Kind::TagOpen && !tokens.empty() && tokens.front().text == word;
  }
};

std::vector<Segment> split_into_segments(Tokens tokens) {
  std::vector<Segment> segments;
  for (std::size_t index = 0; index < tokens.size() && tokens[index].kind != Kind::End; ++index) {
    const std::size_t start = index;
    if (tokens[index].kind == Kind::Text) {
      segments.push_back({.tokens = tokens.subspan(index, 1)});
      continue;
    }
    while (tokens[index].kind != Kind::TagClose && tokens[index].kind != Kind::OutputClose) {
      ++index;
    }
    segments.push_back(
        {.kind = tokens[start].kind, .tokens = tokens.subspan(start + 1, index - start - 1)});
  }
  return segments;
}

std::string format_tokens(Tokens tokens) {
  std::string text;
  for (const engine::Token& token : tokens) {
    text += token.text;
    if (token.kind == Kind::String) {  // Normalizes both kinds of quote to `'`.
      text[text.size() - token.text.size()] = '\'';
      text.back() = '\'';
    }
    text += ' ';
  }
  return text;
}

/// Returns the value of `condition` when `is_incremental()` is false, if that determines it.
std::optional<bool> evaluate_rebuild_condition(Tokens condition) {
  const std::string text =
      " and " + replace_substrings(format_tokens(condition), "dbt . ", "") + "and ";
  if (text == " and not is_incremental ( ) and ") {
    return true;
  }
  if (text.contains(" and is_incremental ( ) and ") && !text.contains(" or ") &&
      !text.contains(" not ( ")) {
    return false;
  }
  return std::nullopt;
}

/// Returns the `segments` that are reachable in a rebuild.
std::vector<Segment> remove_incremental_branches(const std::vector<Segment>& segments) {
  struct Conditional {
    bool is_reachable = false;  ///< Whether the `if` itself is reachable.
    bool is_decided = false;    ///< An earlier branch is always taken.
    bool has_kept_tag = false;  ///< One of its tags has been kept.
  };
  std::vector<Segment> kept;
  std::vector<Conditional> conditionals;
  bool is_reachable = true;
  for (const Segment& segment : segments) {
    if (segment.is_tag("if")) {
      conditionals.push_back({.is_reachable = is_reachable});
    }
    bool should_keep = is_reachable;
    if (!conditionals.empty() &&
        (segment.is_tag("if") || segment.is_tag("elif") || segment.is_tag("else"))) {
      Conditional& conditional = conditionals.back();
      const std::optional<bool> taken = segment.is_tag("else")
                                            ? std::optional(true)
                                            : evaluate_rebuild_condition(segment.tokens.subspan(1));
      is_reachable = conditional.is_reachable && !conditional.is_decided && taken != false;
      should_keep = is_reachable && (!taken || conditional.has_kept_tag);
      conditional.has_kept_tag = conditional.has_kept_tag || should_keep;
      conditional.is_decided = conditional.is_decided || taken == true;
    } else if (segment.is_tag("for")) {
      conditionals.push_back({.is_reachable = is_reachable,
                              .has_kept_tag = is_reachable});  // A loop may have an `else`.
    } else if (!conditionals.empty() && (segment.is_tag("endif") || segment.is_tag("endfor"))) {
      is_reachable = conditionals.back().is_reachable;
      should_keep = conditionals.back().has_kept_tag;
      conditionals.pop_back();
    }
    if (should_keep) {
      kept.push_back(segment);
    }
  }
  return kept;
}

bool is_call_at(Tokens tokens, std::size_t index, std::string_view function) {
  return index + 2 < tokens.size() && tokens[index].text == function &&
         tokens[index + 1].text == "(";
}

/// Returns the name that a `set` tag assigns, or an empty view if the tag may have other side
/// effects.
std::string_view get_assigned_name(const Segment& segment) {
  constexpr auto mutating_names = std::to_array<std::string_view>(
      {"add", "append", "clear", "extend", "insert", "pop", "remove", "return", "reverse",
       "setdefault", "sort", "update"});
  const Tokens tokens = segment.tokens;
  if (!segment.is_tag("set") || tokens.size() < 2 || tokens[1].text.starts_with('_') ||
      (tokens.size() > 2 && tokens[2].text != "=")) {
    return {};
  }
  return std::ranges::find_first_of(tokens, mutating_names, {}, &engine::Token::text) ==
                 tokens.end()
             ? tokens[1].text
             : std::string_view();
}

/// Removes each `set` of a name that is never read, such as the watermark of the incremental
/// filter.
std::vector<Segment> remove_unused_assignments(std::vector<Segment> segments) {
  for (std::size_t previous_size = 0;
       std::exchange(previous_size, segments.size()) != segments.size();) {
    std::map<std::string_view, int> reads;
    for (const Segment& segment : segments) {
      for (const engine::Token& token : segment.tokens) {
        ++reads[token.text];
      }
      --reads[get_assigned_name(segment)];
    }
    std::vector<Segment> kept;
    int open_blocks = 0;
    for (const Segment& segment : segments) {
      const std::string_view name = get_assigned_name(segment);
      if (open_blocks == 0 && (name.empty() || reads[name] > 0)) {
        kept.push_back(segment);
      } else if (segment.is_tag("set") && segment.tokens.size() == 2) {
        ++open_blocks;
      } else if (segment.is_tag("endset")) {
        --open_blocks;
      }
    }
    segments = std::move(kept);
  }
  return segments;
}

bool is_output_call(const Segment& segment, std::string_view function) {
  return segment.kind == Kind::OutputOpen && is_call_at(segment.tokens, 0, function);
}

void collect_names(const Source& source, Tokens tokens, TemplateSummary& summary) {
  const auto get_string_at = [&](std::size_t index) {
    return index < tokens.size() && tokens[index].kind == Kind::String
               ? engine::parse_token_value(source, tokens[index]).to_str()
               : std::string();
  };
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view previous_text = index > 0 ? tokens[index - 1].text : "";
    if (tokens[index].kind == Kind::String) {
      summary.strings.push_back(get_string_at(index));
    } else if (is_call_at(tokens, index, "var")) {
      summary.computes_variable_names =
          summary.computes_variable_names || get_string_at(index + 2).empty();
      summary.variables.push_back(get_string_at(index + 2));
    } else if (is_call_at(tokens, index, "env_var")) {
      summary.environment.push_back(get_string_at(index + 2));
    } else if (is_call_at(tokens, index, "dispatch")) {
      const bool is_named = index + 5 < tokens.size() && tokens[index + 5].text == "=";
      summary.dispatches.push_back({.qualifier = get_string_at(index + (is_named ? 6 : 4)),
                                    .name = get_string_at(index + 2)});
    } else if (previous_text == "|") {
      summary.uses_random = summary.uses_random || tokens[index].text == "random";
    } else if (tokens[index].kind == Kind::Name) {
      summary.names.push_back({.qualifier = std::string(
                                   previous_text == "." && index > 1 ? tokens[index - 2].text : ""),
                               .name = std::string(tokens[index].text)});
    }
  }
}

}  // namespace

TemplateSummary summarize_template(const Source& source, std::string_view part,
                                   LexicalRules rules) {
  const std::vector<engine::Token> tokens = engine::lex_template(source, part);
  const std::vector<Segment> segments =
      remove_unused_assignments(remove_incremental_branches(split_into_segments(tokens)));
  TemplateSummary summary;
  // Template code is kept separate from the SQL, where a quote in it would start a string literal.
  std::string sql;
  std::string code;
  for (const Segment& segment : segments) {
    if (segment.kind == Kind::Text) {
      sql += segment.tokens.front().text;
    } else if (is_output_call(segment, "ref") || is_output_call(segment, "source")) {
      sql += " _" + compute_md5_hex(format_tokens(segment.tokens)) +
             ' ';  // Has no effect inside a SQL comment.
      collect_names(source, segment.tokens, summary);
    } else if (!is_output_call(segment, "config")) {
      sql += " ? ";
      code += format_tokens(segment.tokens) + '\n';
      collect_names(source, segment.tokens, summary);
    }
  }
  summary.text = code + normalize_sql(sql, rules);
  return summary;
}

}  // namespace drumlin
