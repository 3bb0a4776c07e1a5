// Calls every op, with its operands unchecked, known to the optimiser, and differentiated.
#include <chrono>
#include <functional>

#include "runtime/executor/session.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/import.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/node_copier.h"
#include "tests/fuzz/mutate_program.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_graph.h"

namespace graphrun::fuzz {
namespace {

// The last node of a program need not depend on the others.
CallSignature CallOfEverything(const Graph& graph) {
  CallSignature call;
  for (const Node* node : graph.nodes()) {
    if (node->constant() != nullptr) continue;
    call.targets.push_back(node->name());
  }
  const Node& last = *graph.nodes().back();
  for (int i = 0; i < last.num_outputs(); ++i) call.fetches.push_back(last.output(i).name());
  return call;
}

// Only within a branch does a kernel get operands that its shape function would refuse.
std::shared_ptr<const Graph> InABranch(const Graph& graph) {
  const auto copy = std::make_shared<Graph>(graph.EmptyLike());
  const auto add = [&copy](const char* op, const std::vector<Output>& inputs, AttrMap attrs) {
    DataTypeVector types;
    for (const Output input : inputs) types.push_back(input.dtype());
    const std::string name = StrCat("<", copy->num_nodes(), ">");  // No file can have it.
    return copy->AddNode(MakeNodeInfoForInputs(name, op, std::move(attrs), types).value(), inputs);
  };
  const Node* yes = add("Const", {}, {{"dtype", DT_BOOL}, {"value", Tensor::Scalar(true)}});
  NodeCopier copier(copy.get());
  for (const Node* node : graph.nodes()) {
    if (node->constant() == nullptr) continue;
    const Node* value = add("Const", {}, node->attrs());
    copier.Substitute(node->output(0),
                      add("Switch", {value->output(0), yes->output(0)}, {})->output(1));
  }
  copier.Copy(graph.nodes());
  return copy;
}

test::Feeds FeedsForSomeConstants(const Graph& graph, Dice& dice) {
  test::Feeds feeds;
  for (const Node* node : graph.nodes()) {
    if (node->constant() == nullptr || dice.OneIn(2)) continue;
    const StatusOr<Tensor> value = node->constant()->Load();
    if (Succeeds(value)) feeds.emplace_back(node->name(), *value);
  }
  return feeds;
}

StatusOr<std::vector<Tensor>> RunBriefly(const std::shared_ptr<const Graph>& graph,
                                         const test::Feeds& feeds, const CallSignature& call,
                                         bool optimize) {
  Session session(graph, {.threads = 1, .optimize = optimize, .print = [](const std::string&) {}});
  const Cancellation deadline(std::chrono::milliseconds(200));
  auto results = session.Run(feeds, call.fetches, call.targets, {.cancellation = &deadline});
  Checked(results.status()).IgnoreError();
  return results;
}

// A dataset does nothing until it is read. Any other variant is refused.
void ReadAsDataset(const Tensor& variant) {
  const AttrMap attrs = {{"output_types", DataTypeVector{DT_FLOAT}},
                         {"output_shapes", std::vector<PartialTensorShape>(1)}};
  test::TestGraph g;
  const std::string dataset = g.Placeholder("dataset", PartialTensorShape(), DT_VARIANT);
  const std::string rest =
      g.Op("SkipDataset", {dataset, g.Const(Tensor::Scalar<int64>(20))}, attrs);
  const CallSignature call = {.fetches = {g.Op("DatasetToSingleElement", {rest}, attrs)}};
  RunBriefly(g.get(), {{dataset, variant}}, call, /*optimize=*/false).IgnoreError();
}

void InferWithSomeSizesHidden(const Graph& graph, Dice& dice) {
  std::vector<std::pair<Output, PartialTensorShape>> given;
  for (const Node* node : graph.nodes()) {
    if (node->constant() == nullptr || dice.OneIn(2)) continue;
    const DimsView known = node->constant()->shape().dim_sizes();
    Dims sizes(known.begin(), known.end());
    for (int64_t& size : sizes) size = dice.OneIn(3) ? kUnknownDim : size;
    given.emplace_back(node->output(0),
                       dice.OneIn(4) ? PartialTensorShape() : PartialTensorShape(sizes));
  }
  const StatusOr<GraphShapes> shapes = InferShapes(graph, given);
  if (!Succeeds(shapes)) return;
  for (const Status& conflict : shapes->conflicts) Checked(conflict).IgnoreError();
}

// Rewrites rely on the shapes that are inferred for a call.
void CompareShapes(const Graph& graph, const test::Feeds& feeds,
                   const std::vector<Tensor>& results) {
  Endpoints endpoints;
  std::vector<PartialTensorShape> feed_shapes;
  for (const auto& [name, value] : feeds) {
    endpoints.feeds.push_back(graph.NodeNamed(name)->output(0));
    feed_shapes.emplace_back(value.shape());
  }
  const Node& last = *graph.nodes().back();
  for (int i = 0; i < last.num_outputs(); ++i) endpoints.fetches.push_back(last.output(i));
  const CallGraph call = ExtractCall(graph, endpoints, feed_shapes);
  const GraphShapes shapes = InferCertainShapes(call.graph);
  for (int i = 0; i < last.num_outputs(); ++i) {
    const DataType dtype = BaseType(last.output(i).dtype());
    const PartialTensorShape shape = shapes.Of(call.results->input(i));
    const bool dtype_fits = dtype == DT_INVALID || results[i].dtype() == dtype;
    if (dtype_fits && shape.IsCompatibleWith(results[i].shape())) continue;
    throw Finding(
        StrCat(last, ": output ", i, " was inferred as ", dtype, shape, ", but is ", results[i]));
  }
}

void Differentiate(const Graph& graph, Dice& dice) {
  const Node& last = *graph.nodes().back();
  if (last.num_outputs() == 0) return;
  GradientRequest request{.ys = {last.name()}, .unconnected = GradientRequest::Unconnected::kZeros};
  for (const Node* node : graph.nodes()) {
    if (node->constant() == nullptr) continue;
    const DataType dtype = node->constant()->dtype();
    if (DataTypeIsFloating(dtype) || DataTypeIsComplex(dtype)) request.xs.push_back(node->name());
  }
  StatusOr<GradientGraph> result = AddGradients(graph, request);
  if (!Succeeds(result)) return;
  CallSignature call;
  for (const auto& gradient : result->gradients) call.fetches.push_back(gradient.values);
  const auto extended = std::make_shared<const Graph>(std::move(result->graph));
  RunBriefly(extended, {}, call, /*optimize=*/dice.OneIn(2)).IgnoreError();
}

Status RunOps(std::string_view input) {
  const StatusOr<GraphFile> file = GraphFile::Parse(std::string(input));
  TF_RETURN_IF_ERROR(Checked(file.status()));
  StatusOr<Graph> imported = ImportGraph(*file);
  TF_RETURN_IF_ERROR(Checked(imported.status()));
  if (imported->num_nodes() == 0) return OkStatus();
  const auto graph = std::make_shared<const Graph>(*std::move(imported));
  const CallSignature call = CallOfEverything(*graph);
  Dice dice(std::hash<std::string_view>()(input));

  InferWithSomeSizesHidden(*graph, dice);
  const auto results = RunBriefly(InABranch(*graph), {}, call, /*optimize=*/false);
  if (!results.ok() && !dice.OneIn(4)) return results.status();
  const test::Feeds some = FeedsForSomeConstants(*graph, dice);
  RunBriefly(graph, some, call, /*optimize=*/true).IgnoreError();
  if (results.ok()) CompareShapes(*graph, some, *results);
  if (results.ok() && !results->empty() && results->front().dtype() == DT_VARIANT)
    ReadAsDataset(results->front());
  if (dice.OneIn(4)) Differentiate(*graph, dice);
  return results.status();
}

std::vector<std::string> OneCallOfEachOp() {
  Dice dice(1);
  std::vector<std::string> seeds;
  for (const RegisteredOp* op : CallableOps()) seeds.push_back(EncodeProgram({{op}}, dice));
  return seeds;
}

std::string MutateOps(std::string_view input, Dice& dice) {
  OpProgram program = DecodeProgram(input);
  MutateProgram(program, dice);
  return EncodeProgram(program, dice);
}

}  // namespace

const Target kOpTarget = {"ops", RunOps, OneCallOfEachOp, MutateOps};

}  // namespace graphrun::fuzz
