// Making functions, and changing the nodes that run them. All of it throws BuildError.
#ifndef GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_MAKER_H_
#define GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_MAKER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/graph/builder.h"
#include "runtime/graph/call_graph.h"

namespace graphrun {

class FunctionMaker {
 public:
  // The function is for a node of `graph`.
  explicit FunctionMaker(const Graph& graph) : body_{graph.EmptyLike()}, builder_(&body_.graph) {}

  build::Builder& builder() { return *builder_; }

  build::Value AddArgument(DataType dtype, const TensorFacts& facts = {});

  // Of the dtype and shape of a value of any graph.
  build::Value AddArgumentLike(build::Value value);

  NameAttrList Finish(std::string name, const std::vector<build::Value>& results) &&;

 private:
  CallGraph body_;
  std::optional<build::Builder> builder_;
};

// Appends an argument to the body that `builder` is for.
build::Value AddArgument(CallGraph* body, build::Builder& builder, DataType dtype,
                         const TensorFacts& facts = {});

// The body of a function of `caller`, which must take and return these types.
std::shared_ptr<const CallGraph> FittingBody(const Node& caller, const NameAttrList& function,
                                             DataTypeSlice argument_types,
                                             DataTypeSlice result_types);

// Gives a node other functions and more inputs or outputs. What is known of its outputs stays.
void ReplaceCaller(build::Builder& builder, const Node& node, std::string_view op,
                   std::vector<Output> inputs, AttrMap attrs);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRADIENTS_FUNCTION_MAKER_H_
