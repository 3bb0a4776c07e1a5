// Shape inference over a whole graph, through its loops and functions.
#ifndef GRAPHRUN_RUNTIME_GRAPH_GRAPH_INFERENCE_H_
#define GRAPHRUN_RUNTIME_GRAPH_GRAPH_INFERENCE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "runtime/graph/call_graph.h"
#include "runtime/graph/shape_refiner.h"

namespace graphrun {

class GraphInference {
 public:
  struct Options {
    ShapeRefiner::Variables variables = ShapeRefiner::Variables::kAsDeclared;
    bool uses_hints = false;
    bool follows_control_flow = false;  // Else loop variables and function results are unknown.
  };

  // For each node, some of its outputs with the shapes that they are taken to have.
  using GivenShapes =
      absl::flat_hash_map<const Node*, std::vector<std::pair<int, PartialTensorShape>>>;

  GraphInference(const Graph& graph, const Options& options) : graph_(graph), options_(options) {
    refiner_.emplace(graph.producer_version(), options.variables);
  }
  GraphInference(const GraphInference&) = delete;
  GraphInference& operator=(const GraphInference&) = delete;

  // `arguments` describe the graph's feeds. A loop's variables start with the shapes of their first
  // values, and each round forgets what an iteration changes, until none does.
  void Run(GivenShapes given, std::vector<TensorFacts> arguments);

  // For one node, after those of its inputs. False if their shapes make it fail.
  bool Infer(const Node& node);

  // After Run: infers each function that a node runs, and those within it, for that place of call.
  // `visit` gets what comes before the names of its nodes. It leaves out recursive calls, and all
  // that is past the budget.
  using FunctionVisitor = absl::FunctionRef<void(const std::string& scope, const CallGraph& body,
                                                 ShapeRefiner& shapes)>;
  void VisitFunctions(FunctionVisitor visit, const std::string& scope = "");

  ShapeRefiner& refiner() { return *refiner_; }
  const std::vector<std::pair<const Node*, Status>>& failures() const { return failures_; }
  const std::vector<std::string>& stale_hints() const { return stale_hints_; }

 private:
  // Nested calls and loops can ask for exponentially much work. Past these, less is known.
  struct Budget {
    int64_t nodes = 2'000'000;
    int depth = 64;
  };

  void AssumeLoopVariable(const Node& merge);
  bool RelaxLoopVariables();
  void InferFunctions(const Node& node);
  Status InferLowered(const Node& node);
  std::optional<std::vector<TensorFacts>> InferBody(const CallGraph& body,
                                                    const std::vector<TensorFacts>& arguments);
  void VisitBody(const CallGraph& body, const std::vector<TensorFacts>& arguments,
                 const std::string& scope, FunctionVisitor visit);
  std::vector<TensorFacts> FactsOfArguments(const Node& caller);
  std::vector<TensorFacts> FactsOfInputs(const Node& node);

  const Graph& graph_;
  const GraphInference* caller_ = nullptr;  // While functions are visited.
  Options options_;
  Budget own_budget_;
  Budget* budget_ = &own_budget_;  // A body shares that of its caller.
  GivenShapes given_;
  std::vector<TensorFacts> arguments_;
  absl::flat_hash_map<const Node*, TensorFacts> loop_variables_;  // By their Merge.

  // Of the latest round.
  bool assumes_loops_ = false;
  std::optional<ShapeRefiner> refiner_;
  std::vector<std::pair<const Node*, Status>> failures_;
  std::vector<std::string> stale_hints_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_GRAPH_INFERENCE_H_
