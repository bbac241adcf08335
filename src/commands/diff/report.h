#pragma once

#include <span>
#include <string>

#include "commands/diff/relation_diff.h"

// The output formats of `diff`.
namespace drumlin {

std::string format_diffs_as_text(std::span<const RelationDiff> diffs);

/// GitHub-flavoured Markdown, in which no name or value is interpreted as markup.
std::string format_diffs_as_markdown(std::span<const RelationDiff> diffs);

Value build_diff_document(std::span<const RelationDiff> diffs);

}  // namespace drumlin
