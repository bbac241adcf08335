#include "materialization/seed.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/hash.h"
#include "common/log.h"
#include "ingest/declared_types.h"
#include "ingest/transfer.h"
#include "ingest/typed_query.h"
#include "materialization/observed_state.h"
#include "materialization/overrides.h"
#include "materialization/phases.h"
#include "materialization/reuse.h"
#include "sql/lexer.h"

namespace drumlin {
namespace {

SurveyedFile scan_seed_file(const Node& node, const DataFile& file) {
  const Config& config = node.config;
  ReadSettings settings = parse_read_settings(config.get_value("meta"), true);
  // The default delimiter, a comma, does not count as set: the delimiter is then detected from the
  // file.
  if (const Value& delimiter = config.get_settings().get_value("delimiter");
      delimiter.has_value()) {
    const std::string configured = parse_delimiter(delimiter);
    if (settings.delimiter.value_or(configured) != configured) {
      throw Error(fmt::format("the seed sets delimiter to '{}' and meta.delimiter to '{}'",
                              configured, *settings.delimiter))
          .with_hint("keep one of them");
    }
    settings.delimiter = configured;
  }
  SurveyedFile scanned = survey_file(file, TextFormat::Csv, settings);
  const std::vector<TextColumn>& columns = scanned.rows->columns;
  if (columns.empty()) {
    throw make_file_error(file, 0, fmt::format("{} is empty", file.name))
        .with_hint("a seed needs a first line that names its columns");
  }
  if (const std::string& name = columns.front().name;
      columns.size() == 1 && node.config.get_parsed().seed.quote_columns == false &&
      !as_identifier(name)) {
    throw make_file_error(
        file, 1,
        fmt::format("{} reads as one column, whose name is a syntax error without quotes: {}",
                    file.name, name))
        .with_hint("check the seed's delimiter, or set quote_columns to true");
  }
  return scanned;
}

/// Returns the declarations in `column_types` by lowercase column name, with the warehouse's type
/// names.
StringMap<TypeDeclaration> read_column_types(const Project& project, Session& session,
                                             const Node& node, const SurveyedFile& scanned) {
  StringMap<TypeDeclaration> declarations;
  const StringPairs& column_types = node.config.get_parsed().seed.column_types.get_value();
  if (column_types.empty()) {
    return declarations;
  }
  StringMap<bool> file_columns;
  for (const TextColumn& column : scanned.rows->columns) {
    file_columns[to_lower(column.name)] = true;
  }
  const std::string_view float_flag = session.get_dialect().get_capabilities().float_as_double_flag;
  const bool widens_floats =
      !float_flag.empty() &&
      project.get_root_package().settings.get_value("flags")[float_flag].is_truthy();
  std::vector<DeclaredColumn> declared;
  std::vector<std::string> unknown_names;
  for (const auto& [name, text] : column_types) {
    const std::string key = to_lower(name);
    if (!file_columns.contains(key)) {
      unknown_names.push_back(name);
      continue;
    }
    const TypeDeclaration& declaration = declarations[key] = split_type_declaration(text);
    const bool is_double =
        widens_floats && equals_ignoring_case(trim_whitespace(declaration.type), "float");
    declared.push_back({.name = key, .type = is_double ? "double" : declaration.type});
  }
  if (!unknown_names.empty()) {
    emit_event(
        {.level = Level::Warn,
         .message = fmt::format("column_types of seed {} names columns that {} does not have: {}",
                                node.name, scanned.file.name, join_strings(unknown_names, ", "))});
  }
  for (Column& column : resolve_declared_types(session, declared, "column_types")) {
    declarations[column.name].type = std::move(column.type.name);
  }
  return declarations;
}

std::string get_stored_column_name(const Node& seed, const Dialect& dialect,
                                   const std::string& header) {
  const bool should_quote = seed.config.get_parsed().seed.quote_columns.value_or(
      dialect.get_capabilities().quotes_seed_columns);
  return should_quote ? header : dialect.fold_identifier(header);
}

/// A seed's rows in the file reader, and the definition of their target table.
struct SeedRows {
  CsvSource source;
  Transfer transfer;
  std::vector<std::string> column_clauses;  ///< One for each column.
};

/// Reads every column in file order, with its declared type or else an inferred type.
SeedRows read_seed_rows(NodeRun& run, SurveyedFile& scanned) {
  const Dialect& dialect = run.session.get_dialect();
  Session& reader = run.session.get_file_reader();
  const StringMap<TypeDeclaration> declarations =
      read_column_types(run.scope.project, run.session, run.node, scanned);
  const auto find_declaration = [&](const std::string& name) {
    const auto found = declarations.find(to_lower(name));
    return found == declarations.end() ? std::nullopt : std::optional(found->second);
  };
  const auto find_target = [&](const std::string& name) {
    return find_declaration(name).transform([&](const TypeDeclaration& declaration) {
      return TargetType{.type = dialect.parse_type(declaration.type), .is_declared = true};
    });
  };
  std::vector<ColumnReading> readings =
      choose_readings(scanned, dialect, find_target, run.outcome.notes);
  SeedRows rows{.source = CsvSource::open_copy(scanned, readings)};
  validate_readings(reader, scanned, rows.source, readings, run.outcome.notes);

  for (const ColumnReading& reading : readings) {
    const std::optional<TypeDeclaration> declaration = find_declaration(reading.column.name);
    const std::string name = get_stored_column_name(run.node, dialect, reading.column.name);
    rows.transfer.read.push_back(reader.get_dialect().make_column(name, reading.type));
    rows.transfer.target.push_back(dialect.make_column(
        name, declaration ? declaration->type : dialect.map_file_type(reading.type)));
    rows.column_clauses.push_back(declaration ? declaration->clauses : "");
  }
  truncate_column_names(rows.transfer.target, dialect.get_capabilities().max_column_name_bytes);
  rows.transfer.query = fmt::format(
      "select {}\nfrom {}{}", render_typed_columns(reader.get_dialect(), readings),
      rows.source.render_call(reader.get_dialect()), run.get_invocation().empty ? "\nlimit 0" : "");
  return rows;
}

/// Replaces the seed's table with `rows`, and returns their number.
std::int64_t publish_seed_rows(NodeRun& run, const SeedRows& rows) {
  const Columns& columns = rows.transfer.target;
  const NodePlan plan = prepare_build(run, {.materialization = "seed", .seed_columns = &columns});
  const std::string query = transfer_rows(run.session, run.node.relation, rows.transfer);
  if (plan.action != Action::ReloadSeed) {
    const bool has_clauses = !std::ranges::all_of(rows.column_clauses, &std::string::empty);
    return replace_table(
        run, plan.stored, query, {},
        has_clauses ? TableDefinition{.columns = columns, .column_constraints = rows.column_clauses}
                    : TableDefinition());
  }
  const Relation& table = plan.stored.value();
  run.session.check_dependents({.relation = table, .kind = RelationChange::Kind::DeleteRows});
  if (ChangeDetector* detector = run.session.get_warehouse().get_change_detector()) {
    detector->lock_table(run.session,
                         table);  // Another writer's row would be recorded as the seed's.
  }
  run.session.apply_step(DeleteRows{.table = table});
  return run.session.write_rows(InsertRows{.table = table, .columns = columns, .query = query});
}

DataFile get_seed_file(const Project& project, const Node& node) {
  const Node& seed = node;
  return {.path = project.find_package(seed.package)->root / seed.original_file_path,
          .name = seed.original_file_path};
}

}  // namespace

Columns describe_seed(NodeRun& run) {
  SurveyedFile scanned = scan_seed_file(run.node, get_seed_file(run.scope.project, run.node));
  return read_seed_rows(run, scanned).transfer.target;
}

Columns read_seed_names(const Project& project, const Node& node, const Dialect& dialect) {
  const SurveyedFile scanned = scan_seed_file(node, get_seed_file(project, node));
  Columns columns;
  for (const TextColumn& column : scanned.rows->columns) {
    columns.push_back(
        dialect.make_column(get_stored_column_name(node, dialect, column.name), DataType()));
  }
  truncate_column_names(columns, dialect.get_capabilities().max_column_name_bytes);
  return columns;
}

std::string compute_seed_hash(const NodeRun& run) {
  return run.get_invocation().reuse
             ? compute_file_sha256_hex(get_seed_file(run.scope.project, run.node).path)
             : "";
}

void materialize_seed(NodeRun& run) {
  reject_seed_overrides(run);
  const DataFile file = get_seed_file(run.scope.project, run.node);
  const FileStamp stamp = read_file_stamp(file);
  NodeRefresh refresh(run, compute_seed_hash(run));
  if (try_reuse_relation(run, refresh)) {
    return;
  }
  SurveyedFile scanned = scan_seed_file(run.node, file);
  run.outcome.notes = scanned.rows->notes;
  run_with_hooks(run, RelationKind::Table, [&] {
    // After the pre-hooks, which may create a type that `column_types` names.
    const std::int64_t row_count = publish_seed_rows(run, read_seed_rows(run, scanned));
    require_unchanged(file, stamp);
    run.outcome.rows_affected = row_count;
    run.outcome.message =
        fmt::format("{} {}", run.context.should_full_refresh() ? "CREATE" : "INSERT", row_count);
    refresh.record_rebuild();
  });
  refresh.save_state();
}

}  // namespace drumlin
