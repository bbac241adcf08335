#pragma once

#include <string>

namespace drumlin {

struct LibraryOptions {
  /// Replaces the default hint of the Error for a missing library or symbol.
  std::string hint;
  /// Makes the library's symbols visible to libraries that are loaded later.
  bool exports_symbols = false;
};

/// A shared library that is loaded on first use, so that it does not slow the startup of other
/// commands. It is never unloaded. A missing library or symbol throws an Error.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string file_name, LibraryOptions options = {});

  void* find_symbol(const char* function) const;

 private:
  std::string file_name_;
  std::string hint_;
  void* handle_;
};

/// Declares a member that points to the library's function of the same name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DRUMLIN_IMPORT(library, function) \
  decltype(&::function) function =        \
      reinterpret_cast<decltype(&::function)>(library.find_symbol(#function))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace drumlin
