// What an op can declare about itself, for the planner and the tools to go by instead of its name.
//
//   REGISTER_OP("PeekAtVariable").Input("ref: Ref(float)").Trait(trait::ReadsVariable{});
//
// An op without traits is treated with the caution that its signature calls for.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_OP_TRAITS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_OP_TRAITS_H_

#include <string_view>

namespace graphrun {

// The part that a node plays in Switch/Merge control flow, as a trait. kLoop is that of a whole
// loop that a rewrite has made into one node.
enum class ControlFlow { kNone, kSwitch, kMerge, kEnter, kExit, kNextIteration, kTrigger, kLoop };

// How a node runs its functions, as a trait.
enum class FunctionUse { kNone, kCall, kIf, kCase, kWhile };

namespace trait {

// Each output is the input in the same position, whether value, ref or handle.
struct ForwardsInputs {};

// The output has the elements of input 0 in the same order, under another shape.
struct Reshapes {};

// The outputs follow from the shapes of the inputs, whatever their elements are.
struct ReadsShapesOnly {};

// Each element of the output follows from the inputs' elements in the same place, after
// broadcasting. Ops that compute the same on floats name the same `formula`, such as "Add".
struct Elementwise {
  std::string_view formula;
};

// It takes far longer than reading its inputs does, and has no check that a graph would run it for.
// So it is left out where it is only waited for.
struct Costly {};

// Its value comes from a feed or, if it has an input, from that where there is no feed.
struct Placeholder {};

// Its output is a ref or a handle to the variable that its `container` and `shared_name` name.
struct DeclaresVariable {};

// It writes to none of the variables whose refs or handles it takes, as any other op is assumed to.
// `plain_op`, if there is one, does the same given the variable's value.
struct ReadsVariable {
  std::string_view plain_op;
};

}  // namespace trait
}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_OP_TRAITS_H_
