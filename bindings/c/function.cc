// TF_Function.
#include "bindings/c/graph.h"
#include "runtime/interactive/client_nodes.h"
#include "runtime/interactive/function_def.h"

struct TF_Function {
  graphrun::FunctionDef def;
};

namespace graphrun::c {
namespace {

FunctionDef& DefOf(TF_Function* function) { return Required(function, "the function").def; }

std::vector<std::string> OptionalNames(const char* const* names, int count) {
  return Converted(ArrayOf(names, names != nullptr ? count : 0), TextOf);
}

}  // namespace

extern "C" {

TF_Function* TF_GraphToFunction(const TF_Graph* body, const char* name,
                                unsigned char append_hash_to_name, int num_operations,
                                const TF_Operation* const* operations, int ninputs,
                                const TF_Output* inputs, int noutputs, const TF_Output* outputs,
                                const char* const* output_names, const TF_FunctionOptions* options,
                                const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(
      body, name, append_hash_to_name, num_operations, operations, ninputs, inputs, noutputs,
      outputs, output_names, 0, nullptr, nullptr, options, description, status);
}

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* body, const char* name, unsigned char append_hash_to_name, int num_operations,
    const TF_Operation* const* operations, int ninputs, const TF_Output* inputs, int noutputs,
    const TF_Output* outputs, const char* const* output_names, int ncontrol_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* /*options*/, const char* description, TF_Status* status) {
  return Guard(status, [&] {
    FunctionOutline outline{
        .name = TextOf(name),
        .appends_hash = append_hash_to_name != 0,
        .description = TextOf(description),
        .endpoints = {TensorsOf(inputs, ninputs), TensorsOf(outputs, noutputs),
                      NodesOf(control_outputs, ncontrol_outputs)},
        .result_names = OptionalNames(output_names, noutputs),
        .control_output_names = OptionalNames(control_output_names, ncontrol_outputs)};
    if (num_operations != -1) outline.nodes = NodesOf(operations, num_operations);
    // Only the graph's caches change.
    EditableGraph& graph = ContentsOf(const_cast<TF_Graph*>(body));
    return new TF_Function{OrThrow(FunctionDef::Extract(&graph, outline))};
  });
}

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t length, TF_Status* status) {
  return Guard(
      status, [&] { return new TF_Function{OrThrow(FunctionDef::Parse(BytesOf(proto, length)))}; });
}

void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def, TF_Status* status) {
  Guard(status, [&] {
    Fill(function_def, OrThrow(FunctionWithoutClientMarks(DefOf(function).Serialize())));
  });
}

void TF_DeleteFunction(TF_Function* function) { delete function; }

const char* TF_FunctionName(TF_Function* function) { return function->def.name().c_str(); }

void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name, const void* proto,
                                  size_t length, TF_Status* status) {
  Guard(status, [&] { OrThrow(DefOf(function).SetAttr(TextOf(name), BytesOf(proto, length))); });
}

void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name, TF_Buffer* value,
                                  TF_Status* status) {
  Guard(status, [&] { Fill(value, OrThrow(DefOf(function).GetAttr(TextOf(name)))); });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function, const TF_Function* gradient,
                          TF_Status* status) {
  Guard(status, [&] {
    const FunctionDef& def = Required(function, "the function").def;
    OrThrow(def.AddTo(&ContentsOf(graph), gradient != nullptr ? &gradient->def : nullptr));
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  return Guard(nullptr, [&] { return FunctionDef::CountOf(ContentsOf(graph)); });
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int max_functions,
                         TF_Status* status) {
  return Guard(status, [&] {
    std::vector<FunctionDef> all = FunctionDef::AllOf(ContentsOf(graph));
    const size_t count = std::min(all.size(), ArrayOf(functions, max_functions).size());
    for (size_t i = 0; i < count; ++i) functions[i] = new TF_Function{std::move(all[i])};
    return static_cast<int>(count);
  });
}
}
}  // namespace graphrun::c
