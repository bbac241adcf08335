#include "parser/parse.h"

#include <memory>

#include "common/hash.h"
#include "parser/declarations.h"
#include "parser/generic_tests.h"
#include "parser/linker.h"
#include "parser/primary_keys.h"
#include "parser/semantic_layer.h"
#include "parser/sources.h"
#include "parser/unit_tests.h"
#include "parser/validation.h"

namespace drumlin {
namespace {

struct ResourceFiles {
  std::vector<CodeFile> code;
  std::vector<ProjectFile> docs;
  std::vector<ProjectFile> properties;
  std::vector<ProjectFile> fixtures;
};

void find_resource_files(const Project& project, const Package& package, ResourceFiles& files) {
  FileFinder finder(package, project.get_flag("allow_jinja_file_extensions"));
  const auto add_code_files = [&](ResourceType type, std::string_view setting,
                                  const std::vector<std::string_view>& extensions) {
    for (ProjectFile& file : finder.find_files(package.get_paths(setting), extensions)) {
      if (type != ResourceType::Test ||
          !(file.path.starts_with("generic/") || file.path.starts_with("fixtures/"))) {
        files.code.push_back({type, std::move(file)});
      }
    }
  };
  add_code_files(ResourceType::Model, "model-paths", {".sql", ".py"});
  add_code_files(ResourceType::Snapshot, "snapshot-paths", {".sql"});
  add_code_files(ResourceType::Analysis, "analysis-paths", {".sql"});
  add_code_files(ResourceType::Test, "test-paths", {".sql"});
  add_code_files(ResourceType::Seed, "seed-paths", {".csv"});
  add_code_files(ResourceType::Function, "function-paths", {".sql", ".py", ".js"});
  files.docs.append_range(finder.find_files(package.get_paths("docs-paths"), {".md"}));
  files.properties.append_range(
      finder.find_files(package.get_paths("property-paths"), {".yml", ".yaml"}));
  for (ProjectFile& file : finder.find_files(package.get_paths("test-paths"), {".csv", ".sql"})) {
    if (file.path.starts_with("fixtures/")) {
      files.fixtures.push_back(std::move(file));
    }
  }
}

/// Adds nodes to the manifest. Tests are deferred until all other nodes are added, because a test
/// with an unresolved reference goes to `detached_tests` instead.
class ManifestBuilder {
 public:
  explicit ManifestBuilder(const ParseScope& scope)
      : manifest(scope.project.get_root_package().name), scope_(scope) {
    manifest.ref_prefers_own_package =
        scope.project.get_flag("require_ref_searches_node_package_before_root");
  }

  void add_node(Node node) {
    if (!node.config.get_flag("enabled")) {
      manifest.disabled.push_back(std::move(node));
    } else if (node.type == ResourceType::Test) {
      tests_.push_back(std::move(node));
    } else {
      add_enabled_node(node);
    }
  }

  void add_nodes(std::vector<Node> nodes) {
    for (Node& node : nodes) {
      add_node(std::move(node));
    }
  }

  void link_nodes(bool properties_were_read) {
    Linker linker(scope_.project, manifest, scope_.diagnostics);
    linker.reports_missing_sources = properties_were_read;
    for (Node& node : manifest.get_nodes()) {
      linker.link_node(node);
    }
    for (; !tests_.empty(); tests_.pop_front()) {
      Node& test = tests_.front();
      if (linker.link_node(test)) {
        add_enabled_node(test);
      } else {
        test.config.set_value("enabled", false);
        manifest.detached_tests.push_back(std::move(test));
      }
    }
    link_semantic_layer(manifest, scope_.diagnostics);
  }

  Manifest manifest;

 private:
  void add_enabled_node(Node& node) {
    scope_.diagnostics.capture_errors({}, [&] { manifest.add_node(std::move(node)); });
  }

  const ParseScope& scope_;
  std::deque<Node> tests_;
};

void add_code_nodes(const ParseScope& scope, const std::vector<CodeFile>& files,
                    ManifestBuilder& builder) {
  std::deque<UnpatchedNode> unpatched_nodes = read_unpatched_nodes(scope, files);
  std::vector<Node> tests = read_generic_tests(scope, patch_nodes(scope, unpatched_nodes));
  for (; !unpatched_nodes.empty(); unpatched_nodes.pop_front()) {
    Node& node = unpatched_nodes.front().node;
    if (!unpatched_nodes.front().failed && node.config.get_flag("enabled")) {
      scope.diagnostics.capture_errors(
          node.location, [&] { check_settings(scope.project, node, scope.diagnostics); });
    }
    builder.add_node(std::move(node));
  }
  builder.add_nodes(std::move(tests));
}

}  // namespace

Manifest build_manifest(Project& project) {
  ResourceFiles files;
  for (const Package& package : project.packages) {
    find_resource_files(project, package, files);
  }
  DiagnosticCollector diagnostics;
  const ConfigTree configs(project);
  const RelationNamer relation_namer(project);
  const Properties properties(project, files.properties, diagnostics);
  const bool properties_were_read = !diagnostics.has_errors();
  const DocBlockIndex docs(project, files.docs, diagnostics);
  const ParseScope scope{project, configs, relation_namer, docs, properties, diagnostics};
  patch_macros(scope, project.macros);

  ManifestBuilder builder(scope);
  Manifest& manifest = builder.manifest;
  manifest.docs = docs.get_blocks();
  manifest.groups = read_groups(scope);
  add_code_nodes(scope, files.code, builder);
  builder.add_nodes(read_sources(scope));
  builder.add_nodes(read_exposures(scope));
  builder.add_nodes(read_semantic_layer(scope));
  builder.add_nodes(read_unit_tests(scope, manifest, files.fixtures));
  builder.link_nodes(properties_were_read);

  infer_primary_keys(manifest);
  check_manifest(project, manifest, diagnostics);
  if (!diagnostics.has_errors()) {
    configs.warn_about_unused_paths(manifest, diagnostics);
  }
  diagnostics.report_diagnostics();
  return std::move(manifest);
}

Node parse_inline_sql(const Project& project, const Manifest& manifest, std::string sql) {
  const ProjectFile file{&project.get_root_package(), "sql/inline_query", "from remote system.sql"};
  Node node = create_node(project, ResourceType::SqlOperation, file, "inline_query");
  node.location = {"--inline"};
  node.checksum = compute_sha256_hex(sql);
  node.raw_code = sql;
  node.code.emplace(std::make_shared<const Source>(node.location.file, std::move(sql)));
  ConfigTree(project).configure_node(node, {.layers = render_for_manifest(project, node)});
  DiagnosticCollector diagnostics;
  Linker(project, manifest, diagnostics).link_node(node);
  diagnostics.report_diagnostics();
  return node;
}

}  // namespace drumlin
