// What a request asks for, whichever protocol it came by.
#ifndef GRAPHRUN_SERVER_PROTOCOL_WORK_H_
#define GRAPHRUN_SERVER_PROTOCOL_WORK_H_

#include <functional>
#include <string>
#include <vector>

#include "server/models/catalog.h"

namespace graphrun::server {

struct Work {
  std::vector<Call> calls;

  // Makes the body of the reply from the results of each call.
  std::function<StatusOr<std::string>(const Work& work, const std::vector<Tensors>& results)>
      encode;

  // Runs the calls one after the other, and encodes their results.
  StatusOr<std::string> Do(const Cancellation& cancellation) const {
    std::vector<Tensors> results;
    for (const Call& call : calls) {
      TF_ASSIGN_OR_RETURN(results.emplace_back(), call.Run(cancellation));
    }
    return encode(*this, results);
  }
};

// What requests are decoded against.
struct DecodeContext {
  std::function<StatusOr<std::shared_ptr<ModelVersion>>(const serving::ModelSpec& spec)> find;

  // For the tensors of one request, which can be far larger than its bytes.
  size_t max_tensor_bytes = size_t{512} << 20;

  // A signature must state the method by which it is called.
  bool checks_method_names = false;

  TensorFields fields = TensorFields::kTyped;  // Of the tensors in a reply by gRPC.
};

// A call, without feeds, of the signature that `spec` names. `code` is the error's if there is
// none.
StatusOr<Call> CallOf(const DecodeContext& context, const serving::ModelSpec& spec,
                      std::string_view method, StatusCode code);

// The position of an input, which the call has no feed for yet.
StatusOr<int> FindInput(const Call& call, std::string_view key);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_WORK_H_
