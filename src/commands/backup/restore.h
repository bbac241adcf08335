#pragma once

#include "commands/backup/generations.h"
#include "compiler/node_run.h"

namespace drumlin {

/// Restores the node's table from `generation` in one transaction. The caller must have verified
/// the file. A snapshot's stored versions are never discarded; the rows of other tables are
/// discarded only if `should_replace`.
void restore_table(NodeRun& run, const Backup& backup, const ChosenGeneration& generation,
                   bool should_replace);

}  // namespace drumlin
