#include "runtime/inspect/layers/expansion.h"

#include <deque>

#include "absl/algorithm/container.h"
#include "runtime/graph/callee.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/graph_inference.h"
#include "runtime/graph/late_lowering.h"
#include "runtime/inspect/graph_summary.h"
#include "runtime/inspect/layers/flops.h"
#include "runtime/inspect/layers/iteration_count.h"

namespace graphrun {
namespace {

// Each level infers the shapes of all below it again, and a loop does so several times.
constexpr int64_t kMaxExpandedNodes = 300'000;
constexpr int kMaxExpandedDepth = 24;
constexpr int kDepthOfLoop = 4;

using FlowTensors = std::vector<FlowTensor>;
using SharedBody = std::shared_ptr<const CallGraph>;

// How often a node runs, as far as that is known.
struct Runs {
  Runs InLoop(std::optional<int64_t> iterations) const {
    return {count * static_cast<double>(iterations.value_or(1)), is_open || !iterations};
  }

  double count = 1;
  bool is_open = false;  // One of the loops counts once.
};

// What a v1 loop, or a whole body, holds.
struct LoopFrame {
  Runs runs;
  int depth = 0;
  const LoopFrame* outer = nullptr;
};

// Where a body is expanded.
struct Site {
  std::string prefix;  // Empty, or with a slash at its end.
  FlowTensors arguments;
  std::vector<TensorFacts> facts;
  Runs runs;
  int depth = 0;
};

// One body, while it is being expanded.
struct Scene {
  FlowTensor TensorOf(Output tensor) const {
    const FlowTensors& outputs = tensors[tensor.node->id()];
    return outputs[std::min<size_t>(tensor.index, outputs.size() - 1)];
  }

  // After those of its inputs.
  void FindFrameOf(const Node& node) {
    const LoopFrame*& frame = frame_of[node.id()];
    frame = &frames.front();
    for (int i = 0; i < node.num_sources(); ++i) {
      const LoopFrame* other = frame_of[node.source(i)->id()];
      if (other != nullptr && other->depth > frame->depth) frame = other;
    }
    if (node.control_flow() == ControlFlow::kExit && frame->outer != nullptr) frame = frame->outer;
    if (node.control_flow() != ControlFlow::kEnter) return;
    const auto found = iterations.find(node.attrs().at("frame_name").s());
    const auto count = found != iterations.end() ? std::optional(found->second) : std::nullopt;
    frame = &frames.emplace_back(LoopFrame{frame->runs.InLoop(count), frame->depth + 1, frame});
  }

  void Learn(Output tensor, const PartialTensorShape& shape) {
    if (!(shapes.ShapeOf(tensor) == shape)) knows_more |= shapes.Refine(tensor, shape);
  }

  const Runs& RunsOf(const Node& node) const { return frame_of[node.id()]->runs; }

  const Site& site;
  const Graph& graph;
  GraphInference& inference;
  ShapeRefiner& shapes = inference.refiner();
  bool knows_more = false;  // Than inference did, so it has to see the remaining nodes again.
  absl::flat_hash_map<std::string, int64_t> iterations = IterationCountsOfFrames(graph, shapes);
  std::deque<LoopFrame> frames = {{site.runs}};

  // By node id. A node that has been met has at least one tensor.
  std::vector<FlowTensors> tensors = std::vector<FlowTensors>(graph.num_nodes());
  std::vector<const LoopFrame*> frame_of = std::vector<const LoopFrame*>(graph.num_nodes());
};

bool FunctionsFit(const Node& caller) {
  const NodeInfo& info = *caller.info();
  const FunctionUse use = FunctionUseOf(info);
  const DataTypeSlice arguments = DataTypeSlice(info.input_types).subspan(FirstArgument(use));
  return absl::c_all_of(FunctionsOf(info), [&](const NameAttrList* function) {
    const SharedBody body = BodyOf(*function, caller.functions()).value_or(nullptr);
    if (body == nullptr) return false;
    const bool is_condition =
        use == FunctionUse::kWhile && function == &info.attrs.at("cond").func();
    return CheckSignature(function->name, *body, arguments,
                          is_condition ? body->result_types() : info.output_types)
        .ok();
  });
}

class Expander {
 public:
  explicit Expander(bool uses_hints) : uses_hints_(uses_hints) {}

  Expansion Run(const CallGraph& call) && {
    expansion_.results = ExpandBody(call, {});
    return std::move(expansion_);
  }

 private:
  FlowTensors ExpandBody(const CallGraph& body, const Site& site) {
    GraphInference inference(body.graph, {.uses_hints = uses_hints_, .follows_control_flow = true});
    inference.Run({}, site.facts);
    node_count_ += body.graph.num_nodes();
    Scene scene{site, body.graph, inference};
    for (const Node* node : body.graph.nodes()) {
      if (node != body.results) scene.tensors[node->id()] = ExpandNode(*node, scene);
    }
    for (const Node* merge : body.graph.nodes()) {
      for (const Output input : merge->inputs()) {
        if (!IsBackEdge(*input.node, *merge)) continue;
        OpOf(scene.TensorOf(merge->output(0))).inputs.push_back(scene.TensorOf(input));
      }
    }
    FlowTensors results = InputsOf(*body.results, scene);
    for (const Node* target : body.results->control_inputs()) {
      if (site.depth == 0) results.push_back(scene.tensors[target->id()].front());
    }
    return results;
  }

  FlowOp& OpOf(FlowTensor tensor) { return expansion_.flow.ops[tensor.op]; }

  const FlowType& TypeOf(FlowTensor tensor) { return OpOf(tensor).outputs[tensor.index]; }

  static FlowTensors InputsOf(const Node& node, const Scene& scene) {
    FlowTensors inputs;
    for (const Output input : node.inputs()) {
      if (!IsBackEdge(*input.node, node)) inputs.push_back(scene.TensorOf(input));
    }
    return inputs;
  }

  FlowTensors ExpandNode(const Node& node, Scene& scene) {
    scene.FindFrameOf(node);
    if (scene.knows_more) scene.inference.Infer(node);
    NarrowList(node, scene);
    const int feed = FeedIndex(node);
    if (feed >= 0 && feed < std::ssize(scene.site.arguments)) return {scene.site.arguments[feed]};
    FlowTensors inputs = InputsOf(node, scene);
    const bool forwards = node.trait<trait::ForwardsInputs>() != nullptr;
    if (forwards && !inputs.empty()) return inputs;
    if (FunctionUseOf(*node.info()) == FunctionUse::kNone && !IsLoweredLate(*node.info())) {
      return AddOp(node, scene, std::move(inputs), FlopsOf(node, scene.shapes));
    }
    std::optional<FlowTensors> outputs = ExpandFunctions(node, scene, inputs);
    if (!outputs || outputs->empty())
      return AddOp(node, scene, std::move(inputs), outputs ? 0 : kUnknownFlops);
    for (int i = 0; i < node.num_outputs(); ++i)
      scene.Learn(node.output(i), TypeOf((*outputs)[i]).shape);
    return *std::move(outputs);
  }

  // A recurrent layer declares the elements of its lists with an open batch, and inference must
  // allow for any. Here they are taken to be what is put in, one for each iteration.
  void NarrowList(const Node& node, Scene& scene) {
    if (node.op() == "TensorListFromTensor") {
      const PartialTensorShape whole = scene.shapes.ShapeOf(node.input(0));
      if (whole.dims() < 1) return;
      const PartialTensorShape element(whole.dim_sizes().subspan(1));
      scene.shapes.Override(node.output(0), {TensorShape(), {{element, node.input(0).dtype()}}});
      scene.knows_more = true;
    } else if (node.op() == "TensorListStack") {
      const FlowTensor list = scene.TensorOf(node.input(0));
      const auto found = filled_lists_.find({list.op, list.index});
      if (found == filled_lists_.end()) return;
      Dims sizes = found->second;
      scene.Learn(node.output(0), PartialTensorShape(sizes));
      sizes.front() = kUnknownDim;  // For a list that keeps only the last.
      scene.Learn(node.output(0), PartialTensorShape(sizes));
    }
  }

  // `list` leaves a loop whose body gives `next` for it.
  void NoteFilledList(FlowTensor list, FlowTensor next, std::optional<int64_t> iterations) {
    if (OpOf(next).op != "TensorListSetItem") return;
    const PartialTensorShape& element = TypeOf(OpOf(next).inputs[2]).shape;
    if (element.unknown_rank()) return;
    Dims& sizes = filled_lists_[{list.op, list.index}];
    sizes = {iterations.value_or(kUnknownDim)};
    sizes.insert(sizes.end(), element.dim_sizes().begin(), element.dim_sizes().end());
  }

  FlowTensors AddOp(const Node& node, const Scene& scene, FlowTensors inputs, double flops) {
    FlowOp op{.role = FeedIndex(node) >= 0 ? FlowOp::Role::kInput : FlowOp::Role::kStep,
              .name = scene.site.prefix + node.name(),
              .op = node.op(),
              .attrs = node.attrs(),
              .inputs = std::move(inputs),
              .flops = flops * scene.RunsOf(node).count};
    for (int i = 0; i < node.num_outputs(); ++i) {
      op.outputs.push_back(
          {BaseType(node.output(i).dtype()), scene.shapes.ShapeOf(node.output(i))});
    }
    if (const int64_t parameters = ParameterCount(node); parameters > 0) {
      const Constant* constant = node.constant();
      const AttrValue* dtype = FindAttr(node, "dtype", AttrKind::kType);
      op.weights.push_back({op.name,
                            {dtype != nullptr ? dtype->type() : DT_INVALID,
                             constant != nullptr ? PartialTensorShape(constant->shape())
                                                 : node.attrs().at("shape").shape()},
                            parameters});
    }
    if (flops != 0 && scene.RunsOf(node).is_open) expansion_.flow.has_open_loop = true;
    const bool is_source = op.role == FlowOp::Role::kInput || IsLoopVariable(node);
    const bool reads_data = node.trait<trait::ReadsShapesOnly>() == nullptr &&
                            absl::c_any_of(op.inputs, [this](FlowTensor input) -> bool {
                              return expansion_.carries_data[input.op];
                            });
    return Add(std::move(op), is_source || reads_data);
  }

  FlowTensors Add(FlowOp op, bool carries_data) {
    if (op.outputs.empty()) op.outputs.emplace_back();
    FlowTensors outputs;
    for (int i = 0; i < std::ssize(op.outputs); ++i) {
      outputs.push_back({static_cast<int>(expansion_.flow.ops.size()), i});
    }
    expansion_.flow.ops.push_back(std::move(op));
    expansion_.carries_data.push_back(carries_data);
    return outputs;
  }

  // The nodes that they expand to, or anything above the limit, which recursion reaches.
  int64_t SizeOfFunctions(const Node& caller, int depth) {
    int64_t total = 0;
    for (const NameAttrList* function : FunctionsOf(*caller.info())) {
      const SharedBody body = BodyOf(*function, caller.functions()).value_or(nullptr);
      if (body == nullptr) continue;
      if (sizes_.try_emplace(body, kMaxExpandedNodes + 1).second && depth <= kMaxExpandedDepth) {
        int64_t size = body->graph.num_nodes();
        for (const Node* node : body->graph.nodes()) {
          if (node->runs_functions() && size <= kMaxExpandedNodes)
            size += SizeOfFunctions(*node, depth + 1);
        }
        sizes_[body] = size;
      }
      total += sizes_[body];
    }
    return total;
  }

  // Nothing for a node that stays closed.
  std::optional<FlowTensors> ExpandFunctions(const Node& node, const Scene& scene,
                                             const FlowTensors& inputs) {
    const FunctionUse use = FunctionUseOf(*node.info());
    Site site = scene.site;
    site.depth += use == FunctionUse::kWhile ? kDepthOfLoop : 1;
    site.runs = scene.RunsOf(node);
    site.arguments.assign(inputs.begin() + FirstArgument(use), inputs.end());
    site.facts.clear();
    for (int i = FirstArgument(use); i < node.num_inputs(); ++i) {
      site.facts.push_back(scene.shapes.FactsOf(node.input(i)));
    }
    if (site.depth > kMaxExpandedDepth) return {};

    if (IsLoweredLate(*node.info())) {
      const StatusOr<NameAttrList> function =
          LowerLate(*node.info(), KnownInputsOf(node, scene.shapes));
      if (!function.ok()) return {};
      site.prefix = StrCat(scene.site.prefix, node.name(), "/");
      return ExpandBody(*function->body, site);
    }
    if (!FunctionsFit(node) || node_count_ + SizeOfFunctions(node, site.depth) > kMaxExpandedNodes)
      return {};
    if (use == FunctionUse::kWhile) return ExpandLoop(node, scene, std::move(site));
    FlowTensors results(inputs.begin(), inputs.begin() + FirstArgument(use));
    for (int i = 0; i < std::ssize(FunctionsOf(*node.info())); ++i) {
      absl::c_copy(ExpandFunction(node, i, scene, site), std::back_inserter(results));
    }
    return use == FunctionUse::kCall ? results : AddOp(node, scene, std::move(results), 0);
  }

  FlowTensors ExpandFunction(const Node& caller, int index, const Scene& scene, Site site) {
    const NameAttrList& function = *FunctionsOf(*caller.info())[index];
    const std::string scope = scene.site.prefix + ScopeOfFunction(*caller.info(), index);
    if (!IsLowering(function)) expansion_.flow.functions.push_back({scope, function.name});
    site.prefix = scope + "/";
    return ExpandBody(*BodyOf(function, caller.functions()).value(), site);
  }

  // The variables that the body changes enter it through one op, and leave through another.
  FlowTensors ExpandLoop(const Node& loop, const Scene& scene, Site site) {
    const SharedBody condition = BodyOf(loop.attrs().at("cond").func(), loop.functions()).value();
    const SharedBody body = BodyOf(loop.attrs().at("body").func(), loop.functions()).value();
    const std::optional<int64_t> iterations = IterationCount(*condition, *body, site.facts);
    site.runs = site.runs.InLoop(iterations);

    FlowOp start{.name = StrCat(scene.site.prefix, loop.name(), "/variables"), .op = "Enter"};
    std::vector<int> changing;
    for (int i = 0; i < loop.num_inputs(); ++i) {
      if (PassesOnArgument(*body, i)) continue;
      changing.push_back(i);
      site.facts[i] = scene.shapes.FactsOf(loop.output(i));
      start.inputs.push_back(site.arguments[i]);
      start.outputs.push_back({BaseType(loop.output(i).dtype()), site.facts[i].shape});
    }
    const FlowTensors variables = Add(std::move(start), /*carries_data=*/true);
    for (size_t i = 0; i < changing.size(); ++i) site.arguments[changing[i]] = variables[i];

    FlowTensors read = ExpandFunction(loop, 0, scene, site);
    const FlowTensors next = ExpandFunction(loop, 1, scene, site);
    for (const int i : changing) read.push_back(next[i]);
    const FlowTensors last = AddOp(loop, scene, std::move(read), 0);
    if (iterations) OpOf(last.front()).attrs.Set("iterations", *iterations);
    for (const int i : changing) {
      site.arguments[i] = last[i];
      NoteFilledList(last[i], next[i], iterations);
    }
    return site.arguments;
  }

  bool uses_hints_;
  Expansion expansion_;
  int64_t node_count_ = 0;
  absl::flat_hash_map<SharedBody, int64_t> sizes_;
  absl::flat_hash_map<std::pair<int, int>, Dims> filled_lists_;  // Their shapes as one tensor.
};

}  // namespace

Expansion Expand(const CallGraph& call, bool uses_hints) { return Expander(uses_hints).Run(call); }

}  // namespace graphrun
