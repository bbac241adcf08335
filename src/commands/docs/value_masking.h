#pragma once

#include <set>
#include <string>
#include <string_view>

// An error message may quote a row value anywhere, with or without quotes. Masking therefore uses
// an allowlist: it keeps only the words that are known not to come from rows.
namespace drumlin {

/// A case-insensitive set of words. A word is a run of letters, digits, `_` and non-ASCII bytes.
class WordSet {
 public:
  /// Adds each word of `text` that does not start with a digit.
  void add_words(std::string_view text);
  bool contains(std::string_view word) const;

 private:
  std::set<std::string> words_;
};

/// The words of a project that a message may keep.
struct KnownWords {
  const WordSet& project_names;  ///< Of nodes, relations and columns. Kept in quotes too.
  WordSet identifiers;           ///< In the failed node's code. Kept in quotes too.
  WordSet source_words;          ///< In its string literals and comments. Kept outside quotes.
};

/// Replaces with `*****` each part of `message` that is not made of `known_words`, type names or
/// the words of error_words.txt. A number is kept only as a position, a count or a type parameter.
std::string mask_data_values(std::string_view message, const KnownWords& known_words);

}  // namespace drumlin
