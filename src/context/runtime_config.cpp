#include "context/runtime_config.h"

#include "context/values/dataclass_value.h"

namespace drumlin {
namespace {

Dict deep_copy_dict(const Dict& entries) { return Value(entries).make_deep_copy().as_dict(); }

Dict build_package_fields(const Project& project, const Package& package) {
  Dict fields{{"project_name", package.name},
              {"version", Value::make_none()},
              {"project_root", package.root.string()},
              {"vars", make_dataclass_value("VarProvider", deep_copy_dict(package.vars),
                                            {{"vars", deep_copy_dict(package.vars)}})},
              {"quoting", get_quoting_settings(project)}};
  for (const char* key : {"version", "models", "seeds", "snapshots", "sources", "flags"}) {
    if (const Value& setting = package.settings.get_value(key); setting.has_value()) {
      fields.set_value(key, setting.make_deep_copy());
    }
  }
  for (const std::string kind : {"model", "macro", "seed", "test", "analysis", "snapshot"}) {
    fields.set_value(kind + "_paths", Value::from_strings(package.get_paths(kind + "-paths")));
  }
  return fields;
}

}  // namespace

Dict get_quoting_settings(const Project& project) {
  return {{"database", project.quoting.database},
          {"schema", project.quoting.schema},
          {"identifier", project.quoting.identifier}};
}

Value make_runtime_config(const Project& project) {
  Dict dependencies;
  for (const Package& package : project.packages) {
    dependencies.set_value(package.name,
                           make_dataclass_value("Project", build_package_fields(project, package)));
  }
  const auto to_relative_path = [&](const std::filesystem::path& directory) {
    return directory.lexically_proximate(project.invocation.project_dir).string();
  };
  Dict fields = build_package_fields(project, project.get_root_package());
  fields.update_entries({{"profile_name", project.target.profile},
                         {"target_name", project.target.name},
                         {"threads", project.target.threads},
                         {"target_path", to_relative_path(project.target_dir)},
                         {"packages_install_path", to_relative_path(project.packages_dir)},
                         {"credentials", deep_copy_dict(project.target.visible)},
                         {"cli_vars", deep_copy_dict(project.invocation.vars)},
                         {"args", deep_copy_dict(project.invocation.arguments)},
                         {"dependencies", std::move(dependencies)}});
  return make_dataclass_value("RuntimeConfig", std::move(fields));
}

}  // namespace drumlin
