// The variables of a session, of both kinds.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_H_

#include <memory>
#include <string>
#include <string_view>

#include "runtime/core/opaque_types.h"
#include "runtime/registry/holder.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/ref_cell.h"
#include "runtime/registry/savable.h"

namespace graphrun {

// The tensor of a ref variable owns its elements and is written in place, where readers see it.
// That of a resource variable may share them with anything, so a writer first copies it unless it
// is the sole owner.
struct Variable final : Savable, Holder {
  static constexpr std::string_view kKind = "variable";

  Variable(const std::string& name, DataType dtype, const PartialTensorShape& shape)
      : dtype(dtype), cell(name, shape) {}

  // The value.
  StatusOr<std::vector<Tensor>> Save() override;
  Status Load(const std::vector<Tensor>& tensors) override;

  std::vector<Tensor> Held() const override;

  const DataType dtype;
  mutable RefCell cell;
};

// Holder::CheckMayHold, for the variable at an input, which may be a ref.
Status CheckVariableMayHold(const OpKernelContext& context, int input, const Tensor& value);

inline bool DeclaresVariable(const NodeInfo& node) {
  return node.trait<trait::DeclaresVariable>() != nullptr;
}

// Whether such a node makes a new variable every time that it runs.
bool IsAnonymousVariable(const NodeInfo& node);

// The shared name of a node that declares a variable, or else its own.
const std::string& VariableName(const NodeInfo& node);

// The variable that such a node stands for. A new one has no value.
StatusOr<std::shared_ptr<Variable>> VariableOf(const NodeInfo& node, ResourceStore* resources);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_VARIABLE_H_
