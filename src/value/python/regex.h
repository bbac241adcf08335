#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/value.h"

namespace drumlin {

/// The values of `re.IGNORECASE` and the other flags.
inline constexpr std::int64_t regex_ignore_case = 2;
inline constexpr std::int64_t regex_multiline = 8;
inline constexpr std::int64_t regex_dot_all = 16;
inline constexpr std::int64_t regex_unicode = 32;
inline constexpr std::int64_t regex_verbose = 64;
inline constexpr std::int64_t regex_ascii = 256;

/// A compiled regular expression in Python's syntax. Immutable and thread-safe.
class Regex {
 public:
  /// The byte offsets of a group's match.
  struct Span {
    std::size_t start = std::string_view::npos;
    std::size_t end = std::string_view::npos;

    bool is_matched() const { return start != std::string_view::npos; }
  };
  using Groups = std::vector<Span>;
  enum class Anchor : std::uint8_t { None, Start, Both };

  /// Returns `pattern` from a per-thread cache, and compiles it on a cache miss.
  static std::shared_ptr<const Regex> get_or_compile(std::string_view pattern,
                                                     std::int64_t flags = 0);
  Regex(std::string_view pattern, std::int64_t flags);

  std::optional<Groups> find_match(std::string_view text, std::size_t start = 0,
                                   Anchor anchor = Anchor::None) const;
  /// Returns the match after `previous`, which must come from `find_match` or `find_next_match` on
  /// the same `text`.
  std::optional<Groups> find_next_match(std::string_view text, Span previous) const;

  std::string pattern;
  std::int64_t
      flags;  ///< The constructor's flags, plus the inline flags at the start of `pattern`.
  std::size_t group_count = 0;
  Dict group_numbers;  ///< Keyed by group name.

 private:
  std::optional<Groups> execute_match(std::string_view text, std::size_t start,
                                      std::uint32_t options) const;
  void read_groups();

  std::shared_ptr<void> code_;
};

}  // namespace drumlin
