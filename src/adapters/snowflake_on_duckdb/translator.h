#pragma once

#include <string_view>

#include "adapter/translation.h"
#include "translation/translate.h"

namespace drumlin {

const SqlTranslator& get_snowflake_translator();

/// Returns the state in which a session of `target` starts.
translation::Session make_initial_state(const Target& target);

/// Returns the type that Snowflake reports for an expression of `type`, which may be unknown.
DataType describe_translated_type(const translation::Type& type);

/// Returns `rejection` as an Error at its line and column of `sql`.
Error make_rejection_error(const translation::Rejection& rejection, std::string_view sql);

/// Throws if `translated`, the translation of `sql`, has any rejection.
void require_translation(const translation::Translation& translated, std::string_view sql);

}  // namespace drumlin
