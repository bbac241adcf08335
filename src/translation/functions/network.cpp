#include <fmt/format.h>

#include <array>

#include "common/text.h"
#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Returns the Object `parsed`, which has placeholders and is null for invalid input. Then the
/// result is an error, or an object with the message if the argument at `permissive_index` is 1.
TypedSql complete_parsing(const FunctionCall& call, const TypedSql& parsed,
                          std::size_t permissive_index, std::string_view message) {
  const std::optional<std::int64_t> permissive = get_integer_constant(call[permissive_index]);
  if (permissive != 0 && permissive != 1) {
    return call.reject("the permissive flag must be 0 or 1");
  }
  const std::string failure = permissive == 1 ? fmt::format("json_object('error', '{}')", message)
                                              : fmt::format("error('{}: ' || $1)", message);
  return call.expand(
      fmt::format("coalesce({}, case when $1 is not null then {} end)", parsed.sql, failure),
      TypeKind::Object);
}

TypedSql translate_parse_url(FunctionCall& call) {
  // Each optional part includes its delimiter, which distinguishes an empty part from none.
  const TypedSql parts{
      .sql =
          R"(regexp_extract($1, '(?s)^([A-Za-z][A-Za-z0-9+.-]*):(?:(//[^/?#]*?)(:\d*)?(?:/([^?#]*))?)"
          R"(|([^?#]*))(\?[^#]*)?(#.*)?$', )"
          "['scheme', 'host', 'port', 'path', 'opaque_path', 'query', 'fragment'])",
      .type = TypeKind::Text};
  const auto get_part = [](std::string_view name, int delimiter_length) {
    return fmt::format("substr(nullif(struct_extract($1, '{}'), ''), {})", name,
                       delimiter_length + 1);
  };
  // Of parameters with one name, the last is kept.
  const TypedSql parameters = call.expand(
      "to_json(map_from_entries(list_sort(list_filter($1, lambda _entry, _index: not list_contains("
      "list_transform(list_slice($1, _index + 1, len($1)), lambda _later: _later[1]), "
      "_entry[1])))))",
      TypeKind::Object,
      {{.sql = fmt::format("list_transform(list_filter(string_split({}, '&'), lambda _pair: _pair "
                           "<> ''), lambda _pair: row(split_part(_pair, '=', 1), "
                           "substr(_pair, nullif(instr(_pair, '='), 0) + 1)))",
                           get_part("query", 1)),
        .type = TypeKind::Array}});
  const std::string object = fmt::format(
      "case when struct_extract($1, 'scheme') <> '' then json_object('fragment', {}, 'host', {}, "
      "'parameters', {}, 'path', struct_extract($1, 'path') || struct_extract($1, 'opaque_path'), "
      "'port', {}, 'query', {}, 'scheme', struct_extract($1, 'scheme')) end",
      get_part("fragment", 1), get_part("host", 2), parameters.sql, get_part("port", 1),
      get_part("query", 1));
  return complete_parsing(call, call.expand(object, TypeKind::Object, {parts}), 1,
                          "scheme not specified");
}

/// Returns the 8 or 32 hexadecimal digits of the IPv4 or IPv6 address `host`, or else null.
TypedSql parse_address(const FunctionCall& call, const TypedSql& host) {
  // A dotted suffix becomes two groups, so that `::ffff:1.2.3.4` is read as any IPv6 address.
  const TypedSql groups = call.expand(
      R"(case when regexp_full_match($1, '(.*:)?(25[0-5]|2[0-4]\d|[01]?\d?\d))"
      R"((\.(25[0-5]|2[0-4]\d|[01]?\d?\d)){3}') then regexp_replace($1, '[\d.]+$', '') || )"
      "regexp_replace(array_to_string(list_transform(string_split(regexp_extract($1, '[\\d.]+$'), "
      R"('.'), lambda _byte: printf('%02X', _byte::integer)), ''), '^(....)', '\1:') else $1 end)",
      TypeKind::Text, {host});
  const TypedSql expanded = call.expand(
      "case when contains($1, '::') and len(regexp_extract_all($1, '[^:]+')) < 8 then "
      "regexp_replace(regexp_replace($1, '::', repeat(':0', 8 - len(regexp_extract_all($1, "
      "'[^:]+'))) "
      "|| case when $1 like '%::' then '' else ':' end), '^:0', '0') else $1 end",
      TypeKind::Text, {groups});
  return call.expand(
      "case when regexp_full_match($1, '(?i)[0-9a-f]{1,4}(:[0-9a-f]{1,4}){7}') or "
      "(contains($2, '.') and not contains($2, ':') and regexp_full_match($1, "
      "'[0-9A-F]{4}:[0-9A-F]{4}')) "
      "then upper(array_to_string(list_transform(string_split($1, ':'), "
      "lambda _group: lpad(_group, 4, '0')), '')) end",
      TypeKind::Text, {expanded, host});
}

/// Returns a template for the digits `$1` with all bits after the prefix length `$2` equal to
/// `bit`.
std::string render_range_bound(int bit) {
  constexpr std::string_view host_bits = "(15 >> least(greatest($2 - 4 * (_index - 1), 0), 4))";
  return fmt::format(
      "case when $2 is not null then array_to_string(list_transform(string_split($1, ''), "
      "lambda _digit, _index: hex((('0x' || _digit)::integer | {}) - {})), '') end",
      host_bits, bit == 0 ? host_bits : "0");
}

TypedSql translate_parse_ip(FunctionCall& call) {
  const std::string ip_type = to_lower(call[1].constant.value_or(""));
  if (ip_type != "inet") {
    return call.reject("only the type 'INET' is supported");
  }
  const TypedSql host{.sql = "split_part($1, '/', 1)", .type = TypeKind::Text};
  const TypedSql prefix_length{
      .sql = R"(try_cast(regexp_extract($1, '^[^/]*/(\d{1,3})$', 1) as integer))",
      .type = Type::make_number(3)};
  const TypedSql is_malformed{.sql = R"((not regexp_full_match($1, '[^/]*(/\d{1,3})?')))",
                              .type = TypeKind::Boolean};
  // A merge patch removes the keys whose values are null.
  const std::string object = fmt::format(
      "case when not $4 and coalesce($2, 0) <= 4 * length($1) then json_normalize(json_merge_patch("
      "case when length($1) = 8 then json_object('family', 4) else json_object('family', 6) end, "
      "json_object('host', $3, 'ip_type', 'inet', 'snowflake$type', 'ip_address', "
      "'netmask_prefix_length', $2, 'ip_fields', list_transform([1, 9, 17, 25], "
      "lambda _start: ('0x0' || substr($1, _start, 8))::bigint)), case when length($1) = 8 then "
      "json_object('ipv4', ('0x' || $1)::bigint, 'ipv4_range_start', ('0x' || {0})::bigint, "
      "'ipv4_range_end', ('0x' || {1})::bigint) else json_object('hex_ipv6', $1, "
      "'hex_ipv6_range_start', {0}, 'hex_ipv6_range_end', {1}) end))::json end",
      render_range_bound(0), render_range_bound(1));
  return complete_parsing(
      call,
      call.expand(object, TypeKind::Object,
                  {parse_address(call, host), prefix_length, host, is_malformed}),
      2, "invalid IP address");
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"parse_url", "text, const integer=0 -> object", "", Scalar, translate_parse_url},
    {"parse_ip", "text, const text, const integer=0 -> object", "", Scalar, translate_parse_ip},
});

}  // namespace

FunctionRules get_network_rules() { return rules; }

}  // namespace drumlin::translation
