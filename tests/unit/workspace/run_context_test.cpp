#include "context/run_context.h"

#include <gtest/gtest.h>

#include "adapter/session.h"
#include "adapter/substitute_warehouse.h"
#include "common/files.h"
#include "common/hash.h"
#include "context/fixed_time_render.h"
#include "workspace/workspace.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

/// A parsed project whose warehouse cannot be reached.
class RenderedProject : public testing::Test {
 protected:
  RenderedProject() {
    write_file(root / "dbt_project.yml", "name: shop\nprofile: shop\n");
    write_file(root / "profiles.yml",
               "shop: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}\n");
    write_file(root / "macros/late.sql", "{% macro late() %}{% endmacro %}");
    write_file(root / "models/clock.sql",
               "{{ run_started_at.year }} {{ modules.datetime.datetime.now().year }} {{ "
               "invocation_id }} {{ is_incremental() }}");
    write_file(root / "models/query.sql", "{% if execute %}{{ run_query('select 1') }}{% endif %}");
    write_file(root / "models/caller.sql",
               "{% if execute %}{{ context['la' ~ 'te']() }}{% endif %}");
    write_file(
        root / "models/reader.sql",
        "{% if execute %}{{ graph.nodes['model.shop.caller'].depends_on.macros }}{% endif %}");
    workspace.emplace(Invocation{.project_dir = root, .profiles_dir = root});
  }
  ~RenderedProject() override { fs::remove_all(root); }

  RunScope make_scope() const {
    return {.project = workspace->project, .manifest = workspace->manifest};
  }

  std::optional<std::string> render_model(const RunScope& scope, const std::string& name) const {
    SubstituteWarehouse warehouse(
        workspace->project.target.adapter->dialect,
        []() -> std::unique_ptr<Connection> { throw Error("unreachable"); });
    Session session(warehouse);
    NodeContext context(scope, *workspace->manifest.find_node("model.shop." + name), session);
    return render_at_fixed_time(
        context, {.current_time = std::chrono::sys_days(std::chrono::year(1999) / 6 / 15),
                  .invocation_id = "fixed",
                  .is_incremental = true});
  }

  fs::path root = fs::temp_directory_path() / generate_uuid();
  std::optional<Workspace> workspace;
};

TEST_F(RenderedProject, FixedTimeRenderReplacesTheInputsThatVary) {
  EXPECT_EQ(render_model(make_scope(), "clock"), "1999 1999 fixed True");
}

TEST_F(RenderedProject, FixedTimeRenderReturnsNothingOnError) {
  EXPECT_EQ(render_model(make_scope(), "query"), std::nullopt);
}

TEST_F(RenderedProject, RuntimeMacroCallsBelongToOneRunContext) {
  const RunScope scope = make_scope();
  ASSERT_EQ(render_model(scope, "caller"), "");
  EXPECT_EQ(render_model(make_scope(), "reader"), "[]");
  EXPECT_EQ(render_model(scope, "reader"), "['macro.shop.late']");
}

}  // namespace
}  // namespace drumlin
