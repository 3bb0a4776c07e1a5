#include "runtime/inspect/deviation.h"

#include <cmath>

#include "runtime/registry/kernel_runner.h"

namespace graphrun {
namespace {

StatusOr<Tensor> CastToDoubles(const Tensor& tensor) {
  TF_ASSIGN_OR_RETURN(
      const NodeInfoPtr cast,
      MakeNodeInfoForInputs("output", "Cast", {{"DstT", DT_DOUBLE}}, {tensor.dtype()}));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, EvaluateNode(cast, {tensor}));
  return outputs.front();
}

double RelativeDistance(absl::Span<const double> got, absl::Span<const double> exact) {
  double squared_distance = 0;
  double squared_length = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (std::isfinite(got[i]) && std::isfinite(exact[i])) {
      squared_distance += (got[i] - exact[i]) * (got[i] - exact[i]);
      squared_length += exact[i] * exact[i];
    } else if (got[i] != exact[i] && !(std::isnan(got[i]) && std::isnan(exact[i]))) {
      return INFINITY;
    }
  }
  return squared_distance == 0 ? 0 : std::sqrt(squared_distance / squared_length);
}

double ShareThatDiffers(const Tensor& got, const Tensor& exact) {
  const size_t size = got.dtype() == DT_STRING ? 0 : DataTypeSize(got.dtype());
  const auto element = [size](const Tensor& tensor, int64_t i) {
    return tensor.dtype() == DT_STRING ? std::string_view(tensor.data<tstring>()[i])
                                       : tensor.tensor_data().substr(i * size, size);
  };
  double count = 0;
  for (int64_t i = 0; i < got.NumElements(); ++i) count += element(got, i) != element(exact, i);
  return count == 0 ? 0 : count / static_cast<double>(got.NumElements());
}

}  // namespace

StatusOr<std::vector<Deviation>> DeviationsFromFloat32(Session& session, const CallSignature& call,
                                                       absl::Span<const Tensor> feeds,
                                                       const RunOptions& options) {
  std::vector<Tensor> got;
  std::vector<Tensor> exact;
  TF_ASSIGN_OR_RETURN(const auto reduced, session.Prepare(call));
  TF_RETURN_IF_ERROR(reduced->Run(feeds, &got, options));
  TF_ASSIGN_OR_RETURN(const auto plain, session.WithPrecision(Precision::kFloat32).Prepare(call));
  TF_RETURN_IF_ERROR(plain->Run(feeds, &exact, options));

  std::vector<Deviation> deviations;
  for (size_t i = 0; i < got.size(); ++i) {
    const DataType dtype = got[i].dtype();
    if (dtype != DT_STRING && !DataTypeCanUseMemcpy(dtype)) continue;
    Deviation& deviation =
        deviations.emplace_back(Deviation{call.fetches[i], 1, !DataTypeIsFloating(dtype)});
    if (got[i].shape() != exact[i].shape()) continue;
    if (deviation.counts_elements) {
      deviation.amount = ShareThatDiffers(got[i], exact[i]);
      continue;
    }
    TF_ASSIGN_OR_RETURN(const Tensor first, CastToDoubles(got[i]));
    TF_ASSIGN_OR_RETURN(const Tensor second, CastToDoubles(exact[i]));
    deviation.amount = RelativeDistance(first.values<double>(), second.values<double>());
  }
  return deviations;
}

}  // namespace graphrun
