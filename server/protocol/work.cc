#include "server/protocol/work.h"

namespace graphrun::server {

StatusOr<Call> CallOf(const DecodeContext& context, const serving::ModelSpec& spec,
                      std::string_view method, StatusCode code) {
  TF_ASSIGN_OR_RETURN(std::shared_ptr<ModelVersion> version, context.find(spec));
  TF_ASSIGN_OR_RETURN(const ServedSignature* signature,
                      version->FindSignature(spec.signature_name(), code));
  const std::string& stated = signature->method;
  const bool fits = stated == method || (method == kPredictMethod &&
                                         (stated == kClassifyMethod || stated == kRegressMethod));
  if (context.checks_method_names && !fits) {
    return errors::InvalidArgument("the signature '", signature->name, "' is for '", stated,
                                   "', not for '", method, "'");
  }
  return Call(std::move(version), signature);
}

StatusOr<int> FindInput(const Call& call, std::string_view key) {
  const int position = PositionOf(call.signature->inputs, key);
  if (position < 0) {
    return errors::InvalidArgument("there is no input '", key, "'; the signature has ",
                                   ListKeys(call.signature->inputs));
  }
  if (call.feeds[position].IsInitialized())
    return errors::InvalidArgument("the input '", key, "' is given twice");
  return position;
}

}  // namespace graphrun::server
