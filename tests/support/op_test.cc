#include "tests/support/op_test.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/graph/export.h"
#include "runtime/registry/kernel_runner.h"
#include "runtime/registry/lowered_trait.h"
#include "tests/support/shape_function_check.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

std::vector<Tensor> DeepCopies(const std::vector<Tensor>& tensors) {
  std::vector<Tensor> copies;
  copies.reserve(tensors.size());
  for (const Tensor& tensor : tensors) copies.push_back(ValueOf(tensor.DeepCopy()));
  return copies;
}

void ExpectIdentical(const std::vector<Tensor>& got, const std::vector<Tensor>& want,
                     std::string_view what) {
  for (size_t i = 0; i < want.size(); ++i) {
    if (want[i].dtype() == DT_RESOURCE || want[i].dtype() == DT_VARIANT) continue;
    EXPECT_TENSOR(got[i], want[i], 0) << what << " " << i;
  }
}

// The calls that tests make are where the op fuzzer and its sweep start from.
void SaveForFuzzer(const NodeInfo& node, const std::vector<Tensor>& inputs) {
  constexpr int kCallsOfEachOp = 12;
  static const char* const folder = std::getenv("GRAPHRUN_SAVE_OP_CALLS");
  if (folder == nullptr) return;
  Graph graph;
  std::vector<Output> constants;
  for (const Tensor& input : inputs) {
    if (input.NumElements() > 500) return;
    const AttrMap attrs = {{"dtype", input.dtype()}, {"value", input}};
    const std::string name = StrCat("input_", constants.size());
    constants.push_back(
        graph.AddNode(ValueOf(MakeNodeInfoForInputs(name, "Const", attrs, {})), {})->output(0));
  }
  graph.AddNode(std::make_shared<NodeInfo>(node), constants);
  const StatusOr<std::string> bytes = ExportGraph(graph);
  if (!bytes.ok()) return;
  const size_t slot = std::hash<std::string>()(*bytes) % kCallsOfEachOp;
  std::filesystem::create_directories(StrCat(folder, "/", node.op));
  std::ofstream(StrCat(folder, "/", node.op, "/", slot), std::ios::binary) << *bytes;
}

// A lowered op has neither kernel nor shape function, so the rewrites are what is checked.
StatusOr<std::vector<Tensor>> RunLowered(const NodeInfo& node, const std::vector<Tensor>& inputs) {
  TestGraph graph;
  Feeds feeds;
  std::vector<std::string> names;
  for (const Tensor& input : inputs) {
    names.push_back(graph.Placeholder(StrCat("input_", names.size()), {}, input.dtype()));
    feeds.emplace_back(names.back(), input);
  }
  graph.Add(node.name, node.op, names, node.attrs);
  std::vector<std::string> fetches;
  for (size_t i = 0; i < node.output_types.size(); ++i)
    fetches.push_back(StrCat(node.name, ":", i));
  const StatusOr<std::vector<Tensor>> plain = graph.Run(feeds, fetches, {.optimize = false});
  StatusOr<std::vector<Tensor>> outputs = graph.Run(feeds, fetches);
  EXPECT_EQ(outputs.status().code(), plain.status().code()) << outputs.status() << plain.status();
  if (!outputs.ok() || !plain.ok()) return outputs;
  for (size_t i = 0; i < fetches.size(); ++i) EXPECT_TENSOR((*outputs)[i], (*plain)[i]) << i;
  SaveForFuzzer(node, inputs);
  return outputs;
}

StatusOr<std::vector<Tensor>> RunAndCheck(std::string_view op, const std::vector<Tensor>& inputs,
                                          const AttrMap& attrs) {
  DataTypeVector types;
  for (const Tensor& input : inputs) types.push_back(input.dtype());
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr node, MakeNodeInfoForInputs("test", op, attrs, types));
  if (node->trait<trait::Lowered>() != nullptr) return RunLowered(*node, inputs);
  std::vector<Tensor> originals = DeepCopies(inputs);
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, EvaluateNode(node, inputs));
  ExpectIdentical(inputs, originals, "the kernel wrote to input");
  if (!node->registration->def.is_stateful) {
    ExpectIdentical(ValueOf(EvaluateNode(node, std::move(originals))), outputs, "in place, output");
  }
  CheckShapeFunction(*node, inputs, outputs);
  SaveForFuzzer(*node, inputs);
  return outputs;
}

}  // namespace

std::vector<Tensor> RunOpOutputs(std::string_view op, const std::vector<Tensor>& inputs,
                                 const AttrMap& attrs) {
  return ValueOf(RunAndCheck(op, inputs, attrs));
}

Tensor RunOp(std::string_view op, const std::vector<Tensor>& inputs, const AttrMap& attrs) {
  return RunOpOutputs(op, inputs, attrs).at(0);
}

Status OpStatus(std::string_view op, const std::vector<Tensor>& inputs, const AttrMap& attrs) {
  return RunAndCheck(op, inputs, attrs).status();
}

}  // namespace graphrun::test
