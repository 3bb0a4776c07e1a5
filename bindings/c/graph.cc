#include "bindings/c/graph.h"

#include "bindings/c/tensor.h"
#include "runtime/graph/export.h"
#include "runtime/interactive/client_nodes.h"
#include "runtime/interactive/messages.h"

TF_Operation* TF_Graph::OperationOf(const graphrun::Node* node) {
  if (node == nullptr) return nullptr;
  const std::lock_guard lock(mutex_);
  const size_t id = node->id();
  if (id >= operations_.size()) operations_.resize(id + 1);
  TF_Operation& operation = operations_[id];
  if (operation.node == nullptr) operation = {this, node};
  return &operation;
}

namespace graphrun::c {

extern "C" {

TF_Graph* TF_NewGraph() {
  return Guard(nullptr, [] {
    const auto graph = std::make_shared<TF_Graph>();
    graph->self = graph;
    return graph.get();
  });
}

void TF_DeleteGraph(TF_Graph* graph) {
  if (graph != nullptr) std::exchange(graph->self, nullptr).reset();
}

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name) {
  return Guard(nullptr, [&] {
    const Node* node = ContentsOf(graph).NodeNamed(TextOf(name));
    return graph->OperationOf(node);
  });
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position) {
  return Guard(nullptr, [&] {
    const Node* node = ContentsOf(graph).NodeWithId(*position);
    if (node != nullptr) ++*position;
    return graph->OperationOf(node);
  });
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status) {
  Guard(status, [&] {
    const Snapshot snapshot = OrThrow(ContentsOf(graph).TakeSnapshot());
    Fill(graph_def, OrThrow(GraphWithoutClientMarks(OrThrow(ExportGraph(*snapshot.graph)))));
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status) {
  Guard(status, [&] {
    Fill(version_def, EncodeVersionDef(ContentsOf(graph).EmptyLike().producer_version()));
  });
}

void TF_GraphGetOpDef(TF_Graph* graph, const char* op_name, TF_Buffer* op_def, TF_Status* status) {
  Guard(status, [&] {
    const Graph context = ContentsOf(graph).EmptyLike();
    const Callee callee = OrThrow(RequireCallee(TextOf(op_name), context.functions()));
    Fill(op_def, OrThrow(EncodeOpDef(callee.op->def)));
  });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  return GuardOr(kUnknownRank, status,
                 [&] { return OrThrow(ContentsOf(graph).ShapeOf(TensorOf(output))).dims(); });
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims,
                            TF_Status* status) {
  Guard(status, [&] {
    const PartialTensorShape shape = OrThrow(ContentsOf(graph).ShapeOf(TensorOf(output)));
    if (shape.dims() != num_dims) {
      throw StatusError(errors::InvalidArgument("'", TensorOf(output).name(), "' has shape ", shape,
                                                ", not one of rank ", num_dims));
    }
    CopyOut(shape.dim_sizes(), dims, num_dims);
  });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims,
                            TF_Status* status) {
  Guard(status, [&] {
    OrThrow(ContentsOf(graph).RefineShape(TensorOf(output), PartialShapeOf(dims, num_dims)));
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result,
                                     TF_Status* status) {
  return Guard(status, [&] {
    Required(result, "the place for the result") = nullptr;
    Tensor value = OrThrow(ContentsOf(graph).EvaluateConstant(TensorOf(output)));
    if (value.IsInitialized()) *result = new TF_Tensor(std::move(value));
    return *result != nullptr;
  });
}

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx,
                     TF_Status* status, TF_Output* dy) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, ny, x, nx, dx, status, dy);
}

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int ny,
                               TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                               TF_Output* dy) {
  Guard(status, [&] {
    const absl::Span<TF_Output> results = ArrayOf(dy, nx);
    const std::vector<Output> gradients = OrThrow(ContentsOf(graph).AddGradients(
        TensorsOf(y, ny), TensorsOf(x, nx), TensorsOf(dx, dx ? ny : 0), TextOf(prefix)));
    for (int i = 0; i < nx; ++i) results[i] = graph->OutputOf(gradients[i]);
  });
}
}
}  // namespace graphrun::c
