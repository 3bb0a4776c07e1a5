// Classify and Regress, which take tf.train.Example messages.
#ifndef GRAPHRUN_SERVER_PROTOCOL_EXAMPLES_H_
#define GRAPHRUN_SERVER_PROTOCOL_EXAMPLES_H_

#include "server/protocol/work.h"

namespace graphrun::server {

// `method` is kClassifyMethod or kRegressMethod.
StatusOr<Call> CallOnExamples(const DecodeContext& context, const serving::ModelSpec& spec,
                              std::string_view method, const serving::Input& input);

// Of the results of such a call.
StatusOr<serving::ClassificationResult> ClassificationOf(const Call& call, const Tensors& results);
StatusOr<serving::RegressionResult> RegressionOf(const Call& call, const Tensors& results);

}  // namespace graphrun::server

#endif  // GRAPHRUN_SERVER_PROTOCOL_EXAMPLES_H_
