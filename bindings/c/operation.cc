// The names, types and edges of a TF_Operation.
#include "bindings/c/graph.h"

namespace graphrun::c {
namespace {

TF_DataType TypeAt(const DataTypeVector& types, int index) {
  return static_cast<TF_DataType>(index >= 0 && index < std::ssize(types) ? types[index] : 0);
}

constexpr int kControlIndex = -1;

// With kControlIndex as the index, those that wait for the operation.
std::vector<TF_Input> ConsumersOf(TF_Output output) {
  const Node* node = NodeOf(output.oper);
  TF_Graph& graph = *output.oper->graph;
  std::vector<TF_Input> consumers;
  for (const Use& use : graph.contents.UsesOf(*node)) {
    if ((use.is_control() ? kControlIndex : use.tensor().index) != output.index) continue;
    consumers.push_back(
        {graph.OperationOf(use.node), use.is_control() ? kControlIndex : use.input});
  }
  return consumers;
}

}  // namespace

extern "C" {

const char* TF_OperationName(TF_Operation* operation) { return operation->node->name().c_str(); }
const char* TF_OperationOpType(TF_Operation* operation) { return operation->node->op().c_str(); }

const char* TF_OperationDevice(TF_Operation* operation) {
  return operation->node->requested_device().c_str();
}

void TF_OperationToNodeDef(TF_Operation* operation, TF_Buffer* node_def, TF_Status* status) {
  Guard(status, [&] {
    const Node* node = NodeOf(operation);
    Fill(node_def, OrThrow(operation->graph->contents.ExportNode(*node)));
  });
}

int TF_OperationNumInputs(TF_Operation* operation) { return operation->node->num_inputs(); }
int TF_OperationNumOutputs(TF_Operation* operation) { return operation->node->num_outputs(); }

TF_DataType TF_OperationInputType(TF_Input input) {
  return Guard(nullptr,
               [&] { return TypeAt(NodeOf(input.oper)->info()->input_types, input.index); });
}

TF_DataType TF_OperationOutputType(TF_Output output) {
  return Guard(nullptr,
               [&] { return TypeAt(NodeOf(output.oper)->info()->output_types, output.index); });
}

int TF_OperationInputListLength(TF_Operation* operation, const char* name, TF_Status* status) {
  return GuardOr(-1, status, [&] {
    const ArgRange range = OrThrow(NodeOf(operation)->info()->InputRange(TextOf(name)));
    return range.end - range.begin;
  });
}

int TF_OperationOutputListLength(TF_Operation* operation, const char* name, TF_Status* status) {
  return GuardOr(-1, status, [&] {
    const ArgRange range = OrThrow(NodeOf(operation)->info()->OutputRange(TextOf(name)));
    return range.end - range.begin;
  });
}

TF_Output TF_OperationInput(TF_Input input) {
  return GuardOr(TF_Output{nullptr, -1}, nullptr, [&] {
    const Output source = NodeOf(input.oper)->input(input.index);
    return input.oper->graph->OutputOf(source);
  });
}

void TF_OperationAllInputs(TF_Operation* operation, TF_Output* inputs, int max_inputs) {
  const int count = std::min(max_inputs, TF_OperationNumInputs(operation));
  for (int i = 0; i < count; ++i) inputs[i] = TF_OperationInput({operation, i});
}

int TF_OperationOutputNumConsumers(TF_Output output) {
  return TF_OperationOutputConsumers(output, nullptr, 0);
}

int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int max_consumers) {
  return Guard(nullptr, [&] { return CopyOut(ConsumersOf(output), consumers, max_consumers); });
}

int TF_OperationNumControlInputs(TF_Operation* operation) {
  return static_cast<int>(operation->node->control_inputs().size());
}

int TF_OperationGetControlInputs(TF_Operation* operation, TF_Operation** inputs, int max_inputs) {
  return Guard(nullptr, [&] {
    const auto wrap = [operation](const Node* node) { return operation->graph->OperationOf(node); };
    return CopyOut(Converted(NodeOf(operation)->control_inputs(), wrap), inputs, max_inputs);
  });
}

int TF_OperationNumControlOutputs(TF_Operation* operation) {
  return TF_OperationGetControlOutputs(operation, nullptr, 0);
}

int TF_OperationGetControlOutputs(TF_Operation* operation, TF_Operation** outputs,
                                  int max_outputs) {
  return Guard(nullptr, [&] {
    const std::vector<TF_Input> waiting = ConsumersOf({operation, kControlIndex});
    return CopyOut(Converted(waiting, std::mem_fn(&TF_Input::oper)), outputs, max_outputs);
  });
}
}
}  // namespace graphrun::c
