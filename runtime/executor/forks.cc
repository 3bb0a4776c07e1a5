#include "runtime/executor/forks.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

namespace graphrun {
namespace {

// Forks do not nest, so a long lane would hide those within it.
constexpr size_t kMaxLaneSteps = 32;
constexpr size_t kMaxForkSteps = 256;

bool MayBeInLane(const Step& step) {
  return step.changes_no_state && step.guards.empty() && step.ref_accesses.empty() &&
         step.control_flow == ControlFlow::kNone;
}

// Grows a fork backwards from `end`. A step goes into the lane of its readers, or starts one if it
// has none so far. The fork begins after the step that two lanes read.
std::vector<std::vector<size_t>> LanesBefore(const Plan& plan, size_t end) {
  constexpr int kNoLane = -1;
  constexpr int kSeveralLanes = -2;
  const auto joined = [](int a, int b) { return a == kNoLane || a == b ? b : kSeveralLanes; };
  std::vector<std::vector<size_t>> lanes;
  absl::flat_hash_map<int, int> readers;     // By slot.
  absl::flat_hash_map<size_t, int> waiters;  // By step.
  for (size_t next = end; next > 0 && end - next < kMaxForkSteps; --next) {
    const Step& step = plan.steps[next - 1];
    int lane = waiters.contains(next - 1) ? waiters[next - 1] : kNoLane;
    for (int i = 0; i < std::ssize(step.node->output_types); ++i) {
      const auto found = readers.find(step.first_output + i);
      if (found != readers.end()) lane = joined(lane, found->second);
    }
    if (lane == kSeveralLanes || !MayBeInLane(step)) break;
    if (lane == kNoLane) {
      lane = static_cast<int>(lanes.size());
      lanes.emplace_back();
    }
    if (lanes[lane].size() == kMaxLaneSteps) return {};
    lanes[lane].push_back(next - 1);
    for (const InputBinding& input : step.inputs) {
      int& known = readers.try_emplace(input.slot, kNoLane).first->second;
      known = joined(known, lane);
    }
    for (const size_t awaited : step.awaited) {
      int& known = waiters.try_emplace(awaited, kNoLane).first->second;
      known = joined(known, lane);
    }
  }
  absl::c_reverse(lanes);
  for (std::vector<size_t>& lane : lanes) absl::c_reverse(lane);
  return lanes;
}

// A lane may take a value over, or release it, while another has yet to read it. So the other gets
// a slot of its own.
void AddAliases(Plan* plan, Fork* fork) {
  absl::flat_hash_map<int, size_t> releasing_lanes;  // By slot.
  for (size_t lane = 0; lane < fork->lanes.size(); ++lane) {
    for (const size_t step : fork->lanes[lane]) {
      for (const int slot : plan->steps[step].releases) releasing_lanes[slot] = lane;
    }
  }
  for (size_t lane = 0; lane < fork->lanes.size(); ++lane) {
    absl::flat_hash_map<int, int> aliases;
    for (auto last = fork->lanes[lane].rbegin(); last != fork->lanes[lane].rend(); ++last) {
      Step& step = plan->steps[*last];
      for (InputBinding& input : step.inputs) {
        const auto releasing = releasing_lanes.find(input.slot);
        if (releasing == releasing_lanes.end() || releasing->second == lane) continue;
        const auto [alias, is_new] =
            aliases.try_emplace(input.slot, static_cast<int>(plan->slot_memory.size()));
        if (is_new) {
          plan->slot_memory.push_back(HOST_MEMORY);
          fork->aliases.push_back({input.slot, alias->second});
          step.releases.push_back(alias->second);
        }
        input.slot = alias->second;
      }
    }
  }
}

}  // namespace

void FindForks(Plan* plan) {
  std::vector<const Step*> makers(plan->slot_memory.size());
  for (const Step& step : plan->steps) {
    std::fill_n(makers.begin() + step.first_output, step.node->output_types.size(), &step);
  }
  const auto joins_steps = [&](const Step& step) {
    const Step* first = nullptr;
    return absl::c_any_of(step.inputs, [&](const InputBinding& input) {
      if (first == nullptr) first = makers[input.slot];
      return makers[input.slot] != nullptr && makers[input.slot] != first;
    });
  };

  // A fork may end where steps are joined, where the plan ends, or where another fork begins.
  size_t begin = plan->steps.size();
  for (size_t end = begin; end > 0; end = std::min(end - 1, begin)) {
    if (end != begin && !joins_steps(plan->steps[end])) continue;
    Fork fork{.begin = end, .end = end, .lanes = LanesBefore(*plan, end)};
    if (fork.lanes.size() < 2) continue;
    for (const std::vector<size_t>& lane : fork.lanes) fork.begin -= lane.size();
    begin = fork.begin;
    plan->forks.push_back(std::move(fork));
  }
  absl::c_reverse(plan->forks);
  for (Fork& fork : plan->forks) AddAliases(plan, &fork);
}

}  // namespace graphrun
