// Tests of one op in a line or two.
//
//   EXPECT_TENSOR(RunOp("Pad", {x, paddings}), Values<float>({2, 2}, {0, 1, 0, 2}));
//   EXPECT_ERROR(OpStatus("Pack", {x, y}, {{"axis", 3}}), InvalidArgument, "axis 3");
//
// Attrs that follow from the inputs may be left out. Every successful run also checks that
//  - the shape function agrees with the kernel, with all, some or none of the inputs' shapes and
//    values known, and
//  - the kernel leaves its inputs alone, and gives the same results when it may overwrite them.
#ifndef GRAPHRUN_TESTS_SUPPORT_OP_TEST_H_
#define GRAPHRUN_TESTS_SUPPORT_OP_TEST_H_

#include <string_view>
#include <vector>

#include "runtime/registry/attr_value.h"
#include "runtime/registry/shape_inference_testutil.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {

// For attrs of type list(int).
using Ints = std::vector<int64_t>;

// All outputs. An error throws, which fails the test with its message.
std::vector<Tensor> RunOpOutputs(std::string_view op, const std::vector<Tensor>& inputs,
                                 const AttrMap& attrs = {});

// The first output.
Tensor RunOp(std::string_view op, const std::vector<Tensor>& inputs, const AttrMap& attrs = {});

// The status of validating the node, constructing its kernel and running it.
Status OpStatus(std::string_view op, const std::vector<Tensor>& inputs, const AttrMap& attrs = {});

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_OP_TEST_H_
