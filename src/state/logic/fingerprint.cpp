#include "state/logic/fingerprint.h"

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>
#include <set>

#include "adapter/catalog.h"
#include "adapter/session.h"
#include "adapter/substitute_warehouse.h"
#include "adapter/translation.h"
#include "common/hash.h"
#include "common/parallel.h"
#include "context/fixed_time_render.h"
#include "project/base_globals.h"
#include "project/model_config.h"
#include "sql/normal_form.h"
#include "state/logic/template_summary.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

/// Late enough that a loop from a start date to the current time has iterations. Stored
/// fingerprints depend on this value.
constexpr Instant fixed_time = std::chrono::sys_days(std::chrono::year(2030) / 6 / 15);
constexpr const char* fixed_invocation_id = "00000000-0000-0000-0000-000000000000";

/// Reports the node's relation as absent, and throws for every other request.
class OfflineConnection final : public Connection, public Catalog {
 public:
  explicit OfflineConnection(const Relation& node_relation) : node_relation_(node_relation) {}

  QueryResult execute_sql(std::string_view /*sql*/, std::size_t /*max_rows*/) override {
    throw_unavailable();
  }
  void cancel_statement() override {}
  Catalog& get_catalog() override { return *this; }

  std::vector<Relation> list_relations(const Relation& /*schema*/) override { throw_unavailable(); }
  std::vector<std::string> list_schemas(const Relation& /*database*/) override {
    throw_unavailable();
  }
  Columns describe_query(std::string_view /*query*/) override { throw_unavailable(); }

  std::optional<Relation> find_relation(const Relation& relation) override {
    if (!equals_ignoring_case(relation.get_label(), node_relation_.get_label())) {
      throw_unavailable();
    }
    return std::nullopt;
  }

  Columns get_columns(const Relation& relation) override {
    find_relation(relation);
    return {};
  }

 private:
  [[noreturn]] static void throw_unavailable() {
    throw Error("the warehouse is unavailable while computing a fingerprint");
  }

  const Relation& node_relation_;
};

std::string compute_part_hash(std::string_view text) {
  return compute_short_hash(text).substr(0, 8);
}

/// Returns a full-refresh invocation of the same project, without the values that vary between
/// runs.
Invocation make_rebuild_invocation(const Invocation& invocation) {
  return {.id = fixed_invocation_id,
          .started_at = fixed_time,
          .command = "run",
          .project_dir = invocation.project_dir,
          .full_refresh = true};
}

class Fingerprinter {
 public:
  explicit Fingerprinter(const RunScope& scope)
      : scope_{.project = scope.project, .manifest = scope.manifest},
        dialect_(get_source_dialect(scope.project.target.adapter->dialect)) {
    fixed_globals_.set_value(
        "flags", resolve_base_global(make_rebuild_invocation(scope.project.invocation), "flags"));
    fixed_globals_.set_value("thread_id", "Thread-1");
    fixed_globals_.set_value("dbt_version", "1.12.0");  // Stored fingerprints depend on this value.
    fixed_globals_.set_value("should_full_refresh",
                             make_function([](const Arguments&) { return Value(true); }));
    fixed_globals_.set_value("write", make_function([](const Arguments&) { return Value(""); }));
  }

  Fingerprint compute_fingerprint(const Node& node) {
    ModelLogic logic;
    const bool uses_random = collect_parts(node, logic);
    std::string query;
    std::optional<std::string> text =
        uses_random ? std::nullopt : render_normalized_sql(node, query);
    std::vector<const Node*> unread_parents =
        text ? find_unreferenced_parents(*text, node) : std::vector<const Node*>();
    if (!text) {
      text.emplace();
      for (const auto& [name, hash] : logic.parts) {
        *text += fmt::format("{}={}\n", name, hash);
      }
    }
    logic.hash = compute_short_hash(*text);
    return {.logic = std::move(logic),
            .query = std::move(query),
            .unread_parents = std::move(unread_parents)};
  }

 private:
  /// Returns the target-independent text that `ref` and `source` render for `parent`.
  std::string get_placeholder(const Node& parent) const {
    return dialect_.quote_identifier(parent.type == ResourceType::Source
                                         ? parent.source_name + '/' + parent.relation.identifier
                                         : format_logic_label(scope_.manifest, parent));
  }

  std::vector<const Node*> find_unreferenced_parents(const std::string& sql,
                                                     const Node& node) const {
    std::vector<const Node*> absent;
    for (const std::string& id : node.depends_on_nodes) {
      const Node* parent = scope_.manifest.find_node(id);
      if (parent != nullptr && !sql.contains(get_placeholder(*parent)) &&
          !to_lower(sql).contains(to_lower(parent->relation.identifier))) {
        absent.push_back(parent);
      }
    }
    return absent;
  }

  /// Returns the SQL of a rebuild in normal form, or nothing if rendering it needs the warehouse.
  /// Sets `query` to the SQL as rendered.
  std::optional<std::string> render_normalized_sql(const Node& node, std::string& query) const {
    if (node.language != "sql") {
      return node.raw_code;
    }
    SubstituteWarehouse warehouse(
        dialect_, [&] { return std::make_unique<OfflineConnection>(node.relation); });
    Session session(warehouse);
    NodeContext context(scope_, node, session);
    for (const auto& [name, value] : fixed_globals_) {
      context.define_global(name.as_string(), value);
    }
    context.define_global("invocation_args_dict", Dict{{"which", "run"}, {"full_refresh", true}});
    const Target& target = scope_.project.target;
    std::vector qualifiers{target.database, target.schema, node.relation.database,
                           node.relation.schema};
    context.set_input_filter({.render_substitute = [&](const Node& parent) {
      qualifiers.insert(qualifiers.end(), {parent.relation.database, parent.relation.schema});
      return get_placeholder(parent);
    }});
    if (node.config.get_parsed().incremental.is_microbatch()) {
      const Value batch_time = make_datetime(fixed_time, true);
      context.set_model_field("batch", Dict{{"id", "20300615"},
                                            {"event_time_start", batch_time},
                                            {"event_time_end", batch_time}});
    }
    return render_at_fixed_time(context,
                                {.current_time = fixed_time, .invocation_id = fixed_invocation_id})
        .transform([&](const std::string& sql) {
          query = sql;
          return normalize_sql(sql, dialect_.get_lexical_rules(), qualifiers);
        });
  }

  /// Fills `logic.parts` from the source of `node` and of every macro that it references. Returns
  /// whether any of them uses the `random` filter.
  bool collect_parts(const Node& node, ModelLogic& logic) {
    const Source source{.path = node.original_file_path, .text = node.raw_code};
    const TemplateSummary node_summary = summarize_source(source, source.text);
    logic.parts["SQL"] = compute_part_hash(node_summary.text);
    std::vector<const TemplateSummary*> summaries{&node_summary};
    std::set<const MacroEntry*> seen;
    bool uses_random = false;
    bool computes_names = false;
    for (std::size_t next = 0; next < summaries.size(); ++next) {
      const TemplateSummary& summary = *summaries[next];
      uses_random = uses_random || summary.uses_random;
      computes_names = computes_names || summary.computes_variable_names;
      for (const MacroEntry* macro : find_referenced_macros(summary, node.package)) {
        if (seen.insert(macro).second) {
          const auto& [body, hash] = get_macro_summary(*macro);
          summaries.push_back(&body);
          if (!macro->is_builtin()) {
            const bool is_root = macro->package == scope_.manifest.get_root_package_name();
            logic.parts[fmt::format("macro {}{}", is_root ? "" : macro->package + '.',
                                    macro->name)] = hash;
          }
        }
      }
    }
    for (const TemplateSummary* summary : summaries) {
      collect_variables(*summary, node.package, computes_names, logic);
    }
    return uses_random;
  }

  /// If `computes_names` is set, any string literal in the template may be a variable name.
  void collect_variables(const TemplateSummary& summary, std::string_view package,
                         bool computes_names, ModelLogic& logic) const {
    for (const std::string& name : computes_names ? summary.strings : summary.variables) {
      const Value& value = scope_.project.get_variable(package, name);
      if (!value.is_undefined() || !computes_names) {
        logic.parts["var " + name] = value.is_undefined() ? "" : compute_part_hash(value.to_repr());
      }
    }
    for (const std::string& name : summary.environment) {
      const char* value = name.starts_with("DBT_ENV_SECRET") ? nullptr : std::getenv(name.c_str());
      logic.parts["env_var " + name] = value == nullptr ? "" : compute_part_hash(value);
    }
  }

  std::vector<const MacroEntry*> find_referenced_macros(const TemplateSummary& summary,
                                                        std::string_view package) const {
    const MacroTable& macros = scope_.project.macros;
    std::vector<const MacroEntry*> found;
    found.reserve(summary.names.size() + summary.dispatches.size());
    for (const auto& [owner, name] : summary.names) {
      found.push_back(owner.empty() ? macros.find_macro(package, name)
                                    : macros.find_in_package(owner, name));
    }
    for (const auto& [owner, name] : summary.dispatches) {
      found.push_back(macros.dispatch_macro(package, name, owner));
    }
    std::erase(found, nullptr);
    return found;
  }

  const std::pair<TemplateSummary, std::string>& get_macro_summary(const MacroEntry& macro) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = macro_summaries_.try_emplace(&macro);
    if (is_new) {
      TemplateSummary summary = summarize_source(*macro.source, macro.block.full_text);
      std::string hash = compute_part_hash(summary.text);
      entry->second = {std::move(summary), std::move(hash)};
    }
    return entry->second;
  }

  /// Text that is not a valid template, such as an unused macro with a syntax error, is used
  /// verbatim.
  TemplateSummary summarize_source(const Source& source, std::string_view part) const {
    try {
      return summarize_template(source, part, dialect_.get_lexical_rules());
    } catch (const Error&) {
      return {.text = std::string(part)};
    }
  }

  const RunScope scope_;  ///< Has a separate `graph`, because templates may modify it.
  const Dialect& dialect_;
  Dict fixed_globals_;
  std::mutex mutex_;
  std::map<const MacroEntry*, std::pair<TemplateSummary, std::string>> macro_summaries_;
};

}  // namespace

std::vector<Fingerprint> fingerprint_nodes(const RunScope& scope,
                                           std::span<const Node* const> nodes) {
  Fingerprinter fingerprinter(scope);
  std::vector<Fingerprint> found(nodes.size());
  run_in_parallel(nodes.size(),
                  [&](std::size_t i) { found[i] = fingerprinter.compute_fingerprint(*nodes[i]); });
  return found;
}

std::string format_logic_label(const Manifest& manifest, const Node& node) {
  return fmt::format("{}{}{}{}", node.type == ResourceType::Function ? "function " : "",
                     node.package == manifest.get_root_package_name() ? "" : node.package + '.',
                     node.name, node.version.has_value() ? ".v" + node.version.to_str() : "");
}

std::string compute_short_hash(std::string_view text) {
  return compute_sha256_hex(text).substr(0, 16);
}

}  // namespace drumlin
