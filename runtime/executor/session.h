// Runs a graph.
//
//   Session session(graph);
//   TF_ASSIGN_OR_RETURN(std::vector<Tensor> results, session.Run({{"x", input}}, {"y"}));
#ifndef GRAPHRUN_RUNTIME_EXECUTOR_SESSION_H_
#define GRAPHRUN_RUNTIME_EXECUTOR_SESSION_H_

#include <chrono>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/cancellation.h"
#include "runtime/core/file_access.h"
#include "runtime/core/precision.h"
#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"
#include "runtime/graph/graph.h"
#include "runtime/registry/saved_state.h"

namespace graphrun {

class StepObserver;

enum class DeviceKind { kCpu, kGpu };

struct SessionOptions {
  // The threads that one run may use, its caller included. 0 means one for each core that the
  // process's affinity, its CPU quota and OMP_NUM_THREADS allow. With 1, no thread is ever created.
  int threads = 0;

  // False runs the graph as written: no folding and no fusion.
  bool optimize = true;

  // The files that the graph's ops may read and write.
  FileAccess files;

  // With kGpu, each node that can runs on the GPU. If there is none, every call fails and says why.
  DeviceKind device = DeviceKind::kCpu;

  // With kGpu, its number in CUDA. -1 is the current device of the thread that makes the session.
  int gpu_number = -1;

  // With kGpu, false makes it an error that a node cannot have the GPU that it asks for.
  bool soft_placement = true;

  // Lets the GPU's matrix products and convolutions round their float operands to 11 bits.
  bool allow_tf32 = false;

  // Without it, the graph's Print nodes write to the streams that they name. Concurrent runs may
  // call it at once.
  PrintHandler print;

  // How long an op on an empty or full queue waits for a thread that has not used the queue yet.
  std::chrono::duration<double> queue_wait = std::chrono::seconds(10);

  // Of the CPU's products and convolutions with constant weights, attention and embeddings.
  Precision precision = Precision::kFloat32;

  // The release of TensorFlow whose answers to give where they have changed, such as "1.14", or
  // "producer" for the one that wrote the graph. Empty gives today's. If it cannot be told which
  // release is meant, every call fails and says why.
  std::string as_of;

  // A run fails with INVALID_ARGUMENT where it first makes a NaN or an infinity, or reads a weight
  // that holds one. The graph then runs as written, and slowly.
  bool check_numerics = false;
};

// Sets `device` and `gpu_number` from "cpu", "gpu" or such as "gpu:1".
Status ChooseDevice(std::string_view name, SessionOptions* options);

struct RunOptions {
  // Stops the run, even inside an endless loop. May be null.
  const Cancellation* cancellation = nullptr;

  // For graphrun's own tools. May be null.
  StepObserver* observer = nullptr;
};

// Tensors are named "node:1", or "node" for output 0. One in a function has the path of its calls
// before that, as in "call/inner/MatMul:0".
struct CallSignature {
  std::vector<std::string> feeds;
  std::vector<std::string> fetches;
  std::vector<std::string> targets;  // Nodes that run for their effects.

  bool operator==(const CallSignature& other) const {
    return feeds == other.feeds && fetches == other.fetches && targets == other.targets;
  }
};

// One signature of a session, ready to be run many times, from any number of threads. It keeps the
// session's graph and state alive.
class Callable {
 public:
  virtual ~Callable() = default;

  // `feeds` and `results` follow the order of the signature. A feed must have its tensor's dtype
  // and fit a placeholder's shape, and is never written to. The results belong to the caller.
  virtual Status Run(absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
                     const RunOptions& options = {}) = 0;

  // Writes the results to the elements of `outputs`, which must have their dtypes and shapes, and
  // overlap neither each other nor a feed. A kernel that computes a result writes it straight
  // there; one that is only passed on or reshaped is copied. After an error they hold anything.
  virtual Status RunInto(absl::Span<const Tensor> feeds, absl::Span<const Tensor> outputs,
                         const RunOptions& options = {});
};

struct SessionState;

// Owns the variables and the packed weights of one graph. Thread-safe.
class Session {
 public:
  // Nobody may change the graph while the session or one of its callables lives.
  explicit Session(std::shared_ptr<const Graph> graph, const SessionOptions& options = {});

  // A session of another graph that shares this one's options, variables, tables and weights. Nodes
  // find their state by name, so `graph` is usually this session's graph with further nodes.
  Session WithGraph(std::shared_ptr<const Graph> graph) const;

  // Sessions that share this one's graph, variables, tables and other options.
  Session WithPrecision(Precision precision) const;
  Session WithFiles(FileAccess files) const;

  // Likewise, but a feed need not have the shape that its placeholder declares, as in TensorFlow's
  // C++. Its plans know less, so keep it for the feeds that need it.
  Session WithAnyFeedShapes() const;

  // Finds what the call needs. Reports unknown names, every missing op and every placeholder that
  // lacks a feed.
  StatusOr<std::shared_ptr<Callable>> Prepare(const CallSignature& signature);

  // Prepares and runs. The most recent signatures stay prepared.
  StatusOr<std::vector<Tensor>> Run(const std::vector<std::pair<std::string, Tensor>>& feeds,
                                    const std::vector<std::string>& fetches,
                                    const std::vector<std::string>& targets = {},
                                    const RunOptions& options = {});

  // The variable that a Variable, VariableV2 or VarHandleOp node of the graph stands for. Reading
  // gives a value that later assignments leave alone, or FAILED_PRECONDITION if there is none yet.
  // A value to assign must have the node's dtype and fit its shape.
  StatusOr<Tensor> ReadVariable(const Node& node);
  Status AssignVariable(const Node& node, const Tensor& value);

  // All variables, tables and seeded random streams, for a session that has run nothing to go on
  // from.
  StatusOr<SavedState> SaveState();
  Status LoadState(SavedState state);

  int threads() const;

  // The memory that loaded, folded and packed weights take at present.
  size_t WeightBytes() const;

 private:
  class RecentCalls;

  explicit Session(std::shared_ptr<SessionState> state);

  std::shared_ptr<SessionState> state_;
  std::shared_ptr<RecentCalls> recent_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_EXECUTOR_SESSION_H_
