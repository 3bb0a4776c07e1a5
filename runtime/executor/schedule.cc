#include "runtime/executor/schedule.h"

#include <functional>
#include <queue>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "runtime/graph/use_lists.h"
#include "runtime/registry/lock_trait.h"
#include "runtime/registry/queue_traits.h"

namespace graphrun {
namespace {

// Among ready nodes, the lowest goes first. A step cannot wait for a later one, so what leads to an
// enqueue comes before any dequeue. Other writers come last, so that a step that finds no more data
// has changed no variable. Only locks are later, so that a critical section ends before the next.
enum class Turn {
  kRead,
  kWriteForQueue,
  kLockForQueue,
  kTakeForQueue,
  kCloseQueue,
  kTakeFromQueue,
  kWrite,
  kLock,
  kLockOfHeldMutex
};

bool Locks(const Node& node) { return node.trait<trait::Locks>() != nullptr; }

// By node id. The nodes are in order, but for back edges.
std::vector<Turn> TurnsOf(const Graph& graph) {
  std::vector<Turn> turns(graph.num_nodes(), Turn::kRead);
  std::vector<bool> leads_to_enqueue(graph.num_nodes());
  for (auto next = graph.nodes().rbegin(); next != graph.nodes().rend(); ++next) {
    const Node& node = **next;
    const trait::UsesQueue* use = node.trait<trait::UsesQueue>();
    const auto is = [use](trait::UsesQueue kind) { return use != nullptr && *use == kind; };
    const bool is_for_queue = leads_to_enqueue[node.id()] || is(trait::UsesQueue::kFills);
    for (int i = 0; is_for_queue && i < node.num_sources(); ++i) {
      leads_to_enqueue[node.source(i)->id()] = true;
    }
    if (is(trait::UsesQueue::kTakes)) {
      turns[node.id()] = is_for_queue ? Turn::kTakeForQueue : Turn::kTakeFromQueue;
    } else if (is(trait::UsesQueue::kCloses)) {
      turns[node.id()] = Turn::kCloseQueue;
    } else if (Locks(node)) {
      turns[node.id()] = is_for_queue ? Turn::kLockForQueue : Turn::kLock;
    } else if (MayWriteVariable(node)) {
      turns[node.id()] = is_for_queue ? Turn::kWriteForQueue : Turn::kWrite;
    }
  }
  return turns;
}

}  // namespace

bool MayWriteVariable(const Node& node) {
  if (node.trait<trait::ReadsVariable>() != nullptr) return false;
  const DataTypeVector& types = node.info()->input_types;
  const bool has_ref = absl::c_any_of(types, IsRefType);
  const bool has_handle = absl::c_linear_search(types, DT_RESOURCE);
  if (node.runs_functions()) return has_ref || has_handle;
  // The ops that update a resource variable have no outputs.
  return (has_ref && !node.forwards_refs()) || (has_handle && node.num_outputs() == 0);
}

std::vector<const Node*> Schedule(const Graph& graph) {
  const UseLists uses(graph);
  std::vector<int> waiting_for(graph.num_nodes());
  const std::vector<Turn> turns = TurnsOf(graph);
  using Rank = std::tuple<Turn, int, int>;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ready;
  int locks = 0;
  // A lock that became ready after more locks lies within their sections, and so goes first.
  const auto make_ready = [&](const Node& node) {
    ready.emplace(turns[node.id()], Locks(node) ? -locks : 0, node.id());
  };
  for (const Node* node : graph.nodes()) {
    waiting_for[node->id()] = node->num_sources();
    if (waiting_for[node->id()] == 0) make_ready(*node);
  }

  absl::flat_hash_map<Output, const Node*> last_locks;  // By mutex.
  const auto is_held = [&](const Node* lock) {
    return lock != nullptr && absl::c_any_of(uses.Of(*lock), [&](Use use) {
             return !use.is_control() && waiting_for[use.node->id()] > 0;
           });
  };
  std::vector<const Node*> order;
  while (!ready.empty()) {
    const auto [turn, depth, id] = ready.top();
    ready.pop();
    const Node* const node = graph.nodes()[id];
    if (Locks(*node) && turn != Turn::kLockOfHeldMutex && is_held(last_locks[node->input(0)])) {
      ready.emplace(Turn::kLockOfHeldMutex, depth, id);
      continue;
    }
    if (Locks(*node)) {
      last_locks[node->input(0)] = node;
      ++locks;
    }
    order.push_back(node);
    for (const Use use : uses.Of(*node)) {
      if (--waiting_for[use.node->id()] == 0) make_ready(*use.node);
    }
  }
  return order;
}

}  // namespace graphrun
