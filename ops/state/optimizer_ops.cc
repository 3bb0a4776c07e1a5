// Ops that apply one step of an optimiser to a variable and its slots. Each optimiser has up to
// four: ApplyX and SparseApplyX for ref variables, ResourceApplyX and ResourceSparseApplyX for
// resources.
#include "absl/strings/str_split.h"
#include "ops/state/optimizer_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

struct Optimizer {
  const char* name;
  const char* variables;
  const char* dense_inputs;
  const char* sparse_inputs = nullptr;  // Null without sparse forms.
  const char* flag = nullptr;
  bool has_ref_forms = true;
};

constexpr const char* kNesterov = "use_nesterov: bool = false";
constexpr const char* kUpdateSlots = "update_slots: bool = true";
constexpr const char* kScaleLinear = "multiply_linear_by_lr: bool = false";

constexpr Optimizer kOptimizers[] = {
    {"GradientDescent", "var", "alpha delta"},
    {"ProximalGradientDescent", "var", "alpha l1 l2 delta", "alpha l1 l2 grad indices"},
    {"Momentum", "var accum", "lr grad momentum", "lr grad indices momentum", kNesterov},
    {"KerasMomentum", "var accum", "lr grad momentum", "lr grad indices momentum", kNesterov,
     /*has_ref_forms=*/false},
    {"Adagrad", "var accum", "lr grad", "lr grad indices", kUpdateSlots},
    {"AdagradV2", "var accum", "lr epsilon grad", "lr epsilon grad indices", kUpdateSlots},
    {"ProximalAdagrad", "var accum", "lr l1 l2 grad", "lr l1 l2 grad indices"},
    {"AdagradDA", "var gradient_accumulator gradient_squared_accumulator",
     "grad lr l1 l2 global_step", "grad indices lr l1 l2 global_step"},
    {"Adadelta", "var accum accum_update", "lr rho epsilon grad", "lr rho epsilon grad indices"},
    {"AdadeltaUpTo1_4", "var accum accum_update", "lr rho epsilon grad",
     "lr rho epsilon grad indices"},
    {"RMSProp", "var ms mom", "lr rho momentum epsilon grad",
     "lr rho momentum epsilon grad indices"},
    {"CenteredRMSProp", "var mg ms mom", "lr rho momentum epsilon grad",
     "lr rho momentum epsilon grad indices"},
    {"Ftrl", "var accum linear", "grad lr l1 l2 lr_power", "grad indices lr l1 l2 lr_power",
     kScaleLinear},
    {"FtrlV2", "var accum linear", "grad lr l1 l2 l2_shrinkage lr_power",
     "grad indices lr l1 l2 l2_shrinkage lr_power", kScaleLinear},
    {"FtrlV2UpTo1_10", "var accum linear", "grad lr l1 l2 l2_shrinkage lr_power",
     "grad indices lr l1 l2 l2_shrinkage lr_power", kScaleLinear},
    {"Adam", "var m v", "beta1_power beta2_power lr beta1 beta2 epsilon grad", nullptr, kNesterov},
    {"AdamWithAmsgrad", "var m v vhat", "beta1_power beta2_power lr beta1 beta2 epsilon grad",
     nullptr, nullptr, /*has_ref_forms=*/false},
    {"AdaMax", "var m v", "beta1_power lr beta1 beta2 epsilon grad"},
    {"AddSign", "var m", "lr alpha sign_decay beta grad"},
    {"PowerSign", "var m", "lr logbase sign_decay beta grad"},
};

Status OptimizerShape(shape_inference::InferenceContext* context) {
  SymbolicContext c(context);
  const OpDef& def = context->node().registration->def;
  TF_ASSIGN_OR_RETURN(
      const SymbolicShape shape,
      OptimizerInputs(def).CheckShapes(def, [&](int input) { return c.variable_shape(input); }));
  if (c.num_outputs() > 0) c.SetOutput(0, shape);
  return OkStatus();
}

std::vector<std::string> Words(const char* text) { return absl::StrSplit(text, ' '); }

const char* InputType(std::string_view name) {
  if (name == "indices") return "Tindices";
  return name == "global_step" ? "int64" : "T";
}

void RegisterForm(const Optimizer& optimizer, bool is_resource, bool is_sparse) {
  OpDefBuilder op(OptimizerOpName(optimizer.name, is_resource, is_sparse), __FILE__, __LINE__);
  if (IsOldOptimizer(optimizer.name)) op.SetIsInternal();
  for (const std::string& name : Words(optimizer.variables)) {
    op.Input(StrCat(name, is_resource ? ": resource" : ": Ref(T)"));
  }
  for (const std::string& name :
       Words(is_sparse ? optimizer.sparse_inputs : optimizer.dense_inputs)) {
    op.Input(StrCat(name, ": ", InputType(name)));
  }
  if (!is_resource) op.Output("out: Ref(T)");
  op.Attr("T: numbertype");
  if (is_sparse) op.Attr("Tindices: {int32, int64}");
  op.Attr("use_locking: bool = false");
  if (optimizer.flag != nullptr) op.Attr(optimizer.flag);
  RegisterOp(op.Trait(trait::Optimizes{}).SetShapeFn(OptimizerShape));
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const Optimizer& optimizer : kOptimizers) {
    for (const bool is_resource : {false, true}) {
      if (!is_resource && !optimizer.has_ref_forms) continue;
      RegisterForm(optimizer, is_resource, /*is_sparse=*/false);
      if (optimizer.sparse_inputs != nullptr) {
        RegisterForm(optimizer, is_resource, /*is_sparse=*/true);
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace graphrun
