#include "kernels/plain_weights.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "kernels/cpu/strided_copy.h"

namespace graphrun {

PlainWeights::PlainWeights(const AttrMap& attrs)
    : constant_(attrs.at("weights").tensor()), id_(constant_.id()) {
  const AttrValue* order = attrs.Find("weight_order");
  if (order == nullptr || absl::c_is_sorted(order->ints())) return;
  order_.assign(order->ints().begin(), order->ints().end());
  is_transposed_matrix_ = order_.size() == 2 && attrs.at("summed_axes").i() == 1;
  id_ = id_.With(order->fingerprint());
}

StatusOr<Tensor> PlainWeights::LoadInOrder() const {
  TF_ASSIGN_OR_RETURN(const Tensor stored, LoadAsStored());
  if (order_.empty()) return stored;
  TF_ASSIGN_OR_RETURN(Tensor ordered, Tensor::Allocate(DT_FLOAT, {size()}));
  CopyFromView(stored, StridedView(stored.shape()).Permute(order_), &ordered);
  return ordered;
}

SharedTensor PlainWeights::AreFinite(WeightCache* cache) const {
  const Fingerprint key = constant_.id().With("are finite");
  if (SharedTensor known = cache->Find(key)) return known;
  const StatusOr<Tensor> weights = LoadAsStored();
  Tensor answer(DT_BOOL, TensorShape());
  *answer.data<bool>() = weights.ok() && absl::c_all_of(weights->values<float>(), [](float weight) {
                           return std::isfinite(weight);
                         });
  return cache->Insert(key, std::move(answer));
}

}  // namespace graphrun
