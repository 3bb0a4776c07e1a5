// Loops and functions for tests.
#ifndef GRAPHRUN_TESTS_SUPPORT_TEST_CONTROL_FLOW_H_
#define GRAPHRUN_TESTS_SUPPORT_TEST_CONTROL_FLOW_H_

#include <functional>
#include <string>
#include <vector>

#include "tests/support/test_graph.h"

namespace graphrun::test {

using Names = std::vector<std::string>;

// Builds a v1 loop as TensorFlow does.
//
//   TestLoop loop(&g, "loop", {zero});
//   loop.While(g.Op("Less", {loop.Head(0), loop.Invariant(limit)}));
//   const Names exits = loop.End({g.Op("Add", {loop.Value(0), loop.Const(Scalar(1))})});
class TestLoop {
 public:
  // A first value that is a ref stays one.
  TestLoop(TestGraph* graph, std::string frame, const Names& first_values);

  // For the condition.
  const std::string& Head(int variable) const { return merges_.at(variable); }
  void While(const std::string& condition);

  // For the body.
  const std::string& Value(int variable) const { return values_.at(variable); }

  // For either.
  std::string Invariant(const std::string& tensor);
  std::string Const(const Tensor& value);

  // For what follows the loop.
  const std::string& Last(int variable) const { return exits_.at(variable); }

  // Returns the variables' last values.
  Names End(const Names& next_values);

 private:
  // The op, or its Ref form if the first input is a ref.
  std::string Op(const std::string& op, const Names& inputs, const AttrMap& attrs = {});

  TestGraph* graph_;
  std::string frame_;
  Names merges_;
  Names values_;
  Names exits_;
};

// A function whose body `build` makes from the names of its arguments. It returns the names of the
// results, and of any control outputs with '^' before them.
NameAttrList TestFunction(const std::string& name, const DataTypeVector& argument_types,
                          const std::function<Names(TestGraph&, const Names&)>& build);

// The attrs of a PartitionedCall of `function`.
AttrMap CallOf(const NameAttrList& function);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_TEST_CONTROL_FLOW_H_
