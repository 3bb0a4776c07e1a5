#include "compat/op_descriptions.h"

#include <set>
#include <tuple>

#include "absl/strings/ascii.h"
#include "compat/signatures.h"
#include "runtime/graph/gradient.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op_traits.h"

namespace graphrun::compat {
namespace {

template <typename Types>
std::string ConstraintText(const std::string& attr, const Types& allowed) {
  return StrCat(attr, " in {", StrJoin(allowed, ", "), "}");
}

// All but its first type constraint.
std::vector<std::string> OtherConstraints(const KernelDef& kernel) {
  std::vector<std::string> parts;
  for (size_t i = 1; i < kernel.constraints.size(); ++i) {
    parts.push_back(ConstraintText(kernel.constraints[i].attr, kernel.constraints[i].allowed));
  }
  if (!kernel.host_memory_args.empty()) {
    parts.push_back("host memory: " + StrJoin(kernel.host_memory_args, ", "));
  }
  if (!kernel.label.empty()) parts.push_back(StrCat("label '", kernel.label, "'"));
  return parts;
}

// These register no gradient: runtime/gradients/ differentiates the functions or the loop instead.
bool IsDifferentiatedByItsBody(const RegisteredOp& op) {
  const ControlFlow* role = op.trait<ControlFlow>();
  if (role != nullptr) {
    return *role == ControlFlow::kEnter || *role == ControlFlow::kExit ||
           *role == ControlFlow::kNextIteration;
  }
  return op.trait<FunctionUse>() != nullptr || op.def.name == "SymbolicGradient";
}

}  // namespace

std::vector<OpDescription> DescribeOps(const OpSet& ops) {
  std::vector<OpDescription> descriptions;
  for (const auto& [name, versions] : ops.by_name()) {
    const proto::OpDef& op = *versions.back();
    OpDescription& out = descriptions.emplace_back(OpDescription{.name = name,
                                                                 .summary = op.summary(),
                                                                 .description = op.description(),
                                                                 .is_stateful = op.is_stateful()});
    for (const ArgProto& arg : op.input_arg())
      out.inputs.push_back({ArgSpec(arg), arg.description()});
    for (const ArgProto& arg : op.output_arg())
      out.outputs.push_back({ArgSpec(arg), arg.description()});
    for (const AttrProto& attr : op.attr())
      out.attrs.push_back({AttrSpec(attr), attr.description()});
    if (op.has_deprecation()) {
      out.deprecation = {op.deprecation().version(), op.deprecation().explanation()};
    }
  }
  return descriptions;
}

StatusOr<OpSupport> SupportOf(const std::string& op) {
  TF_ASSIGN_OR_RETURN(const RegisteredOp* registered, FindOp(op));
  if (registered != nullptr && registered->trait<trait::Lowered>() != nullptr) {
    OpSupport support;
    support.kernels.push_back({"cpu", "those of the ops that it is lowered to"});
    support.devices.emplace_back("cpu");
    support.gradient = OpSupport::Gradient::kRegistered;
    return support;
  }
  // By device, the attr of the first constraint, and the rest.
  std::map<std::tuple<std::string, std::string, std::vector<std::string>>, std::set<DataType>>
      groups;
  for (const KernelDef* kernel : KernelsForOp(op)) {
    const KernelDef::TypeConstraint first =
        kernel->constraints.empty() ? KernelDef::TypeConstraint() : kernel->constraints.front();
    groups[{absl::AsciiStrToLower(kernel->device), first.attr, OtherConstraints(*kernel)}].insert(
        first.allowed.begin(), first.allowed.end());
  }
  OpSupport support;
  for (const auto& [key, types] : groups) {
    auto [device, attr, parts] = key;
    if (!attr.empty()) parts.insert(parts.begin(), ConstraintText(attr, types));
    support.kernels.push_back({device, StrJoin(parts, "; ")});
    if (support.devices.empty() || support.devices.back() != device)
      support.devices.push_back(device);
  }
  TF_ASSIGN_OR_RETURN(const build::GradientFunction* gradient, build::FindGradient(op));
  if (gradient != nullptr) {
    support.gradient =
        *gradient ? OpSupport::Gradient::kRegistered : OpSupport::Gradient::kNotDifferentiable;
  }
  if (registered != nullptr && IsDifferentiatedByItsBody(*registered))
    support.gradient = OpSupport::Gradient::kRegistered;
  return support;
}

}  // namespace graphrun::compat
