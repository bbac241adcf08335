#include <fmt/format.h>

#include <array>

#include "common/text.h"
#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Returns the bytes of a Text or a Binary.
TypedSql get_bytes(const FunctionCall& call, const TypedSql& value) {
  return value.type.is(TypeKind::Binary) ? value
                                         : call.expand("encode($1)", TypeKind::Binary, {value});
}

TypedSql translate_sha2(FunctionCall& call) {
  if (get_integer_constant(call[1]) != 256) {
    return call.reject("only the digest size 256 is supported");
  }
  return call.expand(call.result_type.is(TypeKind::Binary) ? "unhex(sha256($1))" : "sha256($1)",
                     call.result_type);
}

TypedSql translate_hex_encode(FunctionCall& call) {
  const std::optional<std::int64_t> letter_case = get_integer_constant(call[1]);
  if (letter_case != 0 && letter_case != 1) {
    return call.reject("the case argument must be 0 or 1");
  }
  return call.expand(letter_case == 1 ? "hex($1)" : "lower(hex($1))", TypeKind::Text);
}

constexpr std::string_view default_base64_alphabet = "+/=";

/// Returns the last two digits and the padding character, of which the argument at
/// `argument_index` overrides a prefix.
TypedSql get_base64_alphabet(const FunctionCall& call, std::size_t argument_index) {
  std::string alphabet =
      argument_index < call.size() ? call[argument_index].constant.value_or("") : "";
  if (alphabet.size() > default_base64_alphabet.size()) {
    return call.reject("the alphabet must have at most 3 ASCII characters");
  }
  alphabet += default_base64_alphabet.substr(alphabet.size());
  return make_text_literal(alphabet);
}

TypedSql translate_base64_encode(FunctionCall& call) {
  TypedSql text = call.expand("to_base64($1)", TypeKind::Text, {get_bytes(call, call[0])});
  if (call.size() > 2) {
    text = call.expand("translate($1, '+/=', $2)", TypeKind::Text,
                       {text, get_base64_alphabet(call, 2)});
  }
  const std::int64_t line_length = get_integer_constant(call[1]).value_or(-1);
  if (line_length < 0) {
    return call.reject("the maximum line length must be an integer of at least 0");
  }
  if (line_length == 0) {
    return text;
  }
  return call.expand(
      "array_to_string(list_transform(range(1, length($1) + 1, $2), "
      "lambda _start: substr($1, _start, $2)), chr(10))",
      TypeKind::Text, {text, call[1]});
}

/// Converts `bytes`, which has placeholders and is null for invalid input, to the result type.
TypedSql complete_decoding(const FunctionCall& call, std::string_view bytes,
                           std::string_view encoding) {
  const bool is_text = call.result_type.is(TypeKind::Text);
  return complete_conversion(
      call,
      {.sql = fmt::format(fmt::runtime(is_text ? "try(decode({}))" : "try({})"), bytes),
       .type = call.result_type},
      fmt::format("{} from {}", is_text ? "VARCHAR" : "BINARY", encoding));
}

TypedSql translate_hex_decode(FunctionCall& call) {
  return complete_decoding(call, "case when length($1) % 2 = 0 then unhex($1) end", "hexadecimal");
}

TypedSql decode_base64(const FunctionCall& call, const TypedSql& alphabet) {
  // Line breaks are removed, and missing padding is added.
  const TypedSql digits = call.expand("translate($1, $2 || chr(10) || chr(13), '+/=')",
                                      TypeKind::Text, {make_placeholder(call, 0), alphabet});
  const TypedSql bytes = call.expand("from_base64($1 || repeat('=', (4 - length($1) % 4) % 4))",
                                     TypeKind::Binary, {digits});
  return complete_decoding(call, bytes.sql, "Base64");
}

TypedSql translate_base64_decode(FunctionCall& call) {
  return decode_base64(call, get_base64_alphabet(call, 1));
}

TypedSql translate_to_binary(FunctionCall& call) {
  const std::string format = to_upper(call[1].constant.value_or(""));
  if (format == "HEX") {
    return translate_hex_decode(call);
  }
  if (format == "BASE64") {
    return decode_base64(call, make_text_literal(default_base64_alphabet));
  }
  if (format == "UTF-8" || format == "UTF8") {
    return get_bytes(call, call[0]);
  }
  return call.reject("the format must be 'HEX', 'BASE64' or 'UTF-8'");
}

TypedSql translate_named_uuid(FunctionCall& call) {
  const TypedSql digest =
      call.expand("sha1(unhex(replace($1::uuid::varchar, '-', '')) || encode($2))", TypeKind::Text);
  // RFC 4122 puts the version in digit 13, and the variant in the two high bits of digit 17.
  return call.expand(
      "(substr($1, 1, 12) || '5' || substr($1, 14, 3) || "
      "translate(substr($1, 17, 1), '0123456789abcdef', '89ab89ab89ab89ab') || "
      "substr($1, 18, 15))::uuid::varchar",
      TypeKind::Text, {digest});
}

constexpr auto rules = std::to_array<FunctionRule>({
    {"md5 md5_hex", "text -> text", "md5($1)"},
    {"md5 md5_hex", "exact binary -> text", "md5($1)"},
    {"md5_binary", "text -> binary", "unhex(md5($1))"},
    {"md5_binary", "exact binary -> binary", "unhex(md5($1))"},
    {"md5_number_lower64", "text -> number(20,0)", "('0x' || right(md5($1), 16))::hugeint"},
    {"md5_number_upper64", "text -> number(20,0)", "('0x' || left(md5($1), 16))::hugeint"},
    {"sha1 sha1_hex", "text -> text", "sha1($1)"},
    {"sha1 sha1_hex", "exact binary -> text", "sha1($1)"},
    {"sha1_binary", "text -> binary", "unhex(sha1($1))"},
    {"sha1_binary", "exact binary -> binary", "unhex(sha1($1))"},
    {"sha2 sha2_hex", "text, const integer=256 -> text", "", Scalar, translate_sha2},
    {"sha2 sha2_hex", "exact binary, const integer=256 -> text", "", Scalar, translate_sha2},
    {"sha2_binary", "text, const integer=256 -> binary", "", Scalar, translate_sha2},
    {"sha2_binary", "exact binary, const integer=256 -> binary", "", Scalar, translate_sha2},
    {"uuid_string", "text, text -> text", "", Scalar, translate_named_uuid},

    {"hex_encode", "text, const integer=1 -> text", "", Scalar, translate_hex_encode},
    {"hex_encode", "exact binary, const integer=1 -> text", "", Scalar, translate_hex_encode},
    {"hex_decode_string try_hex_decode_string", "text -> text", "", Scalar, translate_hex_decode},
    {"hex_decode_binary try_hex_decode_binary", "text -> binary", "", Scalar, translate_hex_decode},
    {"base64_encode", "text, const integer=0, const text? -> text", "", Scalar,
     translate_base64_encode},
    {"base64_encode", "exact binary, const integer=0, const text? -> text", "", Scalar,
     translate_base64_encode},
    {"base64_decode_string try_base64_decode_string", "text, const text? -> text", "", Scalar,
     translate_base64_decode},
    {"base64_decode_binary try_base64_decode_binary", "text, const text? -> binary", "", Scalar,
     translate_base64_decode},
    {"to_binary try_to_binary", "text, const text='HEX' -> binary", "", Scalar,
     translate_to_binary},
    {"to_binary try_to_binary", "exact binary -> binary", "$1"},
});

}  // namespace

FunctionRules get_encoding_rules() { return rules; }

}  // namespace drumlin::translation
