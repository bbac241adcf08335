#pragma once

#include <string>
#include <string_view>

// Separates drumlin's own colours from control characters in data, file names and error messages.
namespace drumlin {

/// Wraps `text` in markers that `render_terminal_text` converts to the ANSI colour `sgr_code`.
/// Markers are random per process, so no input contains one.
std::string add_colour_markers(std::string_view text, char sgr_code);
std::string remove_colour_markers(std::string text);

/// Converts colour markers to ANSI codes, and escapes C0 and C1 controls, DEL and invalid UTF-8.
/// Tabs, LF and CRLF are kept. Valid JSON keeps its value, since DEL and C1 become `\u00XX`.
std::string render_terminal_text(std::string_view text);

}  // namespace drumlin
