// A trait for the ops that could be trait::Elementwise, but are no formula that fusion knows.
#ifndef GRAPHRUN_OPS_EACH_ELEMENT_TRAIT_H_
#define GRAPHRUN_OPS_EACH_ELEMENT_TRAIT_H_

namespace graphrun::trait {

// A node that gives a scalar for scalars does the same for each element of tensors, which
// broadcast.
struct ActsOnEachElement {};

}  // namespace graphrun::trait

#endif  // GRAPHRUN_OPS_EACH_ELEMENT_TRAIT_H_
