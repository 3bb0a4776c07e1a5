// How an op computes on small integer and bool tensors. With these traits, shape inference follows
// expressions of sizes through arithmetic, as in Shape -> Prod -> Pack -> Reshape.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SIZE_TRAITS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SIZE_TRAITS_H_

namespace graphrun {

// False is 0 and true is 1.
enum class SizeOperation {
  kCast,
  kNegate,
  kNot,
  kAdd,
  kSubtract,
  kMultiply,
  kFloorDiv,
  kFloorMod,
  kMin,
  kMax,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kEqual,
  kNotEqual,
  kSelect,
};

namespace trait {

// Each element of the output is the operation on the inputs' elements in the same place.
struct CombinesSizes {
  SizeOperation operation;
};

// The binary operation combines the elements of input 0 along the axes that input 1 lists.
struct ReducesSizes {
  SizeOperation operation;
};

// Its output follows from the shapes of its inputs, and is small. Where those are feeds, a plan
// keeps it from one run to the next, and it is no step.
struct FollowsFeedShapes {};

// It has no outputs, and does nothing if input 0 is true.
struct ChecksCondition {};

// The output is input 0, repeated to the shape that input 1 spells or by the multiples in it.
enum class Repeats { kToShape, kByMultiples };

}  // namespace trait
}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SIZE_TRAITS_H_
