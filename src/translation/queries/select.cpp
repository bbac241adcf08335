#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "sql/parser/traversal.h"
#include "translation/casts.h"
#include "translation/literals.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"
#include "translation/queries/queries.h"

namespace drumlin::translation {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

/// Returns the name of an output column: its alias, its column name, or its text in upper case.
std::string get_output_name(const Context& context, const ast::SelectItem& item) {
  if (item.alias) {
    return fold_name(*item.alias);
  }
  const Expression& expression = ast::strip_parentheses(*item.expression);
  if (expression.kind == Kind::Column) {
    return fold_name(expression.name.back());
  }
  return to_upper(expression.kind == Kind::Parameter
                      ? expression.text
                      : context.tree->get_text(item.expression->span));
}

class SelectTranslator {
 public:
  SelectTranslator(Scope& parent, const ast::Query& query)
      : scope_(Scope::make_child(parent)), query_(query) {
    scope_.query = &query;
  }

  TranslatedQuery translate_select() {
    reject_unsupported_clauses();
    for (const ast::SelectItem& item : query_.items) {
      scope_.entries.push_back({.name = get_output_name(scope_.context, item),
                                .expression = item.expression,
                                .has_alias = item.alias.has_value()});
    }
    scope_.clause = Clause::From;
    if (query_.from != nullptr) {
      add_table_sources(scope_, *query_.from);
    }
    translate_items();
    std::string clauses = translate_filter("where", query_.where, Clause::Other);
    clauses += translate_group_by();
    clauses += translate_filter("having", query_.having, Clause::Having);
    clauses += translate_filter("qualify", query_.qualify, Clause::Other);
    clauses += translate_order_by();
    clauses += translate_limit();
    return render_query(clauses);
  }

  TranslatedQuery apply_modifiers(TranslatedQuery body) {
    body.sql = '(' + body.sql + ')';
    scope_.add_source("").assign_query(body);
    scope_.publish_columns();
    append_star({.kind = Kind::Star, .span = query_.span});
    std::string clauses = translate_order_by();
    clauses += translate_limit();
    return render_query(clauses);
  }

 private:
  void reject_unsupported_clauses() const {
    const auto reject_if = [&](bool is_present, ast::Span span, const char* construct) {
      if (is_present) {
        scope_.get_origin(span).reject_unsupported(construct);
      }
    };
    const Expression* hierarchy =
        query_.connect_by != nullptr ? query_.connect_by : query_.start_with;
    reject_if(hierarchy != nullptr, hierarchy != nullptr ? hierarchy->span : ast::Span(),
              "CONNECT BY");
    reject_if(!query_.distinct_on.empty(), query_.body_span, "DISTINCT ON");
    reject_if(!query_.sample.empty(), query_.sample, "USING SAMPLE");
  }

  void append_star(const Expression& star) {
    const int aggregate_count = scope_.aggregate_count;
    StarExpansion expansion = expand_star(scope_, star);
    if (scope_.aggregate_count > aggregate_count && query_.groups_by_all) {
      scope_.get_origin(star.span).reject_unsupported(
          "GROUP BY ALL with an aggregate in * REPLACE");
    }
    is_open_ = is_open_ || expansion.is_open;
    for (Variable& column : expansion.columns) {
      outputs_.push_back(&scope_.entries.emplace_back(
          SelectEntry{.name = std::move(column.name), .value = std::move(column.value)}));
    }
  }

  void translate_items() {
    scope_.clause = Clause::Select;
    for (std::size_t index = 0; index < query_.items.size(); ++index) {
      SelectEntry& entry = scope_.entries[index];
      if (entry.expression->kind == Kind::Star) {
        append_star(*entry.expression);
      } else {
        translate_entry(scope_, entry);
        outputs_.push_back(&entry);
      }
    }
    if (outputs_.empty() && !is_open_) {
      scope_.get_origin(query_.body_span)
          .reject_invalid("no columns", "the query selects no columns");
      is_open_ = true;
    }
  }

  std::string translate_filter(std::string_view keyword, const Expression* condition,
                               Clause clause) {
    scope_.clause = clause;
    return condition == nullptr
               ? ""
               : fmt::format("\n{} {}", keyword, translate_condition(scope_, *condition).sql);
  }

  /// Returns the index of the output that `key` refers to by its position or its name.
  std::optional<std::size_t> find_output(const Expression& key) {
    if (key.kind == Kind::Number && !is_open_) {
      const std::int64_t position =
          get_integer_constant(translate_expression(scope_, key)).value_or(0);
      if (position >= 1 && position <= std::ssize(outputs_)) {
        return static_cast<std::size_t>(position - 1);
      }
      scope_.get_origin(key.span).reject_invalid(
          "column position", fmt::format("position {} is not in the select list", key.text));
    }
    if (key.kind != Kind::Column || key.name.size() != 1 ||
        (scope_.clause != Clause::OrderBy &&
         match_columns(scope_.columns, key.name[0]).size() == 1)) {
      return std::nullopt;
    }
    const auto found = std::ranges::find(outputs_, fold_name(key.name[0]), &SelectEntry::name);
    return found == outputs_.end() ? std::nullopt
                                   : std::optional<std::size_t>(found - outputs_.begin());
  }

  /// Returns the SQL that refers to `value`, which is the output at `index`.
  std::string refer_to_output(std::size_t index, const TypedSql& value) const {
    return is_open_ ? disambiguate_constant(value).sql : std::to_string(index + 1);
  }

  std::string translate_grouping_element(const Expression& element) {
    if (element.kind == Kind::GroupingSets || element.kind == Kind::Row) {
      std::vector<std::string> members;
      for (const Expression* member : element.operands) {
        members.push_back(translate_grouping_element(*member));
      }
      return fmt::format("{}({})", element.text, join_strings(members, ", "));
    }
    const std::optional<std::size_t> index = find_output(ast::strip_parentheses(element));
    const TypedSql value = index ? *outputs_[*index]->value : translate_expression(scope_, element);
    scope_.grouping_keys.push_back(value.sql);
    return index ? refer_to_output(*index, value) : disambiguate_constant(value).sql;
  }

  std::string translate_group_by() {
    scope_.clause = Clause::Other;
    std::vector<std::string> keys;
    for (const Expression* element : query_.group_by) {
      keys.push_back(translate_grouping_element(*element));
    }
    for (std::size_t index = 0; query_.groups_by_all && index < outputs_.size(); ++index) {
      const SelectEntry& output = *outputs_[index];
      if (!output.has_aggregate && !output.has_window) {
        scope_.grouping_keys.push_back(output.value->sql);
        keys.push_back(refer_to_output(index, *output.value));
      }
    }
    return keys.empty() ? "" : "\ngroup by " + join_strings(keys, ", ");
  }

  std::string render_output_sort_key(std::size_t index) const {
    const TypedSql& value = *outputs_[index]->value;
    const TypedSql key = make_sort_key(value);
    return key.sql == value.sql ? refer_to_output(index, value) : key.sql;
  }

  std::string translate_order_by() {
    scope_.clause = Clause::OrderBy;
    std::vector<std::string> keys;
    for (const ast::SortKey& key : query_.order_by) {
      const auto append_key = [&](std::string_view sql) {
        keys.push_back(render_sort_key(sql, key.is_descending, has_nulls_first(key)));
      };
      if (key.expression->kind == Kind::Star) {
        for (std::size_t index = 0; index < outputs_.size(); ++index) {
          append_key(render_output_sort_key(index));
        }
      } else if (const std::optional<std::size_t> index = find_output(*key.expression)) {
        append_key(render_output_sort_key(*index));
      } else {
        append_key(
            disambiguate_constant(make_sort_key(translate_expression(scope_, *key.expression)))
                .sql);
      }
    }
    return keys.empty() ? "" : "\norder by " + join_strings(keys, ", ");
  }

  std::string translate_limit() {
    if (query_.has_limit_modifier) {
      scope_.get_origin(query_.span).reject_unsupported("LIMIT with PERCENT or WITH TIES");
    }
    std::string sql;
    for (const auto& [keyword, count] :
         {std::pair("limit", query_.limit), std::pair("offset", query_.offset)}) {
      const TypedSql value =
          count == nullptr ? make_null_literal() : translate_expression(scope_, *count);
      if (!value.type.is(TypeKind::Null) && value.constant != "") {  // Both mean no limit.
        sql += fmt::format("\n{} {}", keyword,
                           coerce_to_integer(scope_.get_origin(count->span), value).sql);
      }
    }
    return sql;
  }

  TranslatedQuery render_query(std::string_view clauses) const {
    std::vector<std::string> names;
    names.reserve(outputs_.size());
    for (const SelectEntry* output : outputs_) {
      names.push_back(output->name);
    }
    TranslatedQuery result{.columns = make_result_columns(names), .is_open = is_open_};
    result.sql = "select ";
    if (query_.is_distinct) {
      std::vector<TypedSql> values;
      values.reserve(outputs_.size());
      for (const SelectEntry* output : outputs_) {
        values.push_back(*output->value);
      }
      result.sql += render_distinct(values) + ' ';
    }
    result.sql += is_open_ ? "*" : "";
    for (std::size_t index = 0; index < outputs_.size(); ++index) {
      const TypedSql& value = *outputs_[index]->value;
      ResultColumn& column = result.columns[index];
      column.type = value.type;
      column.constant = value.constant;
      result.sql += index > 0 || is_open_ ? ",\n  " : "";
      result.sql += value.sql + " as " + column.sql_name;
    }
    result.sql += scope_.sources.empty() ? "" : "\nfrom " + scope_.render_sources();
    result.sql += clauses;
    return result;
  }

  Scope scope_;
  const ast::Query& query_;
  std::vector<const SelectEntry*> outputs_;
  bool is_open_ = false;
};

}  // namespace

TranslatedQuery translate_select(Scope& parent, const ast::Query& query) {
  return SelectTranslator(parent, query).translate_select();
}

TranslatedQuery apply_result_modifiers(Scope& parent, const ast::Query& query,
                                       TranslatedQuery body) {
  if (query.order_by.empty() && query.limit == nullptr && query.offset == nullptr) {
    return body;
  }
  return SelectTranslator(parent, query).apply_modifiers(std::move(body));
}

}  // namespace drumlin::translation
