// Shuffles and random numbers, on TensorFlow's streams, and the generators of their seeds.
#include <mutex>

#include "kernels/dataset/building_blocks.h"
#include "kernels/dataset/element_buffer.h"
#include "kernels/dataset/optional_resources.h"
#include "kernels/random/random_source.h"

namespace graphrun::datasets {
namespace {

// Gives each iterator of a dataset its stream: the same one, or one that is seeded by the next two
// words of that. Thread-safe.
class SeedSource {
 public:
  SeedSource(int64_t seed, int64_t seed2, bool varies)
      : first_(FirstPosition(seed, seed2)), seeds_(first_), varies_(varies) {}

  PhiloxWords NextStream() {
    if (!varies_) return PhiloxWords(first_);
    const std::lock_guard lock(mutex_);
    const uint32_t seed = seeds_.Next();
    return PhiloxWords({seed, 0, seeds_.Next()});
  }

 private:
  const Philox first_;
  std::mutex mutex_;
  PhiloxWords seeds_;
  const bool varies_;
};

struct SeedGenerator final : Resource {
  static constexpr std::string_view kKind = "seed generator";

  explicit SeedGenerator(std::shared_ptr<SeedSource> seeds) : seeds(std::move(seeds)) {}

  const std::shared_ptr<SeedSource> seeds;
};

// Those of the node's `seed_generator`. Without one, or with a dummy, new ones from its inputs.
StatusOr<std::shared_ptr<SeedSource>> SeedsOf(const OpCall& call, std::string_view varies_flag,
                                              bool varies_otherwise) {
  if (call.HasInput("seed_generator") && !IsDummyHandle(call.tensor("seed_generator"))) {
    TF_ASSIGN_OR_RETURN(const SeedGenerator* generator,
                        ResourceOf<SeedGenerator>(call.tensor("seed_generator")));
    return generator->seeds;
  }
  if (!call.HasInput("seed")) return std::make_shared<SeedSource>(0, 0, true);
  TF_ASSIGN_OR_RETURN(const int64_t seed, call.Integer("seed"));
  TF_ASSIGN_OR_RETURN(const int64_t seed2, call.Integer("seed2"));
  TF_ASSIGN_OR_RETURN(const bool varies, call.Flag(varies_flag, varies_otherwise));
  return std::make_shared<SeedSource>(seed, seed2, varies);
}

Status NewSeedGenerator(OpCall& call) {
  TF_ASSIGN_OR_RETURN(auto seeds, SeedsOf(call, "reshuffle", true));
  call.ReturnHandle(std::make_shared<SeedGenerator>(std::move(seeds)));
  return OkStatus();
}

class ShuffleIterator final : public Iterator {
 public:
  ShuffleIterator(DatasetPtr input, int64_t capacity, const std::shared_ptr<SeedSource>& seeds)
      : unstarted_(std::move(input)),
        capacity_(capacity),
        random_(seeds->NextStream()),
        held_(unstarted_->spec.types.size()) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (unstarted_ != nullptr) input_ = Cursor(std::exchange(unstarted_, nullptr));
    while (!input_.has_ended() && held_.size() < capacity_) {
      TF_ASSIGN_OR_RETURN(const bool has_element, input_.Next(pull, element));
      if (has_element) TF_RETURN_IF_ERROR(held_.Push(element));
    }
    if (held_.empty()) return false;
    held_.Swap(0, random_.Next() % held_.size());
    held_.PopFront(element);
    return true;
  }

 private:
  DatasetPtr unstarted_;
  Cursor input_;
  const int64_t capacity_;
  PhiloxWords random_;
  ElementBuffer held_;
};

StatusOr<DatasetPtr> Shuffle(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(int64_t capacity, call.Integer("buffer_size"));
  // shuffle(dataset.cardinality()) shuffles all.
  if (capacity == kUnknownCount) capacity = std::numeric_limits<int64_t>::max();
  if (capacity < 1)
    return errors::InvalidArgument("buffer_size must be positive or -2, found ", capacity);
  TF_ASSIGN_OR_RETURN(auto seeds, SeedsOf(call, "reshuffle_each_iteration", true));
  return call.Make<ShuffleIterator>(input->spec, input->cardinality, input, capacity,
                                    std::move(seeds));
}

StatusOr<DatasetPtr> ShuffleAndRepeat(OpCall& call) {
  TF_RETURN_IF_ERROR(call.CheckTunable("count"));
  TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("count"));
  TF_ASSIGN_OR_RETURN(const DatasetPtr shuffled, Shuffle(call));
  return Repeated(call, shuffled, count);
}

class RandomIterator final : public Iterator {
 public:
  explicit RandomIterator(const std::shared_ptr<SeedSource>& seeds)
      : random_(seeds->NextStream()) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    element->resize(1);
    TF_RETURN_IF_ERROR(pull.run->buffers->Allocate(DT_INT64, {}, &element->front()));
    *element->front().data<int64>() = random_.Next();
    return true;
  }

 private:
  PhiloxWords random_;
};

StatusOr<DatasetPtr> RandomNumbers(OpCall& call) {
  TF_ASSIGN_OR_RETURN(auto seeds, SeedsOf(call, "rerandomize_each_iteration", false));
  return call.Make<RandomIterator>({{DT_INT64}, {TensorShape()}}, kEndless, std::move(seeds));
}

REGISTER_DATASET_OP(NewSeedGenerator, "AnonymousSeedGenerator", "AnonymousRandomSeedGenerator");
REGISTER_DATASET_OP(NewDummyHandle, "DummySeedGenerator");
REGISTER_DATASET_OP(DeleteHandle<SeedGenerator>, "DeleteSeedGenerator",
                    "DeleteRandomSeedGenerator");
REGISTER_DATASET_OP(Shuffle, "ShuffleDataset", "ShuffleDatasetV2", "ShuffleDatasetV3");
REGISTER_DATASET_OP(ShuffleAndRepeat, "ShuffleAndRepeatDataset", "ShuffleAndRepeatDatasetV2");
REGISTER_DATASET_OP(RandomNumbers, "RandomDataset", "RandomDatasetV2", "ExperimentalRandomDataset");

}  // namespace
}  // namespace graphrun::datasets
