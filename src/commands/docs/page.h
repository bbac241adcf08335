#pragma once

#include <string>

#include "value/value.h"

namespace drumlin {

inline constexpr const char* index_file_name = "index.html";
inline constexpr const char* static_index_file_name = "static_index.html";

/// The whole site as one HTML file: the scripts and styles of page/, and `data` with secrets
/// masked.
std::string render_site_page(const Value& data);

}  // namespace drumlin
