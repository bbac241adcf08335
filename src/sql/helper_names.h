#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

#include "sql/column.h"

namespace drumlin {

/// Generates names for the internal columns that drumlin's queries add to a user's columns.
class HelperNames {
 public:
  /// For a query in which no user column is in scope.
  HelperNames() = default;
  /// No generated name equals the name of one of `user_columns`, in any letter case.
  explicit HelperNames(std::span<const Column> user_columns);

  /// `_drumlin_rank` for the purpose `rank`, or `_drumlin2_rank` if that could collide.
  std::string get_name(std::string_view purpose) const { return prefix_ + std::string(purpose); }

  /// Like `fmt::format`, but each `_drumlin_` in `pattern` is replaced by the collision-free
  /// prefix.
  template <class... Arguments>
  std::string format_sql_template(fmt::format_string<Arguments...> pattern,
                                  Arguments&&... arguments) const {
    return fmt::vformat(replace_prefix({pattern.get().data(), pattern.get().size()}),
                        fmt::make_format_args(arguments...));
  }

 private:
  static constexpr std::string_view default_prefix = "_drumlin_";

  std::string replace_prefix(std::string_view pattern) const;

  std::string prefix_{default_prefix};
};

}  // namespace drumlin
