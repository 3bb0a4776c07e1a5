#include "runtime/inspect/deviation.h"

#include "runtime/inspect/distance.h"

namespace graphrun {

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
    if (!HasDistances(got[i].dtype())) continue;
    TF_ASSIGN_OR_RETURN(const Distance distance, MeasureDistance(got[i], exact[i]));
    deviations.push_back({call.fetches[i], distance.relative, distance.counts_elements});
  }
  return deviations;
}

}  // namespace graphrun
