#include <thread>

#include "template_support.h"
#include "value/operations.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

TEST(Return, PreservesTypeAndExitsOneMacroFromAnyBlock) {
  for (const std::string body : {
           "{{ return([1]) }}",
           "{% do return(data=[1]) %}",
           "{% for x in [1, 2] %}{% if x %}{{ return([x]) }}{% endif %}{% endfor %}",
           "{% for x in [1] if return([x]) %}{{ fail() }}{% else %}{{ fail() }}{% endfor %}",
           "{% for x in [0] recursive %}{{ return([x]) if x else loop([1]) }}{% endfor %}",
           "{% set text %}{{ return([1]) }}{% endset %}",
           "{% filter int %}{{ return([1]) }}{% endfilter %}",
           "{% with x = return([1]) %}{{ fail() }}{% endwith %}",
           "{% set x, y = return([1]) %}",
           "{{ fail(return([1]).a[0] + 1, fail()) | nope if true }}",
           "{% set leave = return %}{{ leave([1]) }}",
       }) {
    TestGlobals globals("{% macro m() %}lost" + body + "{{ fail() }}{% endmacro %}");
    EXPECT_EQ(globals.render_text("<{{ m() + [2] }}>"), "<[1, 2]>") << body;
  }
}

TEST(Return, InCallBlockExitsCallingMacro) {
  TestGlobals globals(
      "{% macro wrap() %}({{ caller() | upper }}){% endmacro %}"
      "{% macro m() %}a{% call wrap() %}{{ return('b') }}{% endcall %}c{% endmacro %}");
  EXPECT_EQ(globals.render_text("{{ m() }}"), "abc");
}

TEST(Return, OutsideAMacroIsAnError) {
  TestGlobals globals;
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{{ return(1) }}"), "inside a macro"));
}

TEST(LocalMacro, HasDbtPrefixedNameAndDoesNotShadowGlobals) {
  TestGlobals globals(
      "{% macro shared() %}global{% endmacro %}"
      "{% macro m() %}{{ other() }}{% endmacro %}{% macro other() %}global{% endmacro %}");
  EXPECT_EQ(globals.render_text("{% macro shared() %}local{% endmacro %}{{ shared() }} "
                                "{{ dbt_macro__shared() }}"),
            "global local");
  EXPECT_EQ(globals.render_text("{% macro own() %}{{ return(1) }}{% endmacro %}{{ own() + 1 }}"),
            "2");
  EXPECT_EQ(globals.render_text("{% set other = 1 %}{{ m() }}"), "global");
}

TEST(LocalMacro, ReleasesCapturedValuesAfterRender) {
  const auto lifetime_token = std::make_shared<int>();
  Value escaped;
  {
    TestGlobals globals;
    globals.names.set_value("held",
                            make_function([lifetime_token, &escaped](const Arguments& arguments) {
                              return escaped = arguments.positional[0];
                            }));
    globals.render_text(
        "{% set x = held %}{% macro m() %}{{ x }}{{ m }}{% endmacro %}{% do x(m) %}");
  }
  EXPECT_EQ(lifetime_token.use_count(), 1);
  EXPECT_TRUE(
      contains_message(capture_thrown_error([&] { call_value(escaped, {}); }), "has ended"));
}

TEST(Undefined, SupportsChainingAndCallsOnlyWhenAllowed) {
  const std::string text = "{{ a.b[0].c(1)[1:] }}{{ {}.f() }}{{ [x] | map(attribute='y') | join }}";
  TestGlobals globals;
  EXPECT_TRUE(contains_message(capture_render_error(globals, text), "'a' is undefined"));
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{{ no_such_macro(1) }}"),
                               "'no_such_macro' is undefined"));
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{{ {}.a.b }}"),
                               "'dict object' has no attribute 'a'"));
  globals.allow_undefined = true;
  EXPECT_EQ(globals.render_text(text), "");
  EXPECT_EQ(globals.render_text("{{ row.column.name + '_id' }}"), "column_id");
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{{ a + 1 }}"), "'a' is undefined"));
}

TEST(Errors, IncludeLocationAndCallStack) {
  TestGlobals globals(
      "{% macro outer() %}\n{{ inner() }}{% endmacro %}\n"
      "{% macro inner() %}\r\n  é{{ 1 / 0 }}\r\n{% endmacro %}");
  const Error error = capture_render_error(globals, "select\n {{ outer() }}");
  EXPECT_EQ(error.location.to_string(), "macros.sql:4:9");
  EXPECT_EQ(error.excerpt, "  é{{ 1 / 0 }}");
  EXPECT_EQ(error.kind, ErrorKind::Compilation);
  EXPECT_EQ(error.trace, (std::vector<std::string>{"in macro inner (macros.sql:4:9)",
                                                   "in macro outer (macros.sql:2:4)",
                                                   "called from model.sql:2:5"}));
  EXPECT_EQ(capture_render_error(globals, "\n\n{{ inner(1) }}").location.to_string(),
            "model.sql:3:4");
}

TEST(Errors, PreserveLocationAndKindFromCallee) {
  TestGlobals globals;
  globals.names.set_value(
      "query", make_function([](const Arguments&) -> Value {
        throw Error(Location{"other.sql", 7, 1}, "no").with_kind(ErrorKind::Database);
      }));
  const Error error = capture_render_error(globals, "{{ query() }}");
  EXPECT_EQ(error.location.to_string(), "other.sql:7:1");
  EXPECT_EQ(error.kind, ErrorKind::Database);
}

TEST(Errors, DescribeCauseOfSyntaxError) {
  TestGlobals globals;
  const Error unclosed = capture_render_error(globals, "a\n{% if x %}{% for y in z %}{% endfor %}");
  EXPECT_TRUE(contains_message(unclosed, "this 'if' has no 'endif'"));
  EXPECT_EQ(unclosed.location.to_string(), "model.sql:2:4");
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{% if x %}{% endfor %}"),
                               "unknown tag 'endfor'"));
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{{ f(1 }}"), "expected ')'"));
  EXPECT_TRUE(contains_message(capture_render_error(globals, "{% include 'a' %}"),
                               "'include' tag is not supported"));
  EXPECT_EQ(capture_render_error(globals, "{{ x | uper }}").hint, "did you mean 'upper'?");
}

TEST(Limits, RejectDeeplyNestedSyntax) {
  TestGlobals globals;
  for (const char* step : {"-", "not ", "1 + ", "1 if 1 else ", "1 or "}) {
    const std::string text = "{{ " + repeat_text(step, 20'000) + "1 }}";
    EXPECT_TRUE(contains_message(capture_render_error(globals, text), "more than")) << step;
  }
  for (const std::string& text :
       {"{{ " + repeat_text("[", 100'000) + repeat_text("]", 100'000) + " }}",
        "{{ " + repeat_text("(", 20'000) + "1" + repeat_text(")", 20'000) + " }}",
        "{{ x" + repeat_text(" | d", 20'000) + " }}", "{{ x" + repeat_text(".a()", 20'000) + " }}",
        repeat_text("{% if 1 %}", 20'000)}) {
    EXPECT_TRUE(contains_message(capture_render_error(globals, text), "more than"))
        << text.substr(0, 20);
  }
  EXPECT_EQ(globals.render_text("{{ 0" + repeat_text(" + 1", 400) + " }}"), "400");
  EXPECT_EQ(globals.render_text("{{ 0" + repeat_text(" ~ ''", 5000) + " }}"), "0");
  EXPECT_EQ(globals.render_text("{% if 0 %}" + repeat_text("{% elif 0 %}", 5000) +
                                "{% else %}a{% endif %}"),
            "a");
}

TEST(Limits, AllowDeepRecursionAndRejectInfiniteRecursion) {
  TestGlobals globals(
      "{% macro down(n) %}{{ return(1 + down(n - 1) if n else 0) }}{% endmacro %}"
      "{% macro heavy() %}" +
      repeat_text("{% if 1 %}", 150) + "{{ heavy()" + repeat_text(" | d", 450) + " }}" +
      repeat_text("{% endif %}", 150) + "{% endmacro %}");
  EXPECT_EQ(globals.render_text("{{ down(500) }}"), "500");
  for (const char* text : {"{{ down(-1) }}", "{{ heavy() }}",
                           "{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}"}) {
    const Error error = capture_render_error(globals, text);
    EXPECT_TRUE(contains_message(error, "recursion depth"));
    EXPECT_LT(error.trace.size(), 50U);
  }
}

TEST(Limits, EnforceStepLimit) {
  TestGlobals globals;
  globals.max_steps = 100;
  EXPECT_EQ(globals.render_text("{% for _ in range(90) %}{% endfor %}"), "");
  EXPECT_TRUE(contains_message(
      capture_render_error(globals, "{% for _ in range(110) %}{% endfor %}"), "100 steps"));
}

TEST(Native, ReturnsSingleValueOrParsedLiteral) {
  TestGlobals globals;
  globals.names = {{"items", List{1}}, {"digits", "12"}};
  const auto render_natively = [&](const char* text) {
    return Template(make_source(text)).render_native_value(globals);
  };
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"{{ items }}", "[1]"},
           {"{{ items }}\n", "[1]"},
           {" {{ items }}", "' [1]'"},
           {"{{ digits }}", "'12'"},
           {"{{ digits | int }}", "12"},
           {"{{ 1 + 1 }}", "'2'"},
           {"{{ missing }}", "''"},
           {"{{ items | as_text }}", "'[1]'"},
           {"{{ digits | as_number }}", "12"},
           {"{{ '-.5' | as_number }}", "-0.5"},
           {"{% set x = 'False' | as_bool %}{{ x if items else 0 }}", "False"},
           {"{{ \"{'a': (1, None)}\" | as_native }}", "{'a': (1, None)}"},
           {"{{ 'true' | as_native }}", "'true'"},
           {"{{ '007' | as_native }}", "'007'"},
           {"{{ '2024-01-02' | as_native }}", "'2024-01-02'"},
       }) {
    EXPECT_EQ(render_natively(text).to_repr(), expected) << text;
  }
  EXPECT_TRUE(
      contains_message(capture_thrown_error([&] { render_natively("{{ 'true' | as_bool }}"); }),
                       "into type 'bool'"));
  EXPECT_TRUE(
      contains_message(capture_thrown_error([&] { render_natively("{{ true | as_number }}"); }),
                       "into type 'number'"));
  EXPECT_EQ(globals.render_text("{{ ['1' | as_number, items | is_list, (1,) | is_list] }}"),
            "['1', True, False]");
}

TEST(Expression, EvaluatesAndReportsCallLocation) {
  TestGlobals globals;
  globals.names.set_value("here", make_function([](const Arguments&) {
                            return get_current_call_location().to_string();
                          }));
  const auto setting = std::make_shared<Source>("schema.yml", "[1, here(2 + 3)]", 40);
  EXPECT_EQ(evaluate_expression(setting, globals).to_repr(), "[1, 'schema.yml:40:5']");
  EXPECT_TRUE(contains_message(
      capture_thrown_error([&] { evaluate_expression(make_source("1 }} {{ 2"), globals); }),
      "'}'"));
}

TEST(Macro, ListsItsParametersAndCalls) {
  const SourcePtr source = make_source(
      "{% test t(model: Dict[str, int], n=f()) -%} {{ a.b('x', y, z=[-1]).c() }} {% endtest %}");
  const Macro macro(source, find_blocks(*source, std::array<std::string_view, 1>{"test"})[0], "t");
  EXPECT_EQ(macro.get_parameters(), (std::vector<std::string>{"model", "n"}));
  ASSERT_EQ(macro.get_call_sites().size(), 2U);
  const CallSite& site = macro.get_call_sites()[1];
  EXPECT_EQ(site.owner + "." + site.name, "a.b");
  EXPECT_EQ(Value(site.constants.positional).to_repr(), "['x', Undefined]");
  EXPECT_EQ(site.constants.named[0].second.to_repr(), "[-1]");
}

TEST(Macro, IsSharedBetweenThreads) {
  const SourcePtr source = make_source("{% macro m() %}{{ who }}{% endmacro %}");
  const Macro macro(source, find_blocks(*source, std::array<std::string_view, 1>{"macro"})[0], "m");
  std::vector<std::jthread> threads;
  for (const char* who : {"a", "b", "c", "d"}) {
    threads.emplace_back([&macro, who] {
      TestGlobals globals;
      globals.names.set_value("who", who);
      EXPECT_EQ(macro.call_macro(globals, {}), who);
    });
  }
}

}  // namespace
}  // namespace drumlin
