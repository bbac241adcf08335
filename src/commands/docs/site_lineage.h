#pragma once

#include <map>
#include <string>
#include <vector>

#include "value/value.h"

namespace drumlin {

/// A column of the node whose unique id is `node_id`.
struct SiteColumnReference {
  std::string node_id;
  std::string column;
};

struct SiteColumn {
  std::string name;
  std::vector<SiteColumnReference> upstream;  ///< Its direct inputs. The page follows the chain.
};

struct SiteNodeLineage {
  std::vector<SiteColumn> columns;
  bool is_opaque = false;  ///< The query could not be analysed, so its columns' inputs are unknown.
};

/// The column lineage that the site shows, by unique id. A node or column that an `upstream` names
/// needs no entry of its own.
using SiteLineage = std::map<std::string, SiteNodeLineage>;

/// Returns the page's format: one `{id, opaque, columns}` per node. A column is a list of its name,
/// followed by a node index and a column index for each distinct upstream column.
List serialize_site_lineage(const SiteLineage& lineage);

}  // namespace drumlin
