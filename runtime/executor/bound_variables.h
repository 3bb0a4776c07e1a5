// The values of variables that a call's plans take for constants, and how long those hold.
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_BOUND_VARIABLES_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_BOUND_VARIABLES_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "runtime/graph/graph.h"
#include "runtime/registry/variable.h"

namespace graphrun {

// A variable is bound when a plan first asks for it, and all later plans get the same value.
//
// One whose binding writes have ended twice is restless, as when training alternates with
// evaluation. It is left unbound until it has kept its value for a number of runs that grows with
// each further time. Thread-safe.
class BoundVariables {
 public:
  explicit BoundVariables(ResourceStore* resources);

  // For a node that declares a variable. Nothing if that has no value, or is restless.
  std::optional<Constant> ValueOf(const Node& declaration);

  // To be asked before each run. Once false, the plans must be made again, with Successor.
  bool StillServe();

  // It binds nothing yet, and knows for how long the restless variables have been quiet.
  std::unique_ptr<BoundVariables> Successor();

 private:
  struct Entry {
    uint64_t version = 0;
    std::optional<Constant> value;
    int64_t patience = 0;  // In runs; 0 unless it is restless.
    int64_t quiet_runs = 0;
  };
  using Entries = absl::flat_hash_map<std::shared_ptr<Variable>, Entry>;

  // These need `mutex_`.
  bool AreUnchanged() const;
  bool HasAnyCalmedDown();

  ResourceStore* resources_;
  std::shared_ptr<WriteCounter> writes_;
  std::atomic<uint64_t> checked_writes_;
  std::atomic<bool> has_restless_ = false;
  std::atomic<bool> is_over_ = false;
  std::atomic<int64_t> runs_ = 0;

  std::mutex mutex_;
  Entries entries_;
  Entries inherited_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_BOUND_VARIABLES_H_
