// What happens to a model's data on their way from its inputs to its outputs, through all calls.
//
// Whatever does not depend on the inputs' elements is left out: weights and what prepares them,
// arithmetic on shapes, checks, and nodes that only hand a value on.
#ifndef GRAPHRUN_RUNTIME_INSPECT_LAYERS_DATA_FLOW_H_
#define GRAPHRUN_RUNTIME_INSPECT_LAYERS_DATA_FLOW_H_

#include <string>
#include <vector>

#include "runtime/registry/attr_value.h"

namespace graphrun {

struct FlowTensor {
  int op = 0;  // In DataFlow::ops.
  int index = 0;
};

struct FlowType {
  DataType dtype = DT_INVALID;
  PartialTensorShape shape;
};

struct FlowWeight {
  std::string name;
  FlowType type;
  int64_t parameters = 0;
};

struct FlowOp {
  enum class Role { kInput, kStep, kOutput };

  Role role = Role::kStep;
  std::string
      name;  // With its path of calls. That of an input or output is its key, if it has one.
  std::string op;
  AttrMap attrs;
  std::vector<FlowTensor> inputs;
  std::vector<FlowType> outputs;
  std::vector<FlowWeight> weights;  // Those that no earlier op uses.
  int depth = 0;                    // The most ops on a way to it.
  double flops = 0;                 // See flops.h. With all iterations of the loops around it.
};

// The nodes of a function have `name` and a slash before theirs.
struct FlowFunction {
  std::string name;
  std::string function;
};

struct DataFlow {
  std::vector<FlowOp> ops;  // Each after its inputs, but for those that come round a v1 loop.
  std::vector<FlowFunction> functions;

  // FLOPs lie in a loop whose number of iterations is not known, and are counted once.
  bool has_open_loop = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_LAYERS_DATA_FLOW_H_
