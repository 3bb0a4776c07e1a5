// Cases for the ops on maps.
#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

// The first input is replaced, and the second is read before it is erased.
Names ThroughMap(TestGraph& graph, const Names& in) {
  const AttrMap attrs = {{"value_dtype", DT_DOUBLE}};
  const std::string a = graph.Const(Scalar<tstring>("a"));
  const std::string b = graph.Const(Scalar<tstring>("b"));
  std::string map = graph.Op("TensorMapInsert", {graph.Op("EmptyTensorMap", {}), a, in[0]});
  map = graph.Op("TensorMapInsert", {graph.Op("TensorMapInsert", {map, b, in[1]}), a, in[2]});
  const std::string rest = graph.Op("TensorMapErase", {map, b}, attrs);
  return {graph.Op("Mul", {graph.Op("TensorMapLookup", {map, b}, attrs),
                           graph.Op("TensorMapLookup", {rest, a}, attrs)})};
}

const GradientCases kTensorMaps("TensorMap", kReal,
                                {{"ThroughMap", {X({3}), X({2}), X({2})}, ThroughMap}});

}  // namespace
}  // namespace graphrun::test
