// Holds an op's shape function against what its kernel has computed.
#ifndef GRAPHRUN_TESTS_SUPPORT_SHAPE_FUNCTION_CHECK_H_
#define GRAPHRUN_TESTS_SUPPORT_SHAPE_FUNCTION_CHECK_H_

#include <vector>

#include "runtime/registry/node_info.h"

namespace graphrun::test {

// Hides values, dimensions and ranks at random. Hidden sizes become symbols, and the expressions
// that the shape function makes of them must come to the sizes of `outputs`.
void CheckShapeFunction(const NodeInfo& node, const std::vector<Tensor>& inputs,
                        const std::vector<Tensor>& outputs);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SHAPE_FUNCTION_CHECK_H_
