// The Python functions that a TensorFlow 2 SavedModel holds beside its signatures.
#ifndef GRAPHRUN_RUNTIME_MODEL_SAVED_FUNCTIONS_H_
#define GRAPHRUN_RUNTIME_MODEL_SAVED_FUNCTIONS_H_

#include <string>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun {

// A function has a trace for each kind of arguments that it was called with before it was saved.
// Its own name stands for the one that suits inference, and "NAME.trace_N" for any.
struct SavedFunction {
  Signature signature;  // Its arguments name no tensors yet.
  bool is_other_trace = false;
};

// The public functions that are nearest to the root, with all their traces. That leaves out those
// of a model's layers, which WithSignature finds all the same.
std::vector<SavedFunction> ListSavedFunctions(const Model& model);

// Adds a call of the function to `graph`, which is the model's and which nobody has seen yet, and
// its signature to the model. NOT_FOUND if there is none of this name.
Status AddSavedFunction(const std::string& name, Model& model, Graph& graph);

// A model whose only signature, `name`, calls one trace of the function that is this object. It
// takes and gives the tensors in the order in which the trace's structures have them.
StatusOr<Model> WithTrace(Model model, int object, size_t index, const std::string& name);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_SAVED_FUNCTIONS_H_
