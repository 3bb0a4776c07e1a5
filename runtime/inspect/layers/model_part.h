// A node of the tree that layer_tree.h makes of a model.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_MODEL_PART_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_MODEL_PART_H_

#include <cstdint>
#include <string>
#include <vector>

namespace graphrun {

// An op, or a group of parts.
struct ModelPart {
  enum class Kind {
    kOp,
    kScope,     // Of the graph's names, or a function.
    kBlock,     // Parts whose names start alike, as "block1_conv" and "block1_bn" do.
    kRepeat,    // Parts that are built alike, and follow each other.
    kSequence,  // Parts that follow each other: one turn of a repeat, or a piece of a long list.
  };

  bool has_work() const { return parameters > 0 || flops != 0; }

  Kind kind = Kind::kOp;
  std::string label;  // Within its group. A scope of one part is that part, with the scope's name.
  std::string path;   // Its full name. Empty where the graph has none for it.
  std::string function;          // The one whose body it is.
  std::vector<ModelPart> parts;  // In the order of their last ops.

  int last_op = 0;  // In DataFlow::ops: the deepest, which gives the part's result.
  int main_op = 0;  // The one with the most FLOPs, or else parameters, or else the last.
  int op_count = 1;
  int turns = 0;  // Of a repeat. Its parts are the first, and a repeat of the others; or else all.
  int64_t parameters = 0;
  double flops = 0;

  // What Keras would list: a scope with at most one product or convolution, and one inner scope
  // with weights. An op is a layer if it has weights or FLOPs, or a scope to itself.
  bool is_layer = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_MODEL_PART_H_
