// The datasets that put what a function returns in the place of each element.
#include "kernels/dataset/building_blocks.h"
#include "kernels/dataset/element_buffer.h"
#include "runtime/core/machine.h"

namespace graphrun::datasets {
namespace {

// In TensorFlow 1, a function could end its dataset by reading past the end of something.
StatusOr<bool> AfterFailedCall(const Status& failure, bool may_end) {
  if (!errors::IsOutOfRange(failure)) return failure;
  if (may_end) return false;
  return errors::InvalidArgument("the function ran out of range: ", failure.message());
}

class MapIterator final : public Iterator {
 public:
  MapIterator(const DatasetPtr& input, ElementFunction function, bool may_end)
      : input_(input), function_(std::move(function)), may_end_(may_end) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (!has_element.value_or(false)) return has_element;
    const Status status = function_.Call(pull, element);
    return status.ok() ? true : AfterFailedCall(status, may_end_);
  }

 private:
  Cursor input_;
  ElementFunction function_;
  const bool may_end_;
};

StatusOr<DatasetPtr> Map(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_RETURN_IF_ERROR(call.CheckTunable("num_parallel_calls"));
  const ElementSpec spec = call.DeclaredSpec();
  TF_ASSIGN_OR_RETURN(ElementFunction function, call.Function("f", "other_arguments", spec.types));
  const bool may_end = !call.attr("preserve_cardinality").b();
  return call.Make<MapIterator>(spec, may_end ? kUnknownCount : input->cardinality, input,
                                std::move(function), may_end);
}

StatusOr<DatasetPtr> MapAndBatch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr mapped, Map(call));
  return Batched(call, mapped);
}

// The function takes and returns the state before the element.
class ScanIterator final : public Iterator {
 public:
  ScanIterator(const DatasetPtr& input, ElementFunction function, Element state, ElementSpec spec,
               bool may_end)
      : input_(input),
        function_(std::move(function)),
        state_(std::move(state)),
        spec_(std::move(spec)),
        may_end_(may_end) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (!has_element.value_or(false)) return has_element;
    // The state is copied, since it goes on after an error.
    if (const Status status = function_.Call(pull, state_, element); !status.ok())
      return AfterFailedCall(status, may_end_);
    const auto state_end = element->begin() + std::ssize(state_);
    std::move(element->begin(), state_end, state_.begin());
    element->erase(element->begin(), state_end);
    TF_RETURN_IF_ERROR(spec_.Check(*element));
    return true;
  }

 private:
  Cursor input_;
  ElementFunction function_;
  Element state_;
  const ElementSpec spec_;
  const bool may_end_;
};

StatusOr<DatasetPtr> Scan(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(Element state, call.Tensors("initial_state"));
  const ElementSpec spec = call.DeclaredSpec();
  DataTypeVector results = spec.types;
  const DataTypeSlice state_types = call.attr("Tstate").types();
  results.insert(results.begin(), state_types.begin(), state_types.end());
  TF_ASSIGN_OR_RETURN(ElementFunction function, call.Function("f", "other_arguments", results));
  const bool may_end = !call.attr("preserve_cardinality").b();
  return call.Make<ScanIterator>(spec, may_end ? kUnknownCount : input->cardinality, input,
                                 std::move(function), std::move(state), spec, may_end);
}

// Goes round `cycle` places, and takes up to `block` elements at each. A place without a dataset
// gets the one that the function makes of the input's next element.
class InterleaveIterator final : public Iterator {
 public:
  InterleaveIterator(const DatasetPtr& input, ElementFunction function, ElementSpec spec,
                     int64_t cycle, int64_t block)
      : input_(input),
        function_(std::move(function)),
        spec_(std::move(spec)),
        unvisited_(cycle - 1),
        block_(block) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (true) {
      if (taken_ == block_) TF_RETURN_IF_ERROR(MoveOn());
      if (current_.has_ended()) {
        TF_ASSIGN_OR_RETURN(const bool has_input, input_.Next(pull, element));
        if (has_input) {
          TF_ASSIGN_OR_RETURN(current_, function_.CallForCursor(pull, element, spec_));
        } else if (waiting_.empty()) {
          return false;
        }
      }
      TF_ASSIGN_OR_RETURN(const bool has_element, current_.Next(pull, element));
      taken_ = has_element ? taken_ + 1 : block_;
      if (has_element) return true;
    }
  }

 private:
  Status MoveOn() {
    constexpr int64_t kBytesOfPlace = 1024;  // A guess at a few iterators.
    const bool is_new = unvisited_ > 0 && !input_.has_ended();
    if (is_new) TF_RETURN_IF_ERROR(charge_.Add(kBytesOfPlace));
    taken_ = 0;
    if (!current_.has_ended() || !input_.has_ended()) waiting_.push_back(std::move(current_));
    current_ = Cursor();
    if (is_new) {
      --unvisited_;
    } else if (!waiting_.empty()) {
      current_ = std::move(waiting_.front());
      waiting_.pop_front();
    }
    return OkStatus();
  }

  Cursor input_;
  ElementFunction function_;
  const ElementSpec spec_;
  Cursor current_;
  std::deque<Cursor> waiting_;  // The other places, from the one whose turn comes first.
  int64_t unvisited_;           // The places that come before those, in the first round.
  const int64_t block_;
  int64_t taken_ = 0;
  MemoryCharge charge_;
};

StatusOr<DatasetPtr> Interleaved(OpCall& call, int64_t cycle, int64_t block) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(ElementFunction function,
                      call.Function("f", "other_arguments", {DT_VARIANT}));
  const ElementSpec spec = call.DeclaredSpec();
  // In TensorFlow, only the parallel ops pass on that their input has no end.
  const bool is_endless = input->cardinality == kEndless && call.HasInput("num_parallel_calls");
  return call.Make<InterleaveIterator>(spec, is_endless ? kEndless : kUnknownCount, input,
                                       std::move(function), spec, cycle, block);
}

StatusOr<DatasetPtr> FlatMap(OpCall& call) {
  return Interleaved(call, 1, std::numeric_limits<int64_t>::max());
}

// TensorFlow's, which decides the order. It would run three threads for each place of a cycle.
int64_t DefaultCycleLength(const OpCall& call) {
  const int64_t cores = MachineCores();
  if (!call.HasInput("num_parallel_calls")) return cores;
  const int64_t calls = *call.Integer("num_parallel_calls");
  return calls == kAutotune ? (cores + 2) / 3 : std::min(calls, cores);
}

StatusOr<DatasetPtr> Interleave(OpCall& call) {
  TF_RETURN_IF_ERROR(call.CheckTunable("cycle_length"));
  TF_RETURN_IF_ERROR(call.CheckTunable("num_parallel_calls"));
  TF_ASSIGN_OR_RETURN(int64_t cycle, call.Integer("cycle_length"));
  TF_ASSIGN_OR_RETURN(const int64_t block, call.Integer("block_length", 1));
  if (cycle == kAutotune) cycle = DefaultCycleLength(call);
  return Interleaved(call, cycle, block);
}

REGISTER_DATASET_OP(Map, "MapDataset", "ExperimentalMapDataset", "ParallelMapDataset",
                    "ParallelMapDatasetV2");
REGISTER_DATASET_OP(MapAndBatch, "MapAndBatchDataset", "ExperimentalMapAndBatchDataset");
REGISTER_DATASET_OP(Scan, "ScanDataset", "ExperimentalScanDataset");
REGISTER_DATASET_OP(FlatMap, "FlatMapDataset");
REGISTER_DATASET_OP(Interleave, "InterleaveDataset", "ParallelInterleaveDataset",
                    "ExperimentalParallelInterleaveDataset", "LegacyParallelInterleaveDatasetV2",
                    "ParallelInterleaveDatasetV2", "ParallelInterleaveDatasetV3",
                    "ParallelInterleaveDatasetV4");

}  // namespace
}  // namespace graphrun::datasets
