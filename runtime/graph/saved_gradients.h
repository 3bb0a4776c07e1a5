// The custom gradients that TensorFlow saves with a model, and the form in which a node carries
// one. docs/gradients.md has the formats.
#ifndef GRAPHRUN_RUNTIME_GRAPH_SAVED_GRADIENTS_H_
#define GRAPHRUN_RUNTIME_GRAPH_SAVED_GRADIENTS_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/graph/graph.h"
#include "runtime/io/graph_file.h"

namespace graphrun {

inline constexpr std::string_view kGradientTypeAttr = "_gradient_op_type";
inline constexpr std::string_view kGradientFunctionAttr = "_gradient_function";

// The node's `_gradient_op_type`. Empty where it has none, where that is its own op, and for a
// call, on which TensorFlow leaves a name that stands for the ordinary gradient.
std::string_view GradientTypeOf(const Node& node);

// A function that takes a gradient for each output of a node, and then the tensors that it
// captures.
struct SavedGradient {
  // As attrs of the function, which is how a GraphDef holds what a SavedModel has beside its graph.
  AttrMap Description() const;

  std::string function;

  // For each result, the input of the node that it is the gradient for. Three in a row for one
  // input are rows, their indices and the dense shape. Absent where the file does not say.
  std::optional<std::vector<int64_t>> results;

  // Each is a constant, the shared name of a variable, or the list of a function's name and that of
  // one of its tensors. An empty list is anything else.
  std::vector<AttrValue> captures;
};

using SavedGradients = std::map<std::string, SavedGradient, std::less<>>;  // By gradient type.

SavedGradients ReadSavedGradients(const GraphFile& file);

// A saved gradient whose captures have become inputs of the node, so that any rewrite keeps them.
struct BoundGradient {
  // Absent unless the node has one, in attrs of the right types and ranges.
  static std::optional<BoundGradient> Of(const Node& node);

  // Whether the attr is part of one, or names one.
  static bool IsHeldIn(std::string_view attr) { return attr.starts_with("_gradient_"); }

  void WriteTo(AttrMap* attrs) const;

  NameAttrList function;
  std::vector<int64_t> results;   // As above.
  std::vector<int64_t> captures;  // The inputs of the node that are its last arguments.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_SAVED_GRADIENTS_H_
