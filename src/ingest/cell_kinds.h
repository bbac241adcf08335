#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ingest/text_rows.h"

// What a cell's text can stand for, by dbt's rules for seeds. Reads no database.
namespace drumlin {

/// A set of the bits below. A cell is of one kind, and a column is the union of its cells.
using CellKinds = std::uint32_t;

namespace cell_kind {
inline constexpr CellKinds small_integer = 1U << 0;
inline constexpr CellKinds big_integer = 1U << 1;
inline constexpr CellKinds huge_integer = 1U << 2;
inline constexpr CellKinds fraction = 1U << 3;
inline constexpr CellKinds not_finite = 1U << 4;
inline constexpr CellKinds date = 1U << 5;
inline constexpr CellKinds spaced_timestamp = 1U << 6;
inline constexpr CellKinds iso_timestamp = 1U << 7;
inline constexpr CellKinds offset_timestamp = 1U << 8;
inline constexpr CellKinds nano_timestamp = 1U << 9;
inline constexpr CellKinds boolean = 1U << 10;
inline constexpr CellKinds null_word = 1U << 11;
inline constexpr CellKinds zero_padded = 1U << 12;
/// A number or a date for people to read, which only they can be sure of: `1,234`, `01/02/2024`.
inline constexpr CellKinds formatted = 1U << 13;
inline constexpr CellKinds other = 1U << 14;

inline constexpr CellKinds integers = small_integer | big_integer | huge_integer;
inline constexpr CellKinds texts = zero_padded | formatted | other;
}  // namespace cell_kind

struct CellFacts {
  CellKinds kind = 0;
  int whole_digits = 0;  ///< Of a number: the digits that it needs before the point.
  int scale = 0;         ///< Of a number: the digits that it needs after the point.
};

/// Classifies a cell that has no spaces around it.
CellFacts classify_cell(std::string_view cell);

/// True for words such as `n/a` that people write in place of a number or a date.
bool is_missing_value_word(std::string_view cell);

/// How a double represents a number.
enum class DoubleFidelity : std::uint8_t {
  Shortest,    ///< The double's shortest decimal form is the number.
  RoundTrips,  ///< The double gives the number only if it is printed with as many digits.
  Changed,
};

/// `number` must be of one of the kinds `integers` or `fraction`.
DoubleFidelity get_double_fidelity(std::string_view number);

/// The narrowest DuckDB type that holds cells of these kinds; nothing if none is a value.
std::optional<std::string> get_type_for_kinds(CellKinds kinds, CellForm form);

}  // namespace drumlin
