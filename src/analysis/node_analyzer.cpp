#include "analysis/node_analyzer.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/translation.h"
#include "analysis/definition_locations.h"
#include "analysis/external_sources.h"
#include "analysis/query_lineage.h"
#include "analysis/query_translation.h"
#include "analysis/relation_key.h"
#include "analysis/relation_schemas.h"
#include "analysis/setting_checks.h"
#include "common/deterministic_render.h"
#include "compiler/compiled_query.h"
#include "context/contract.h"
#include "materialization/seed.h"
#include "sql/binder/bind.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using Existence = PredictedRelation::Existence;

bool contains_span(ast::Span outer, ast::Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

/// Whether every query around `span` reads only external tables, so that no other part of the text
/// defines the columns that are visible there.
bool reads_only_external_tables(const BoundQuery& query, ast::Span span) {
  for (const ast::Query& select : query.tree->queries) {
    if (select.from == nullptr || !contains_span(select.body_span, span)) {
      continue;
    }
    for (const ast::TableReference& table : query.tree->tables) {
      if (contains_span(select.from->span, table.span) && table.kind != ast::TableKind::Join &&
          !query.get_table(table).external_index) {
        return false;
      }
    }
  }
  return true;
}

std::string get_first_line(const Error& error) { return split_string(error.message, "\n").front(); }

class NodeAnalyzer {
 public:
  NodeAnalyzer(ProjectAnalysis& project, Session* session, const Node& node)
      : project_(project),
        scope_(project.get_scope()),
        dialect_(project.get_dialect()),
        options_(project.get_options()),
        session_(session),
        node_(node) {}

  NodeAnalysis compute_analysis() {
    TableSchema schema;
    if (node_.type == ResourceType::Source) {
      schema = read_source_schema();
    } else if (node_.type == ResourceType::Seed) {
      schema = read_seed_schema();
    } else if (node_.type == ResourceType::Test) {
      analyze_query();
    } else if (node_.type == ResourceType::Model || node_.type == ResourceType::Snapshot) {
      schema = analyze_relation();
    }
    analysis_.schema = std::make_shared<const TableSchema>(std::move(schema));
    return std::move(analysis_);
  }

 private:
  TableSchema read_source_schema() {
    const std::string location = find_external_location(node_, dialect_);
    const SchemaPointer stored = location.empty()
                                     ? project_.find_stored_schema(session_, node_.relation)
                                     : project_.find_file_schema(session_, location);
    TableSchema schema = stored != nullptr ? *stored : get_declared_schema(node_, dialect_);
    if (stored != nullptr && session_ == nullptr) {
      // A declared column that the saved catalog lacks may have been added since.
      for (const Column& column : get_declared_schema(node_, dialect_).columns) {
        if (find_column(schema.columns, column.name) == nullptr) {
          schema.columns.push_back(column);
        }
      }
    }
    return finish_stored_schema(std::move(schema));
  }

  TableSchema read_seed_schema() {
    // Lineage alone is not worth reading a file that may be large.
    if (const SchemaPointer stored = options_.finds_errors
                                         ? nullptr
                                         : project_.find_stored_schema(session_, node_.relation)) {
      return {.columns = stored->columns, .is_open = true};
    }
    try {
      if (session_ != nullptr) {
        NodeRun run(scope_, node_, *session_);
        return finish_stored_schema(
            {.columns = get_source_columns(session_->get_dialect(), describe_seed(run))});
      }
    } catch (const Error&) {
      session_->check_cancellation();  // Otherwise a hook may create a type that it declares.
    }
    try {
      return finish_stored_schema({.columns = read_seed_names(scope_.project, node_, dialect_)});
    } catch (const Error& error) {
      analysis_.limit_coverage(Coverage::None, get_first_line(error));
      return get_declared_schema(node_, dialect_);
    }
  }

  TableSchema finish_stored_schema(TableSchema schema) {
    if (project_.get_hazards().may_change_columns(node_)) {
      mark_schema_uncertain(schema);
    } else if (options_.finds_errors) {
      TemplateSession templates(dialect_, nullptr, {});
      add_errors(check_column_settings(scope_, templates.get_session(), node_, schema));
    }
    return schema;
  }

  TableSchema analyze_relation() {
    read_contract();
    std::optional<TableSchema> query_schema;
    if (node_.language == "sql") {
      query_schema = analyze_query();
    } else {
      analysis_.limit_coverage(Coverage::None, fmt::format("it is written in {}", node_.language));
    }
    TableSchema schema = contract_      ? TableSchema{.columns = *contract_}
                         : query_schema ? std::move(*query_schema)
                                        : get_declared_schema(node_, dialect_);
    add_table_columns(schema);
    if (node_.language == "sql" && node_.get_materialization() == "incremental" &&
        !node_.config.get_parsed().full_refresh.value_or(false)) {
      existing_schema_ = std::make_shared<const TableSchema>(schema);
      if (const std::optional<TableSchema> batch = analyze_query(); batch && !contract_) {
        merge_schema(schema, *batch);
      }
    }
    return schema;
  }

  void read_contract() {
    try {
      if (has_contract(node_) && !node_.is_ephemeral()) {
        contract_ = bind_contract_columns(node_, dialect_);
      }
    } catch (const Error& error) {
      add_error(make_error_at(locate_node(scope_.project, node_), ErrorCode::ContractMismatch,
                              error.message));
    }
  }

  /// Adds what the relation has besides the columns of its query.
  void add_table_columns(TableSchema& schema) {
    if (node_.type == ResourceType::Snapshot) {
      merge_schema(schema, {.columns = predict_snapshot_columns(node_, dialect_, schema.columns)});
    }
    if (keeps_stored_columns(node_, scope_.project.invocation.full_refresh)) {
      if (const auto stored = project_.find_stored_schema(session_, node_.relation)) {
        const TableSchema query_schema = std::exchange(schema, *stored);
        merge_schema(schema, query_schema);
      }
    }
    if (project_.get_hazards().may_change_columns(node_)) {
      mark_schema_uncertain(schema);
    }
  }

  PredictedRelation predict_relation(const Relation& relation) {
    const Target& target = scope_.project.target;
    if (node_.get_materialization() == "incremental" &&
        equals_ignoring_case(relation.identifier, node_.relation.identifier) &&
        get_relation_key(relation, target, dialect_) ==
            get_relation_key(node_.relation, target, dialect_)) {
      return {.node = &node_,
              .schema = existing_schema_,
              .existence = existing_schema_ != nullptr ? Existence::Present : Existence::Absent};
    }
    return project_.predict_relation(session_, node_, relation);
  }

  PredictedRelation resolve_table(const ast::Identifiers& name) {
    if (const Node* source = find_external_source(name, project_.get_parents(node_))) {
      return {.node = source, .schema = project_.analyze_node(*source).schema};
    }
    const std::optional<Relation> relation = to_named_relation(name, dialect_);
    return relation ? predict_relation(*relation) : PredictedRelation();
  }

  std::optional<std::string> render_sql(NodeRun& run, const TemplateSession& templates,
                                        SourceMap& source_map) {
    const bool is_incremental = existing_schema_ != nullptr;
    const Instant start_time = scope_.project.invocation.started_at;
    std::optional<ScopedDeterministicRender> silent_render;
    if (is_incremental || options_.is_silent) {
      silent_render.emplace(start_time);
    }
    run.context.set_incremental(is_incremental);
    run.context.define_global("flags", project_.get_build_flags());
    const bool is_incremental_model = node_.get_materialization() == "incremental";
    if (is_incremental_model && run.get_config().incremental.is_microbatch()) {
      const Value time = make_datetime(start_time, true);
      run.context.set_model_field(
          "batch", Dict{{"id", "19700101"}, {"event_time_start", time}, {"event_time_end", time}});
    }
    try {
      return run.context.render_node(&source_map);
    } catch (Error& error) {
      analysis_.limit_coverage(Coverage::None, "rendering it failed: " + get_first_line(error));
      // A template may reject a full refresh on purpose.
      const bool may_be_guard =
          is_incremental_model && !is_incremental && error.code != ErrorCode::UndefinedValue;
      if (!templates.is_used() && !may_be_guard &&
          error.code != ErrorCode::MissingEnvironmentVariable) {
        add_error(std::move(error));
      }
      return std::nullopt;
    }
  }

  /// Analyses the full query, or the incremental one if `existing_schema_` is set. Returns its
  /// columns, or nullopt if it is opaque or the same as the previous one.
  std::optional<TableSchema> analyze_query() {
    TemplateSession templates(dialect_, session_,
                              [&](const Relation& relation) { return predict_relation(relation); });
    NodeRun run(scope_, node_, templates.get_session());
    SourceMap source_map;
    const std::optional<std::string> sql = render_sql(run, templates, source_map);
    if (!sql || sql == std::exchange(previous_sql_, sql)) {
      return std::nullopt;
    }
    const bool is_exact = templates.has_exact_answers(scope_.project, scope_.manifest, node_);
    if (!is_exact) {
      analysis_.limit_coverage(Coverage::Partial,
                               "its template depends on rows or columns that are not known yet");
    }
    const SchemaLookup lookup = [&](const ast::Identifiers& name) {
      return resolve_table(name).schema;
    };
    auto parsed = parse_query(*sql, dialect_);
    if (!parsed) {
      analysis_.limit_coverage(
          Coverage::None,
          fmt::format("{} ({})", parsed.error().message,
                      source_map.locate_offset(parsed.error().span.begin).location.to_string()));
      TableSchema unknown_schema{.is_open = true};
      translate_sql(run, *sql, source_map, is_exact, unknown_schema);
      return std::nullopt;
    }
    name_external_sources(parsed->tree, project_.get_parents(node_), dialect_);
    const BoundQuery query = bind_query(*parsed, dialect_, lookup);
    if (!query.gaps.empty()) {
      analysis_.limit_coverage(
          Coverage::Partial, "it depends on something unknown: " + query.gaps.front().description);
    }
    TableSchema schema = get_output_schema(query);
    if (!is_exact) {
      mark_schema_uncertain(schema);
    }
    if (options_.finds_errors) {
      report_diagnostics(query, source_map, is_exact);
      if (is_exact && node_.type != ResourceType::Test) {
        check_settings(query, schema, source_map, templates.get_session());
      }
    }
    translate_sql(run, *sql, source_map, is_exact, schema);
    if (options_.traces_lineage && node_.type != ResourceType::Test) {
      trace_lineage(query);
    }
    return schema;
  }

  SourcePosition locate_span(const SourceMap& source_map, ast::Span span) const {
    SourcePosition position = source_map.locate_offset(span.begin);
    // The code of a node that is defined in YAML is generated.
    return node_.location.file.ends_with(".sql") && !position.location.file.empty()
               ? position
               : locate_node(scope_.project, node_);
  }

  void report_diagnostics(const BoundQuery& query, const SourceMap& source_map, bool is_exact) {
    for (const BindingDiagnostic& diagnostic : query.diagnostics) {
      const std::string_view text = query.tree->get_text(diagnostic.span);
      SourcePosition position = locate_span(source_map, diagnostic.span);
      // If the build may render other text, only a misspelled column of a table is certain.
      const bool is_certain = is_exact || (diagnostic.code == ErrorCode::UnknownColumn &&
                                           position.is_verbatim && !diagnostic.suggestion.empty() &&
                                           reads_only_external_tables(query, diagnostic.span));
      if (is_certain && !project_.get_hazards().may_replace_word(node_, text)) {
        add_error(make_error_at(std::move(position), diagnostic.code, diagnostic.message)
                      .with_hint(format_hint(query, diagnostic)));
      }
    }
  }

  static std::string format_hint(const BoundQuery& query, const BindingDiagnostic& diagnostic) {
    if (!diagnostic.suggestion.empty()) {
      return fmt::format("did you mean '{}'?", diagnostic.suggestion);
    }
    if (diagnostic.code == ErrorCode::ColumnCountMismatch) {
      return "select the same number of columns in each part of the query";
    }
    if (diagnostic.code == ErrorCode::AmbiguousColumn) {
      return "qualify it with the name or alias of its table";
    }
    const std::vector<ExternalTable>& tables = query.external_tables;
    return tables.size() == 1 && tables.front().schema != nullptr &&
                   reads_only_external_tables(query, diagnostic.span)
               ? format_column_hint(query.tree->get_text(diagnostic.span),
                                    tables.front().schema->columns)
               : "check the columns that the tables of its from clause select";
  }

  void check_settings(const BoundQuery& query, const TableSchema& schema,
                      const SourceMap& source_map, Session& session) {
    add_errors(check_column_settings(scope_, session, node_, schema));
    if (contract_) {
      add_errors(compare_with_contract(*contract_, query, dialect_, [&](ast::Span span) {
        return locate_span(source_map, span);
      }));
    }
  }

  /// If the target translates SQL, reports what it rejects in `sql` and in the node's hooks, and
  /// gives `schema` the types of the translation, by which the node's children are translated.
  void translate_sql(NodeRun& run, const std::string& sql, const SourceMap& source_map,
                     bool is_exact, TableSchema& schema) {
    const SqlTranslator* translator = scope_.project.target.adapter->dialect.get_translator();
    if (translator == nullptr) {
      return;
    }
    const PreviewContext context = make_preview_context(
        project_, session_, [&](const Relation& relation) { return predict_relation(relation); });
    const TranslationPreview preview = translator->preview_query(sql, context);
    for (Column& column : schema.columns) {
      const Column* translated = find_column(preview.columns, column.name);
      column.type = translated != nullptr && is_exact ? translated->type : DataType();
    }
    if (!options_.finds_errors) {
      return;
    }
    for (const Error& error : preview.errors) {
      const auto offset = static_cast<std::uint32_t>(find_location_offset(sql, error.location));
      SourcePosition position = locate_span(source_map, {.begin = offset, .end = offset});
      // The binder has reported the unknown and ambiguous names.
      const bool is_reported = std::ranges::any_of(analysis_.errors, [&](const Error& other) {
        return other.location.file == position.location.file &&
               other.location.line == position.location.line &&
               other.code != ErrorCode::UntranslatableSql;
      });
      if (error.code == ErrorCode::UntranslatableSql || (is_exact && !is_reported)) {
        add_error(make_error_at(std::move(position), ErrorCode::UntranslatableSql, error.message));
      }
    }
    const ScopedDeterministicRender silent_render(scope_.project.invocation.started_at);
    add_errors(find_untranslatable_hooks(run, context));
  }

  void trace_lineage(const BoundQuery& query) {
    std::vector<UpstreamTable> tables;
    tables.reserve(query.external_tables.size());
    for (const ExternalTable& table : query.external_tables) {
      const Node* owner = resolve_table(*table.name).node;
      tables.push_back({.node = owner, .name = owner != nullptr ? "" : table.name->back().name});
    }
    add_query_lineage(node_, query, tables, analysis_.lineage);
  }

  void add_errors(std::vector<Error> errors) {
    for (Error& error : errors) {
      add_error(std::move(error));
    }
  }

  /// Skips an error that the other branch, or another iteration of a loop, has already given.
  void add_error(Error error) {
    if (std::ranges::none_of(analysis_.errors, [&](const Error& other) {
          return other.message == error.message &&
                 other.location.to_string() == error.location.to_string();
        })) {
      analysis_.errors.push_back(std::move(error));
    }
  }

  ProjectAnalysis& project_;
  const RunScope& scope_;
  const Dialect& dialect_;
  const AnalysisOptions& options_;
  Session* session_;
  const Node& node_;
  NodeAnalysis analysis_;
  std::optional<Columns> contract_;
  SchemaPointer existing_schema_;  ///< Of `{{ this }}`. Set only for the incremental branch.
  std::optional<std::string> previous_sql_;
};

}  // namespace

NodeAnalysis compute_node_analysis(ProjectAnalysis& project, Session* session, const Node& node) {
  return NodeAnalyzer(project, session, node).compute_analysis();
}

}  // namespace drumlin
