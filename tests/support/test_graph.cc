#include "tests/support/test_graph.h"

#include "runtime/graph/callee.h"
#include "runtime/passes/rewriter.h"
#include "runtime/registry/lowered_trait.h"

namespace graphrun::test {

// So every plan that a test makes has its graph checked after each rewrite.
[[maybe_unused]] const bool kVerifiesRewrites = (SetVerifiesRewrites(true), true);

std::string TestGraph::Add(const std::string& name, const std::string& op,
                           const std::vector<std::string>& inputs, const AttrMap& attrs) {
  std::vector<Output> data;
  std::vector<const Node*> control;
  DataTypeVector types;
  for (const std::string& input : inputs) {
    if (input.starts_with('^')) {
      control.push_back(ValueOf(graph_->FindNode(input.substr(1))));
    } else {
      data.push_back(ValueOf(graph_->FindTensor(input)));
      types.push_back(data.back().dtype());
    }
  }
  const std::string chosen = name.empty() ? StrCat(op, "_", graph_->num_nodes()) : name;
  NodeInfoPtr info = ValueOf(MakeNodeInfoForInputs(chosen, op, attrs, types));
  if (info->trait<trait::Lowered>() != nullptr) {
    info = ValueOf(RunnableForm({info->registration}, info));
  }
  graph_->AddNode(std::move(info), data, control);
  return chosen;
}

std::string TestGraph::Const(const Tensor& value, const std::vector<std::string>& control_inputs) {
  return Op("Const", control_inputs, {{"dtype", value.dtype()}, {"value", value}});
}

std::string TestGraph::Placeholder(const std::string& name, const PartialTensorShape& shape,
                                   DataType dtype) {
  return Add(name, "Placeholder", {}, {{"dtype", dtype}, {"shape", shape}});
}

std::string TestGraph::Variable(const std::string& name, const PartialTensorShape& shape) {
  return Add(name, "VariableV2", {}, {{"dtype", DT_FLOAT}, {"shape", shape}});
}

void TestGraph::SetDevice(const std::string& node, const std::string& device) {
  graph_->SetRequestedDevice(ValueOf(graph_->FindNode(node)), device);
}

void TestGraph::SetInput(const std::string& node, int index, const std::string& tensor) {
  graph_->SetInput(ValueOf(graph_->FindNode(node)), index, ValueOf(graph_->FindTensor(tensor)));
}

CallGraph TestGraph::Call(const Feeds& feeds, const std::vector<std::string>& fetches) const {
  Endpoints endpoints;
  std::vector<PartialTensorShape> shapes;
  for (const auto& [name, value] : feeds) {
    endpoints.feeds.push_back(ValueOf(graph_->FindTensor(name)));
    shapes.emplace_back(value.shape());
  }
  for (const std::string& name : fetches) {
    endpoints.fetches.push_back(ValueOf(graph_->FindTensor(name)));
  }
  return ExtractCall(*graph_, endpoints, shapes);
}

StatusOr<std::vector<Tensor>> TestGraph::Run(const Feeds& feeds,
                                             const std::vector<std::string>& fetches,
                                             const SessionOptions& options) const {
  return Session(graph_, options).Run(feeds, fetches);
}

std::string OpsOf(const CallGraph& call) {
  std::vector<std::string> ops;
  for (const Node* node : call.graph.nodes()) {
    if (node == call.results || FeedIndex(*node) >= 0 || node->constant() != nullptr) continue;
    ops.push_back(node->op());
  }
  return StrJoin(ops, " ");
}

StatusOr<Graph> ImportText(const std::string& text, const ImportOptions& options) {
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(text));
  return ImportGraph(file, options);
}

}  // namespace graphrun::test
