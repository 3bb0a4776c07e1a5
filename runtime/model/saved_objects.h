// The Python objects of a TensorFlow 2 SavedModel as plain data, for a binding to make them again.
#ifndef GRAPHRUN_RUNTIME_MODEL_SAVED_OBJECTS_H_
#define GRAPHRUN_RUNTIME_MODEL_SAVED_OBJECTS_H_

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun {

struct PythonObject {
  // "variable", "function", "constant", "asset", "resource", or else what the file calls it, such
  // as "trackable_list_wrapper".
  std::string kind;

  // The names of its attributes, with the positions of their objects. Those are all valid.
  std::vector<std::pair<std::string, int>> children;

  std::string node;  // Of a variable or a constant. Empty where the graph has none.
  std::string name;  // Of a variable, or the path of an asset.
  bool is_trainable = false;
};

// The first is the root. A model of any other kind has none.
std::vector<PythonObject> ListPythonObjects(const Model& model);

// A value within the arguments or the results of a function.
struct PythonValue {
  struct Spec {
    DataType dtype = DT_INVALID;
    PartialTensorShape shape;
  };

  // "plain", with `contents` None, a bool, a number or a string.
  // "constant", "dtype", "shape" or "tensor", with a Tensor or a Spec.
  // "list" or "tuple", with items.
  // "dict" or "namedtuple", with keys and items. The contents of the latter are its name.
  // "sparse", "ragged" or "composite", with the name of its class. The items are its state.
  std::string kind = "plain";
  std::variant<std::monostate, bool, int64_t, double, std::string, Tensor, Spec> contents;
  std::vector<std::string> keys;
  std::vector<PythonValue> items;
};

struct PythonFunction {
  struct Trace {
    PythonValue arguments;  // A tuple of those by position and a dict of those by keyword.
    PythonValue results;
  };

  PythonValue parameters;  // Python's inspect.FullArgSpec, or None where the file lacks it.
  bool is_method = false;
  std::vector<Trace> traces;  // As WithTrace counts them.

  // A concrete function has one trace, and a name for each of its tensors.
  bool is_concrete = false;
  std::vector<std::string> keywords;
};

PythonFunction DescribePythonFunction(const Model& model, int object);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_SAVED_OBJECTS_H_
