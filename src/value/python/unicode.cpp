#include <utf8proc.h>

#include <array>

#include "common/text.h"
#include "value/python/strings.h"

// Unicode character classes and case conversion.
namespace drumlin {
namespace {

utf8proc_int32_t to_utf8proc_code(char32_t character) {
  return static_cast<utf8proc_int32_t>(character);
}

bool is_in_categories(char32_t character, utf8proc_category_t first, utf8proc_category_t last) {
  const utf8proc_category_t category = utf8proc_category(to_utf8proc_code(character));
  return category >= first && category <= last;
}

enum class Case : std::uint8_t { None, Lower, Upper, Title };

Case get_character_case(char32_t character) {
  switch (utf8proc_category(to_utf8proc_code(character))) {
    case UTF8PROC_CATEGORY_LT:
      return Case::Title;
    case UTF8PROC_CATEGORY_LL:
      return Case::Lower;
    case UTF8PROC_CATEGORY_LU:
      return Case::Upper;
    default:
      // Some letters, such as Roman numerals, have a case but are in other categories.
      if (utf8proc_tolower(to_utf8proc_code(character)) != to_utf8proc_code(character)) {
        return Case::Upper;
      }
      const bool is_ordinal = character == U'ª' || character == U'º';
      return is_ordinal ||
                     utf8proc_toupper(to_utf8proc_code(character)) != to_utf8proc_code(character)
                 ? Case::Lower
                 : Case::None;
  }
}

std::u32string decode_utf8(std::string_view text) {
  std::u32string characters;
  for (std::size_t offset = 0; offset < text.size();) {
    characters += read_code_point(text, offset);
  }
  return characters;
}

std::u32string fold_case(char32_t character) {
  std::array<utf8proc_int32_t, 4> parts{};
  const auto count = utf8proc_decompose_char(to_utf8proc_code(character), parts.data(),
                                             parts.size(), UTF8PROC_CASEFOLD, nullptr);
  return {parts.begin(), parts.begin() + count};
}

bool is_word_end(std::u32string_view text, std::size_t position) {
  constexpr std::u32string_view skipped = U"'.:^`’";
  const std::size_t before = text.substr(0, position).find_last_not_of(skipped);
  const std::size_t after = text.find_first_not_of(skipped, position + 1);
  return before != text.npos && get_character_case(text[before]) != Case::None &&
         (after == text.npos || get_character_case(text[after]) == Case::None);
}

void append_cased_character(std::string& out, std::u32string_view text, std::size_t position,
                            Case target_case) {
  const char32_t character = text[position];
  if (target_case == Case::Lower) {
    if (character == U'İ') {
      out += "i\u0307";
    } else {
      const bool is_final_sigma = character == U'Σ' && is_word_end(text, position);
      append_code_point(out, is_final_sigma ? U'ς' : utf8proc_tolower(to_utf8proc_code(character)));
    }
    return;
  }
  // A letter that case-folds to several characters, such as ß, also has a multi-character upper
  // case.
  std::u32string parts = get_character_case(character) == Case::Lower ? fold_case(character) : U"";
  if (parts.size() < 2) {
    parts = character;
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const utf8proc_int32_t part = to_utf8proc_code(parts[i]);
    append_code_point(out, target_case == Case::Upper ? utf8proc_toupper(part)
                           : i == 0                   ? utf8proc_totitle(part)
                                                      : part);
  }
}

/// Converts each character of `text` to the case that `select_case` returns for its position.
std::string change_case(std::string_view text,
                        Case (*select_case)(std::u32string_view, std::size_t)) {
  const std::u32string characters = decode_utf8(text);
  std::string changed;
  for (std::size_t position = 0; position < characters.size(); ++position) {
    append_cased_character(changed, characters, position, select_case(characters, position));
  }
  return changed;
}

Case select_title_case(std::u32string_view text, std::size_t position) {
  return position > 0 && get_character_case(text[position - 1]) != Case::None ? Case::Lower
                                                                              : Case::Title;
}

bool has_only_case(std::string_view text, Case expected) {
  bool found = false;
  for (const char32_t character : decode_utf8(text)) {
    const Case actual = get_character_case(character);
    if (actual != Case::None && actual != expected) {
      return false;
    }
    found = found || actual == expected;
  }
  return found;
}

}  // namespace

bool is_space_character(char32_t character) {
  if (character < 0x80) {
    return (character >= 0x09 && character <= 0x0D) || (character >= 0x1C && character <= 0x20);
  }
  return character == 0x85 ||
         is_in_categories(character, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_letter_character(char32_t character) {
  return is_in_categories(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO);
}

bool is_decimal_character(char32_t character) {
  return is_in_categories(character, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND);
}

bool is_digit_character(char32_t character) {
  constexpr std::u32string_view other_digits = U"⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨";
  return is_decimal_character(character) || other_digits.contains(character);
}

bool is_numeric_character(char32_t character) {
  return is_in_categories(character, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO);
}

bool is_alphanumeric_character(char32_t character) {
  return is_letter_character(character) || is_numeric_character(character);
}

bool is_printable_character(char32_t character) {
  return character == ' ' ||
         is_in_categories(character, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

std::string to_unicode_upper(std::string_view text) {
  return is_ascii(text) ? to_upper(text)
                        : change_case(text, [](auto, auto) { return Case::Upper; });
}

std::string to_unicode_lower(std::string_view text) {
  return is_ascii(text) ? to_lower(text)
                        : change_case(text, [](auto, auto) { return Case::Lower; });
}

std::string to_unicode_casefold(std::string_view text) {
  std::string changed;
  for (const char32_t character : decode_utf8(text)) {
    for (const char32_t part : fold_case(character)) {
      append_code_point(changed, part);
    }
  }
  return changed;
}

std::string swap_unicode_case(std::string_view text) {
  return change_case(text, [](std::u32string_view characters, std::size_t position) {
    const Case actual = get_character_case(characters[position]);
    return actual == Case::Lower ? Case::Upper : actual == Case::Upper ? Case::Lower : Case::Title;
  });
}

std::string to_unicode_title(std::string_view text) { return change_case(text, select_title_case); }

std::string capitalize_unicode_text(std::string_view text) {
  return change_case(
      text, [](auto, std::size_t position) { return position == 0 ? Case::Title : Case::Lower; });
}

bool is_lower_text(std::string_view text) { return has_only_case(text, Case::Lower); }

bool is_upper_text(std::string_view text) { return has_only_case(text, Case::Upper); }

bool is_title_text(std::string_view text) {
  const std::u32string characters = decode_utf8(text);
  bool found = false;
  for (std::size_t position = 0; position < characters.size(); ++position) {
    if (const Case actual = get_character_case(characters[position]); actual != Case::None) {
      if ((actual == Case::Lower) != (select_title_case(characters, position) == Case::Lower)) {
        return false;
      }
      found = true;
    }
  }
  return found;
}

}  // namespace drumlin
