#pragma once

#include <string_view>

#include "translation/function_rule.h"

// Date and time format models, such as `YYYY-MM-DD HH24:MI`.
namespace drumlin::translation {

/// The result of parsing a text. Both expressions refer to the text as the placeholder `$1`.
struct ParsedTimestamp {
  TypedSql local_time;   ///< A TimestampNtz, which is null if the text is invalid.
  TypedSql offset_text;  ///< `Z`, `+07`, `-0730` or `+07:30`. Empty if the text has no offset.
};

/// Parses the placeholder `$1` by `format`.
ParsedTimestamp parse_with_format(const FunctionCall& call, std::string_view format);

/// Formats the temporal placeholder `$1` of the type `type`.
TypedSql format_temporal(const FunctionCall& call, const Type& type, std::string_view format);

}  // namespace drumlin::translation
