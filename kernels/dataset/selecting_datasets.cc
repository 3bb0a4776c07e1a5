// The datasets that leave out some of their input's elements, or none.
#include "absl/container/flat_hash_set.h"
#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/element_buffer.h"

namespace graphrun::datasets {
namespace {

// Settings for threads and rewrites, of which there are none.
StatusOr<DatasetPtr> Unchanged(OpCall& call) {
  if (call.HasInput("buffer_size"))
    TF_RETURN_IF_ERROR(call.Integer("buffer_size", kAutotune).status());
  for (const char* threads : {"num_threads", "max_intra_op_parallelism"}) {
    if (call.HasInput(threads)) TF_RETURN_IF_ERROR(call.Integer(threads, 0).status());
  }
  return DatasetIn(call.context()->input(0));
}

class TakeIterator final : public Iterator {
 public:
  TakeIterator(const DatasetPtr& input, int64_t count)
      : input_(count == 0 ? Cursor() : Cursor(input)), left_(count) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (left_ == 0) return false;
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (has_element.ok()) --left_;
    return has_element;
  }

 private:
  Cursor input_;
  int64_t left_;
};

StatusOr<DatasetPtr> Take(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("count"));
  if (count < 0) return input;
  const int64_t all = input->cardinality;
  return call.Make<TakeIterator>(input->spec, all == kEndless ? count : std::min(all, count), input,
                                 count);
}

// Gives the element at `first`, and then one in every `step`.
class StrideIterator final : public Iterator {
 public:
  StrideIterator(const DatasetPtr& input, int64_t first, int64_t step)
      : input_(first < 0 ? Cursor() : Cursor(input)), to_skip_(first), step_(step) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    for (const int64_t stretch = to_skip_;; --to_skip_) {
      StatusOr<bool> has_element = input_.Next(pull, element);
      // As in TensorFlow, an error among the elements to skip starts their count again.
      if (!has_element.ok() && to_skip_ > 0 && IsErrorOfData(has_element.status()))
        to_skip_ = stretch;
      if (!has_element.value_or(false)) return has_element;
      if (to_skip_ == 0) break;
    }
    to_skip_ = step_ - 1;
    return true;
  }

 private:
  Cursor input_;
  int64_t to_skip_;
  const int64_t step_;
};

// A negative count skips all.
StatusOr<DatasetPtr> Skip(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("count"));
  int64_t left = input->cardinality;
  if (left >= 0) left = count < 0 ? 0 : std::max<int64_t>(left - count, 0);
  return call.Make<StrideIterator>(input->spec, left, input, count, int64_t{1});
}

// Fails if the input has fewer elements than `least`, or more than `most`.
class CountCheckIterator final : public Iterator {
 public:
  CountCheckIterator(const DatasetPtr& input, int64_t least, int64_t most, Status failure)
      : input_(input), least_(least), most_(most), failure_(std::move(failure)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    TF_ASSIGN_OR_RETURN(const bool has_element, input_.Next(pull, element));
    if (has_element ? ++count_ <= most_ : count_ >= least_) return has_element;
    return errors::Make(failure_.code(), {failure_.message(), ", but it has ",
                                          has_element ? "at least " : "", count_});
  }

 private:
  Cursor input_;
  const int64_t least_;
  const int64_t most_;
  const Status failure_;
  int64_t count_ = 0;
};

constexpr int64_t kAnyCount = std::numeric_limits<int64_t>::max();

StatusOr<DatasetPtr> Shard(OpCall& call) {
  TF_ASSIGN_OR_RETURN(DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const int64_t shards, call.Integer("num_shards", 1));
  TF_ASSIGN_OR_RETURN(const int64_t index, call.Integer("index", 0));
  if (index >= shards)
    return errors::InvalidArgument("index must be below num_shards, ", shards, ", found ", index);
  const int64_t all = input->cardinality;
  if (call.attr("require_non_empty").b()) {
    input = call.Make<CountCheckIterator>(
        input->spec, all, input, shards, kAnyCount,
        errors::InvalidArgument("the dataset needs an element for each of ", shards, " shards"));
  }
  return call.Make<StrideIterator>(input->spec,
                                   all < 0 ? all : all / shards + (index < all % shards ? 1 : 0),
                                   input, index, shards);
}

StatusOr<DatasetPtr> AssertCardinality(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("cardinality", kUnknownCount));
  const int64_t bound = count == kEndless ? kAnyCount : count;
  return call.Make<CountCheckIterator>(
      input->spec, count, input, bound, bound,
      errors::FailedPrecondition("the dataset should have ",
                                 count == kEndless ? "no end" : StrCat(count, " elements")));
}

class IgnoreErrorsIterator final : public Iterator {
 public:
  explicit IgnoreErrorsIterator(const DatasetPtr& input) : input_(input) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      StatusOr<bool> has_element = input_.Next(pull, element);
      if (has_element.ok() || !IsErrorOfData(has_element.status())) return has_element;
    }
  }

 private:
  Cursor input_;
};

StatusOr<DatasetPtr> IgnoreErrors(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  return call.Make<IgnoreErrorsIterator>(input->spec, kUnknownCount, input);
}

class UniqueIterator final : public Iterator {
 public:
  explicit UniqueIterator(const DatasetPtr& input) : input_(input) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      StatusOr<bool> has_element = input_.Next(pull, element);
      if (!has_element.value_or(false)) return has_element;
      std::string key = KeyOf(element->front());
      if (seen_.contains(key)) continue;
      TF_RETURN_IF_ERROR(charge_.Add(std::ssize(key) + 3 * int64_t{sizeof(key)}));
      seen_.insert(std::move(key));
      return true;
    }
  }

 private:
  static std::string KeyOf(const Tensor& tensor) {
    std::string key = DimsString(tensor.shape().dim_sizes());
    if (tensor.dtype() != DT_STRING) return key.append(tensor.tensor_data());
    for (const tstring& text : tensor.values<tstring>()) key += StrCat(text.size(), ":", text);
    return key;
  }

  Cursor input_;
  absl::flat_hash_set<std::string> seen_;
  MemoryCharge charge_;
};

StatusOr<DatasetPtr> Unique(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  const DataTypeVector& types = input->spec.types;
  if (types.size() != 1 ||
      (types[0] != DT_INT32 && types[0] != DT_INT64 && types[0] != DT_STRING)) {
    return errors::InvalidArgument(
        "the elements must be one tensor of int32, int64 or string, found (", StrJoin(types, ", "),
        ")");
  }
  return call.Make<UniqueIterator>(input->spec, kUnknownCount, input);
}

class PredicateIterator final : public Iterator {
 public:
  enum class IfFalse { kSkip, kEnd };

  PredicateIterator(const DatasetPtr& input, ElementFunction predicate, IfFalse if_false)
      : input_(input), predicate_(std::move(predicate)), if_false_(if_false) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      StatusOr<bool> has_element = input_.Next(pull, element);
      if (!has_element.value_or(false)) return has_element;
      TF_ASSIGN_OR_RETURN(const bool holds, predicate_.CallForScalar<bool>(pull, *element));
      if (holds || if_false_ == IfFalse::kEnd) return holds;
      for (Tensor& tensor : *element) pull.run->buffers->Recycle(&tensor);
    }
  }

 private:
  Cursor input_;
  ElementFunction predicate_;
  const IfFalse if_false_;
};

StatusOr<DatasetPtr> ByPredicate(OpCall& call, PredicateIterator::IfFalse if_false) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_RETURN_IF_ERROR(call.CheckTunable("num_parallel_calls"));
  TF_ASSIGN_OR_RETURN(ElementFunction predicate,
                      call.Function("predicate", "other_arguments", {DT_BOOL}));
  return call.Make<PredicateIterator>(input->spec, kUnknownCount, input, std::move(predicate),
                                      if_false);
}

StatusOr<DatasetPtr> Filter(OpCall& call) {
  return ByPredicate(call, PredicateIterator::IfFalse::kSkip);
}

StatusOr<DatasetPtr> TakeWhile(OpCall& call) {
  return ByPredicate(call, PredicateIterator::IfFalse::kEnd);
}

REGISTER_DATASET_OP(Unchanged, "PrefetchDataset", "OptionsDataset", "FinalizeDataset",
                    "RewriteDataset", "ModelDataset", "OptimizeDataset", "OptimizeDatasetV2",
                    "MaxIntraOpParallelismDataset", "ExperimentalMaxIntraOpParallelismDataset",
                    "PrivateThreadPoolDataset", "ExperimentalPrivateThreadPoolDataset",
                    "NonSerializableDataset", "ExperimentalNonSerializableDataset",
                    "WrapDatasetVariant", "UnwrapDatasetVariant");
REGISTER_DATASET_OP(Take, "TakeDataset");
REGISTER_DATASET_OP(Skip, "SkipDataset");
REGISTER_DATASET_OP(Shard, "ShardDataset");
REGISTER_DATASET_OP(AssertCardinality, "AssertCardinalityDataset");
REGISTER_DATASET_OP(IgnoreErrors, "IgnoreErrorsDataset", "ExperimentalIgnoreErrorsDataset");
REGISTER_DATASET_OP(Unique, "UniqueDataset", "ExperimentalUniqueDataset");
REGISTER_DATASET_OP(Filter, "FilterDataset", "ParallelFilterDataset");
REGISTER_DATASET_OP(TakeWhile, "TakeWhileDataset", "ExperimentalTakeWhileDataset");

}  // namespace
}  // namespace graphrun::datasets
