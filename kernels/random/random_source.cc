#include "kernels/random/random_source.h"

#include <atomic>
#include <random>

#include "kernels/scalars.h"
#include "kernels/state/variable_access.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/savable.h"

namespace graphrun {
namespace {

Status CheckAlgorithm(int64_t id) {
  constexpr int64_t kThreeFry = 2;
  constexpr int64_t kAutomatic = 3;
  if (id == kPhiloxAlgorithm || id == kAutomatic) return OkStatus();
  return errors::InvalidArgument("the only algorithm is Philox (1), found ",
                                 id == kThreeFry ? "ThreeFry" : StrCat(id));
}

// The variable holds the two words of the counter, and the key. For an op that is not told the
// algorithm, that comes first.
StatusOr<Philox> TakeFromVariable(OpKernelContext* context, uint64_t blocks) {
  const bool holds_algorithm = context->num_inputs() == 2;
  if (!holds_algorithm) {
    TF_ASSIGN_OR_RETURN(const int64 id, ScalarInput<int64>(context, 1, "the algorithm"));
    TF_RETURN_IF_ERROR(CheckAlgorithm(id));
  }
  TF_ASSIGN_OR_RETURN(const WritableVariables variables,
                      WritableVariables::Lock(context, 1, DT_INT64));
  const int first = holds_algorithm ? 1 : 0;
  Tensor& state = variables[0];
  if (state.dims() != 1 || state.NumElements() < first + 3) {
    return errors::InvalidArgument("variable '", variables.name(0),
                                   "' must be a vector of at least ", first + 3,
                                   " numbers, found shape ", state.shape());
  }
  if (holds_algorithm) TF_RETURN_IF_ERROR(CheckAlgorithm(*state.data<int64>()));
  int64* const words = state.data<int64>() + first;
  const Philox stream = {static_cast<uint64_t>(words[2]), static_cast<uint64_t>(words[0]),
                         static_cast<uint64_t>(words[1])};
  const Philox next = stream.Advanced(blocks);
  words[0] = static_cast<int64>(next.counter_low);
  words[1] = static_cast<int64>(next.counter_high);
  return stream;
}

StatusOr<Philox> StreamOfKey(const Tensor& key, const Tensor& counter, const Tensor& algorithm) {
  if (algorithm.dims() != 0) {
    return errors::InvalidArgument("alg must be a scalar, found ", algorithm);
  }
  TF_RETURN_IF_ERROR(CheckAlgorithm(*algorithm.data<int32>()));
  if (key.shape() != TensorShape({1}) || counter.dims() != 1 || counter.NumElements() < 2) {
    return errors::InvalidArgument("key must have shape [1] and counter [2], found ", key.shape(),
                                   " and ", counter.shape());
  }
  return Philox{*key.data<uint64>(), counter.data<uint64>()[0], counter.data<uint64>()[1]};
}

}  // namespace

Philox FirstPosition(uint64_t seed, uint64_t seed2) {
  if (seed != 0 || seed2 != 0) return {seed, 0, seed2};
  std::random_device entropy;
  return {Philox::Join(entropy(), entropy()), 0, Philox::Join(entropy(), entropy())};
}

StatusOr<Philox> StreamOfSeed(const Tensor& seed) {
  if (seed.shape() != TensorShape({2})) {
    return errors::InvalidArgument("seed must have shape [2], found ", seed.shape());
  }
  // Scrambling lets the user choose seeds that are alike.
  constexpr uint64_t kScramblingKey = Philox::Join(0x3ec8f720, 0x02461e29);
  const Dims values = IntegerValues(seed);
  const Philox::Block mixed =
      Philox{kScramblingKey, static_cast<uint64_t>(values[0]), static_cast<uint64_t>(values[1])}
          .Generate();
  return Philox{Philox::Join(mixed[0], mixed[1]), 0, Philox::Join(mixed[2], mixed[3])};
}

struct RandomSource::State final : Savable {
  State(uint64_t seed, uint64_t seed2) : first(FirstPosition(seed, seed2)) {}

  StatusOr<std::vector<Tensor>> Save() override {
    return std::vector{Tensor::Scalar<uint64>(used_blocks)};
  }

  Status Load(const std::vector<Tensor>& tensors) override {
    const Tensor& count = tensors.front();
    if (count.dtype() != DT_UINT64 || count.dims() != 0) {
      return errors::InvalidArgument("expected a number of blocks, found ", count);
    }
    used_blocks = *count.data<uint64>();
    return OkStatus();
  }

  const Philox first;
  std::atomic<uint64_t> used_blocks = 0;
};

RandomSource::RandomSource(OpKernelConstruction* context) {
  const NodeInfo& node = *context->node();
  if (node.InputRange("resource").ok()) {
    uses_variable_ = true;
  } else if (node.registration->def.is_stateful) {
    const int64_t seed = node.attrs.at("seed").i();
    const int64_t seed2 = node.attrs.at("seed2").i();
    // Nodes of different functions may have one name.
    const std::string container = StrCat(node.op, ":", seed, ":", seed2);
    state_ =
        EnvironmentOf(context).resources->LookupOrCreate<State>(container, node.name, seed, seed2);
    if (seed == 0 && seed2 == 0) return;
    OP_REQUIRES_OK(context, TrackState(EnvironmentOf(context).resources,
                                       {"stream", container, node.name}, state_));
  } else if (const StatusOr<ArgRange> range = node.InputRange("seed"); range.ok()) {
    seed_input_ = range->begin;
  }
}

StatusOr<Philox> RandomSource::Take(OpKernelContext* context, uint64_t blocks) const {
  if (state_ != nullptr) return state_->first.Advanced(state_->used_blocks.fetch_add(blocks));
  if (uses_variable_) return TakeFromVariable(context, blocks);
  if (seed_input_ >= 0) return StreamOfSeed(context->input(seed_input_));
  return StreamOfKey(context->input(1), context->input(2), context->input(3));
}

}  // namespace graphrun
