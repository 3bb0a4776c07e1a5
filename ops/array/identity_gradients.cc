// Ops that hand on a value hand back its gradient as it is, even if that is sparse.
#include "runtime/graph/gradient.h"

namespace graphrun::build {
namespace {

Gradients HandBack(const ForwardOp& op) {
  Gradients gradients;
  for (int i = 0; i < op.num_outputs(); ++i) gradients.push_back(op.incoming(i));
  return gradients;
}

REGISTER_GRADIENT("Identity", HandBack);
REGISTER_GRADIENT("IdentityN", HandBack);
REGISTER_GRADIENT("RefIdentity", HandBack);
REGISTER_GRADIENT("Snapshot", HandBack);
REGISTER_GRADIENT("PlaceholderWithDefault", HandBack);
REGISTER_GRADIENT("EnsureShape", HandBack);
REGISTER_GRADIENT("GuaranteeConst", HandBack);
REGISTER_GRADIENT("Print", HandBack);
REGISTER_GRADIENT("ReadVariableOp", HandBack);

REGISTER_NOT_DIFFERENTIABLE("StopGradient");

REGISTER_GRADIENT("PreventGradient", [](const ForwardOp& op) -> Gradients {
  throw BuildError(
      errors::InvalidArgument("the graph forbids a gradient here: ", op.attr("message").s()));
});

}  // namespace
}  // namespace graphrun::build
