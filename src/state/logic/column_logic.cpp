#include "state/logic/column_logic.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sql/analysis/logic_digest.h"
#include "sql/analysis/read_columns.h"
#include "sql/binder/bind.h"
#include "sql/binder/binding_rules.h"

namespace drumlin {
namespace {

constexpr std::size_t hash_length = 16;
constexpr std::string_view rows_key = "rows=";
constexpr std::string_view other_key = " other=";

/// FNV-1a. Stored records depend on it.
std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char character : text) {
    hash = (hash ^ static_cast<unsigned char>(character)) * 0x100000001b3;
  }
  return hash;
}

std::string format_column_key(std::string_view name, const Syntax& syntax) {
  const bool ignores_case = syntax.get_binding_rules().get_name_rules().ignores_case;
  const std::uint64_t hash = hash_text(ignores_case ? to_lower(name) : std::string(name));
  return fmt::format(" {:08x}=", static_cast<std::uint32_t>(hash ^ (hash >> 32)));
}

/// Returns the hash after `key`, or empty text if `hashes` lacks it.
std::string_view find_hash(std::string_view hashes, std::string_view key) {
  const std::size_t offset = hashes.find(key);
  return offset == std::string_view::npos ? "" : hashes.substr(offset + key.size(), hash_length);
}

BoundQuery bind_without_schemas(const ParsedQuery& query, const Syntax& syntax) {
  return bind_query(query, syntax, [](const ast::Identifiers&) { return nullptr; });
}

}  // namespace

bool ColumnSet::add_columns(const ColumnSet& other) {
  if (has_all) {
    return false;
  }
  if (other.has_all) {
    *this = {.has_all = true};
    return true;
  }
  const std::size_t previous_size = names.size();
  names.insert_range(other.names);
  return names.size() > previous_size;
}

std::string compute_column_hashes(const std::string& query, const Syntax& syntax) {
  const auto parsed = parse_query(query, syntax);
  if (!parsed) {
    return "";
  }
  const BoundQuery bound = bind_without_schemas(*parsed, syntax);
  if (!bound.diagnostics.empty()) {
    return "";
  }
  const auto hash_table_name = [&](std::uint32_t table_index) {
    std::string name;
    for (const ast::Identifier& part : *bound.external_tables[table_index].name) {
      name += syntax.quote_identifier(resolve_identifier(part, syntax));
    }
    return hash_text(name);
  };
  const LogicDigests digests =
      compute_logic_digests(build_dependency_graph(bound), {.get_rows_digest = hash_table_name});
  const BoundSelect& output = bound.get_output();
  std::string named;
  std::string other = output.is_open ? std::to_string(digests.unlisted_columns) : "";
  for (std::size_t index = 0; index < output.columns.size(); ++index) {
    const std::string key = format_column_key(output.columns[index].name, syntax);
    // The warehouse chooses the name of an unnamed or repeated column.
    if (output.columns[index].name.empty() || named.contains(key)) {
      other += fmt::format(" {}:{}", index, digests.values[index]);
    } else {
      named += fmt::format("{}{:016x}", key, digests.values[index]);
    }
  }
  return fmt::format("{}{:016x}{}{:016x}{}", rows_key, digests.rows, other_key, hash_text(other),
                     named);
}

bool has_same_column_logic(std::string_view left, std::string_view right, const ColumnSet& required,
                           const Syntax& syntax) {
  if (left.empty() || right.empty() || required.has_all ||
      find_hash(left, rows_key) != find_hash(right, rows_key)) {
    return false;
  }
  return std::ranges::all_of(required.names, [&](const std::string& name) {
    const std::string key = format_column_key(name, syntax);
    const std::string_view hash = find_hash(left, key);
    return hash == find_hash(right, key) &&
           (!hash.empty() || find_hash(left, other_key) == find_hash(right, other_key));
  });
}

StringMap<ColumnSet> find_required_inputs(const std::string& query, const ColumnSet& required,
                                          const Syntax& syntax) {
  // Selecting the required columns from the query also follows those that pass through `*`. The
  // second table makes it valid to name a column that the query lacks.
  std::string select_list = required.has_all ? "*" : "1";
  for (const std::string& name : required.names) {
    select_list += ", " + syntax.quote_identifier(name);
  }
  const auto parsed =
      parse_query(fmt::format("select {} from (\n{}\n) as _drumlin_rows, _drumlin_other",
                              select_list, strip_terminator(query, syntax.get_lexical_rules())),
                  syntax);
  StringMap<ColumnSet> inputs;
  if (!parsed) {
    return inputs;
  }
  const BoundQuery bound = bind_without_schemas(*parsed, syntax);
  if (!bound.diagnostics.empty()) {
    return inputs;
  }
  const std::vector<ReadColumns> reads = find_read_columns(build_dependency_graph(bound));
  for (std::size_t index = 0; index < reads.size(); ++index) {
    if (const ast::Identifiers& name = *bound.external_tables[index].name; name.size() == 1) {
      inputs[name.front().name].add_columns(
          {.has_all = reads[index].reads_all, .names = {std::from_range, reads[index].names}});
    }
  }
  return inputs;
}

}  // namespace drumlin
