// Building and differentiating graphs. Python knows a tensor by its name.
#include "bindings/python/native/module.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "runtime/graph/gradient.h"
#include "runtime/graph/infer_shapes.h"
#include "runtime/graph/names.h"
#include "runtime/io/atomic_write.h"

namespace graphrun::python {
namespace {

std::shared_ptr<const Graph> CopyOf(const Graph& graph) {
  return OrThrow(ExtendGraph(graph, [](build::Builder& /*builder*/) {}));
}

Names OutputsOf(const Node& node) {
  Names names;
  for (int i = 0; i < node.num_outputs(); ++i) names.push_back(node.output(i).name());
  return names;
}

// Tries the node in a graph of its own, so that one which does not fit leaves no trace.
void CheckShapes(const NodeInfoPtr& info, const std::vector<build::Value>& inputs) {
  Graph trial;
  std::vector<Output> stand_ins;
  for (const build::Value input : inputs) {
    const Node& source = *input.output().node;
    const bool is_constant = source.constant() != nullptr;
    const AttrMap attrs =
        is_constant ? source.attrs() : AttrMap{{"dtype", input.dtype()}, {"shape", input.shape()}};
    const NodeInfoPtr stand_in =
        OrThrow(MakeNodeInfoForInputs(StrCat(info->name, "/", stand_ins.size()),
                                      is_constant ? "Const" : "Placeholder", attrs, {}));
    stand_ins.push_back(trial.AddNode(stand_in, {})->output(0));
  }
  trial.AddNode(info, std::move(stand_ins));
  OrThrow(CheckCertainShapes(trial));
}

nb::tuple AddNode(const GraphHandle& handle, const std::string& op, const Names& inputs,
                  const std::vector<int>& lengths, const nb::dict& attrs, const std::string& name) {
  build::Builder& builder = handle.builder();
  if (!IsValidNodeName(name))
    OrThrow(errors::InvalidArgument("'", name, "' is not a valid node name"));
  std::vector<build::Value> values;
  DataTypeVector types;
  for (const std::string& input : inputs)
    types.push_back(values.emplace_back(builder.Find(input)).output().dtype());
  const NodeInfoPtr info =
      OrThrow(MakeNodeForCall(name, MakeCall(op, lengths, attrs), types, nullptr));
  CheckShapes(info, values);
  const Node* const node =
      builder.AddNode(op, {values.begin(), values.end()}, info->attrs, {}, name);
  return nb::make_tuple(node->name(), OutputsOf(*node));
}

nb::tuple DescribeNode(const GraphHandle& handle, const std::string& name) {
  const Node& node = *OrThrow(handle.builder().graph().FindNode(name));
  Names inputs;
  for (const Output input : node.inputs()) inputs.push_back(input.name());
  return nb::make_tuple(Text(node.op()), Texts(inputs), Texts(OutputsOf(node)));
}

nb::object AttrOfNode(const GraphHandle& handle, const std::string& name, const std::string& attr) {
  const Node& node = *OrThrow(handle.builder().graph().FindNode(name));
  const AttrDef* const def =
      node.is_known() ? node.info()->registration->def.FindAttr(attr) : nullptr;
  if (def == nullptr) OrThrow(errors::NotFound(node.DebugString(), " has no attr '", attr, "'"));
  return ToPython(node.attrs().at(attr), *def);
}

// An empty name stands for no gradient.
Names Differentiate(GraphHandle& handle, const Names& ys, const Names& xs, const Names& weights) {
  const GradientGraph result = OrThrow(
      AddGradients(handle.builder().graph(), {.ys = ys,
                                              .xs = xs,
                                              .initial_gradients = weights,
                                              .unconnected = GradientRequest::Unconnected::kNone}));
  handle = GraphHandle(result.graph);
  Names gradients;
  for (const GradientGraph::Tensors& gradient : result.gradients)
    gradients.push_back(gradient.values);
  return gradients;
}

build::Gradients CallGradient(nb::handle function, const build::ForwardOp& op) {
  const nb::gil_scoped_acquire acquired;
  Names incoming;
  for (int i = 0; i < op.num_outputs(); ++i) incoming.push_back(op.grad(i).output().name());
  const nb::object handle = nb::cast(GraphHandle(&op.builder()));
  StatusOr<Names> names;
  try {
    names = nb::cast<Names>(function(handle, op.node().name(), incoming));
  } catch (const std::exception& error) {
    names = errors::Unknown("the gradient function of ", op.type(), " raised:\n", error.what());
  }
  nb::cast<GraphHandle&>(handle).Expire();
  build::Gradients gradients;
  for (const std::string& name : OrThrow(std::move(names))) {
    gradients.push_back(name.empty() ? build::Gradient() : op.builder().Find(name));
  }
  return gradients;
}

void RegisterGradient(const std::string& op, nb::handle function) {
  if (OrThrow(build::FindGradient(op)) != nullptr) {
    OrThrow(errors::AlreadyExists("a gradient for ", op, " is already registered"));
  }
  if (function.is_none()) {
    build::RegisterGradient(op, nullptr);
    return;
  }
  function.inc_ref();  // The registry outlives the interpreter.
  build::RegisterGradient(
      op, [function](const build::ForwardOp& forward) { return CallGradient(function, forward); });
}

}  // namespace

GraphHandle::GraphHandle(const Graph& original)
    : graph_(std::const_pointer_cast<Graph>(CopyOf(original))),
      owned_(new build::Builder(graph_.get()),
             [graph = graph_](build::Builder* builder) { delete builder; }),
      builder_(owned_.get()) {}

build::Builder& GraphHandle::builder() const {
  if (builder_ != nullptr) return *builder_;
  throw StatusError(
      errors::FailedPrecondition("a tensor of a gradient function was used after that returned"));
}

std::shared_ptr<const Graph> GraphHandle::Snapshot() const { return CopyOf(builder().graph()); }

void DefineGraphs(nb::module_& module) {
  nb::class_<GraphHandle>(module, "Graph")
      .def("__init__", [](GraphHandle* self) { new (self) GraphHandle(Graph()); })
      .def("add", AddNode)
      .def("describe_node", DescribeNode)
      .def("attr", AttrOfNode)
      .def("gradients", Differentiate)
      .def("describe_tensor",
           [](const GraphHandle& handle, const std::string& name) {
             const build::Value value = handle.builder().Find(name);
             return nb::make_tuple(value.output().name(), DataTypePythonName(value.dtype()),
                                   ToPython(value.shape()));
           })
      .def("save", [](const GraphHandle& handle, const nb::bytes& path) {
        const std::string bytes = OrThrow(ExportGraph(handle.builder().graph()));
        OrThrow(WriteFileAtomically({path.c_str(), path.size()}, {bytes}));
      });
  module.def("register_gradient", RegisterGradient, nb::arg("op"), nb::arg("function").none());
}

}  // namespace graphrun::python
