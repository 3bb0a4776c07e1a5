// Functions for a built node to run, such as the body of a While.
#ifndef GRAPHRUN_RUNTIME_GRAPH_FUNCTION_OF_H_
#define GRAPHRUN_RUNTIME_GRAPH_FUNCTION_OF_H_

#include <string>
#include <vector>

#include "runtime/graph/builder.h"

namespace graphrun::build {

using Values = std::vector<Value>;
using Formula = absl::FunctionRef<Values(const Values& arguments)>;

// A function of arguments with the dtypes of `like`, for a node of their graph. `compute` is called
// at once, and may use no other values than its arguments.
NameAttrList FunctionOf(std::string name, const Values& like, Formula compute);

// These three run functions that have no effects.

Values Call(const NameAttrList& function, const Values& arguments);

// The results of one function or the other. A plan keeps only the one that a constant chooses.
Values Choose(Value condition, const Values& arguments, const NameAttrList& if_true,
              const NameAttrList& if_false);

// The variables of a loop when it ends.
Values Loop(const std::string& name, const Values& first, Formula goes_on, Formula step);

}  // namespace graphrun::build

#endif  // GRAPHRUN_RUNTIME_GRAPH_FUNCTION_OF_H_
