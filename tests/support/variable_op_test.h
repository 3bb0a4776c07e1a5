// Tests of one op that writes to variables, of whichever kind it takes.
#ifndef GRAPHRUN_TESTS_SUPPORT_VARIABLE_OP_TEST_H_
#define GRAPHRUN_TESTS_SUPPORT_VARIABLE_OP_TEST_H_

#include "tests/support/op_test.h"

namespace graphrun::test {

// Runs `op` once, on a variable for each of its first inputs that is a ref or a resource. Those
// start with the values in `inputs`, and their new values are returned.
StatusOr<std::vector<Tensor>> UpdateVariables(const std::string& op,
                                              const std::vector<Tensor>& inputs,
                                              const AttrMap& attrs = {});

// The new value of the first variable. An error throws.
inline Tensor UpdateVariable(const std::string& op, const std::vector<Tensor>& inputs,
                             const AttrMap& attrs = {}) {
  return ValueOf(UpdateVariables(op, inputs, attrs)).at(0);
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_VARIABLE_OP_TEST_H_
