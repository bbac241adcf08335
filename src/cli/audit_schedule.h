#pragma once

#include "cli/job.h"
#include "execution/audit_plan.h"

namespace drumlin {

using ScheduleBuilder = Schedule (*)(const Graph&, std::span<const NodeIndex>);

struct AuditedSchedule {
  Schedule schedule;
  AuditPlan audits;
};

/// Schedules the job's selected nodes of `types`. The tests of an audited node are included even
/// if the command runs no other tests (such as `run`), and under `retry` even if they passed
/// before.
AuditedSchedule build_audited_schedule(const Job& job, std::vector<ResourceType> types,
                                       ScheduleBuilder build_schedule);

}  // namespace drumlin
