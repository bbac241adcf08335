#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"

namespace drumlin {

/// The portable type name of an exact number with no declared precision.
inline constexpr const char* unbounded_numeric_type = "NUMERIC";

/// Exports and imports one warehouse's values losslessly. Across warehouses, a type is identified
/// by its portable name, which is DuckDB's.
class ValueCodec {
 public:
  virtual ~ValueCodec() = default;

  /// Configures `session` to produce and accept the text format of `render_exact_text`.
  virtual void prepare_session(Session& /*session*/) const {}

  /// Returns an expression whose result's `str()` is the complete `value`, in the format that
  /// `BulkLoader::insert_text_rows` accepts. An array of a portable type is a JSON array of
  /// strings.
  virtual std::string render_exact_text(const std::string& value, const DataType& type) const = 0;

  /// Returns a condition that is true if `render_exact_text` loses information for `value`. Empty
  /// if that cannot happen for `type`.
  virtual std::string render_lossy_text_condition(const std::string& /*value*/,
                                                  const DataType& /*type*/) const {
    return "";
  }

  /// Passes a consistent snapshot of the rows of `query` to `consume`, one page at a time.
  virtual void read_pages(Session& session, const std::string& query,
                          const std::function<void(std::span<const List>)>& consume) const = 0;

  /// By column name, the SQL that follows `collate` for each column of `table` with a collation.
  virtual StringMap<std::string> read_collations(Session& session, const Relation& table) const = 0;

  /// Returns the portable types that may hold the values of `type`, the most common first.
  virtual std::vector<std::string> get_portable_types(const DataType& type) const = 0;

  /// Returns the warehouse's type for values of the type `portable`.
  virtual std::string get_native_type(const std::string& portable) const = 0;

  /// Whether `get_native_type` supports `unbounded_numeric_type`.
  virtual bool supports_unbounded_numeric() const { return false; }

  /// Returns a regular expression for the text of values that the native `type` cannot represent,
  /// although it might accept them. Empty if there are none.
  virtual std::string_view get_out_of_range_pattern(const DataType& /*type*/) const { return ""; }
};

}  // namespace drumlin
