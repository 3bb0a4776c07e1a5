// The datasets that are made of several others, or of one several times.
#include "kernels/dataset/building_blocks.h"
#include "ops/dataset/dataset_parts.h"

namespace graphrun::datasets {
namespace {

// Starting a shuffle takes seeds, so each epoch starts just when it does in TensorFlow.
class RepeatIterator final : public Iterator {
 public:
  RepeatIterator(DatasetPtr input, int64_t count, bool starts_once_more)
      : dataset_(std::move(input)), left_(count), starts_once_more_(starts_once_more) {
    if (count > 0) input_ = Cursor(dataset_);
  }

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (left_ != 0) {
      if (input_.has_ended()) {
        input_ = Cursor(dataset_);
        is_epoch_empty_ = true;
      }
      TF_ASSIGN_OR_RETURN(const bool has_element, input_.Next(pull, element));
      if (has_element) {
        is_epoch_empty_ = false;
        return true;
      }
      if (left_ < 0 && is_epoch_empty_) break;
      if (left_ > 0) --left_;
    }
    if (starts_once_more_) input_ = Cursor(dataset_);
    return false;
  }

 private:
  const DatasetPtr dataset_;
  Cursor input_;
  int64_t left_;
  const bool starts_once_more_;
  bool is_epoch_empty_ = true;
};

StatusOr<DatasetPtr> Repeat(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const int64_t count, call.Integer("count"));
  // As TensorFlow's repeat does, unless its rewrites drop it or fuse it with a shuffle.
  const bool starts_once_more = count > 1 && input->node->trait<OnlyShuffles>() == nullptr;
  return Repeated(call, input, count, starts_once_more);
}

class ConcatenateIterator final : public Iterator {
 public:
  ConcatenateIterator(const DatasetPtr& first, DatasetPtr second)
      : input_(first), second_(std::move(second)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (has_element.value_or(true) || second_ == nullptr) return has_element;
    input_ = Cursor(std::exchange(second_, nullptr));
    return input_.Next(pull, element);
  }

 private:
  Cursor input_;
  DatasetPtr second_;
};

StatusOr<DatasetPtr> Concatenate(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr first, call.Input());
  TF_ASSIGN_OR_RETURN(const DatasetPtr second, call.Input("another_dataset"));
  TF_RETURN_IF_ERROR(first->spec.CheckTypes(second->spec.types));
  int64_t count = 0;
  if (first->cardinality == kEndless || second->cardinality == kEndless) {
    count = kEndless;
  } else if (first->cardinality < 0 || second->cardinality < 0 ||
             __builtin_add_overflow(first->cardinality, second->cardinality, &count)) {
    count = kUnknownCount;
  }
  return call.Make<ConcatenateIterator>(call.SpecOf(first->spec.types), count, first, second);
}

std::vector<Cursor> StartAll(const std::vector<DatasetPtr>& datasets) {
  return {datasets.begin(), datasets.end()};
}

class ZipIterator final : public Iterator {
 public:
  explicit ZipIterator(const std::vector<DatasetPtr>& inputs) : inputs_(StartAll(inputs)) {}

  // All inputs move on, so that they stay in step after an error and a cache sees its end.
  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (has_ended_) return false;
    element->clear();
    Status status;
    for (Cursor& input : inputs_) {
      const StatusOr<bool> has_part = input.Next(pull, &part_);
      if (!has_part.ok()) {
        if (!IsErrorOfData(has_part.status())) return has_part;
        if (!has_ended_) status.Update(has_part.status());
      } else if (*has_part) {
        std::ranges::move(part_, std::back_inserter(*element));
      } else {
        has_ended_ = true;
      }
    }
    pull.is_error_named = !status.ok();
    TF_RETURN_IF_ERROR(status);
    return !has_ended_;
  }

 private:
  std::vector<Cursor> inputs_;
  Element part_;
  bool has_ended_ = false;
};

StatusOr<DatasetPtr> Zip(OpCall& call) {
  TF_ASSIGN_OR_RETURN(std::vector<DatasetPtr> inputs, call.Inputs("input_datasets"));
  DataTypeVector types;
  int64_t count = kEndless;
  for (const DatasetPtr& input : inputs) {
    types.insert(types.end(), input->spec.types.begin(), input->spec.types.end());
    if (input->cardinality == kEndless) continue;
    count = count == kEndless ? input->cardinality : std::min(count, input->cardinality);
  }
  TF_RETURN_IF_ERROR(call.DeclaredSpec().CheckTypes(types));
  return call.Make<ZipIterator>(call.DeclaredSpec(), count, std::move(inputs));
}

// The selector's elements say from which input the next one comes.
class DirectedIterator final : public Iterator {
 public:
  DirectedIterator(const DatasetPtr& selector, const std::vector<DatasetPtr>& inputs,
                   bool stops_early)
      : selector_(selector),
        inputs_(StartAll(inputs)),
        ends_left_(stops_early ? 1 : std::ssize(inputs)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (ends_left_ > 0) {
      StatusOr<bool> has_element = selector_.Next(pull, element);
      if (!has_element.value_or(false)) return has_element;
      const Tensor& choice = element->front();
      if (choice.dims() != 0)
        return errors::InvalidArgument("the selector must give scalars, found ", choice);
      const int64_t index = *choice.data<int64>();
      if (index < 0 || index >= std::ssize(inputs_))
        return errors::InvalidArgument("the selector chose dataset ", index, " of ",
                                       inputs_.size());
      if (inputs_[index].has_ended()) continue;
      has_element = inputs_[index].Next(pull, element);
      if (has_element.value_or(true)) return has_element;
      --ends_left_;
    }
    return false;
  }

 private:
  Cursor selector_;
  std::vector<Cursor> inputs_;
  int64_t ends_left_;
};

StatusOr<DatasetPtr> DirectedInterleave(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr selector, call.Input("selector_input_dataset"));
  TF_RETURN_IF_ERROR(errors::WithContext(
      ElementSpec({DT_INT64}, {TensorShape()}).Check(selector->spec), "the selector"));
  TF_ASSIGN_OR_RETURN(std::vector<DatasetPtr> inputs, call.Inputs("data_input_datasets"));
  TF_ASSIGN_OR_RETURN(const bool stops_early, call.Flag("stop_on_empty_dataset"));
  const ElementSpec spec = call.SpecOf(inputs.front()->spec.types);
  int64_t count = kUnknownCount;
  for (const DatasetPtr& input : inputs) {
    TF_RETURN_IF_ERROR(spec.CheckTypes(input->spec.types));
    if (input->cardinality == kEndless) count = kEndless;
  }
  return call.Make<DirectedIterator>(spec, count, selector, std::move(inputs), stops_early);
}

REGISTER_DATASET_OP(Repeat, "RepeatDataset");
REGISTER_DATASET_OP(Concatenate, "ConcatenateDataset");
REGISTER_DATASET_OP(Zip, "ZipDataset");
REGISTER_DATASET_OP(DirectedInterleave, "DirectedInterleaveDataset",
                    "ExperimentalDirectedInterleaveDataset");

}  // namespace

DatasetPtr Repeated(const OpCall& call, const DatasetPtr& input, int64_t count,
                    bool starts_once_more) {
  int64_t total = input->cardinality;
  if (count == 0 || total == 0) {
    total = 0;
  } else if (count < 0) {
    total = kEndless;
  } else if (total > 0 && __builtin_mul_overflow(total, count, &total)) {
    total = kUnknownCount;
  }
  return call.Make<RepeatIterator>(input->spec, total, input, count, starts_once_more);
}

}  // namespace graphrun::datasets
