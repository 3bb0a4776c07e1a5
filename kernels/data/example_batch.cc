// Records are only cut into their entries at first. Those that are asked for are then parsed.
#include "kernels/data/example_batch.h"

#include <climits>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "graphrun/proto/example.pb.h"
#include "runtime/core/protobuf_releases.h"
#include "runtime/io/wire_format.h"

namespace graphrun {

namespace {

using google::protobuf::Arena;

// For each key, the records that have it and their serialised entries, in order.
using Index =
    absl::flat_hash_map<std::string_view, std::vector<std::pair<size_t, std::string_view>>,
                        std::hash<std::string_view>, std::equal_to<>>;

// Calls `visit(payload)` for each string or message in field `number`. False if that does, or if
// the message is malformed.
template <typename Visit>
bool ForEachPayload(std::string_view message, int number, Visit visit) {
  while (!message.empty()) {
    const std::optional<WireField> field = TakeField(&message);
    if (!field) return false;
    if (field->number == number && field->payload && !visit(*field->payload)) return false;
  }
  return true;
}

// Field `number` of the record is a Features or a FeatureLists. Their fields have the same numbers.
bool AddToIndex(std::string_view serialized, int number, size_t record, Index* index) {
  const auto add_entry = [&](std::string_view entry) {
    std::string_view key;
    const bool is_whole = ForEachPayload(entry, proto::Features::Entry::kKeyFieldNumber,
                                         [&key](std::string_view found) {
                                           key = found;
                                           return true;
                                         });
    (*index)[key].emplace_back(record, entry);
    return is_whole;
  };
  return ForEachPayload(serialized, number, [&](std::string_view entries) {
    return ForEachPayload(entries, proto::Features::kFeatureFieldNumber, add_entry);
  });
}

Status Malformed(size_t record, bool is_sequence) {
  return errors::InvalidArgument("record ", record, " is not a serialised ",
                                 is_sequence ? "SequenceExample" : "Example");
}

// DT_INVALID for a feature that is missing or holds no list.
DataType TypeOf(const proto::Feature* feature) {
  if (feature == nullptr) return DT_INVALID;
  if (feature->has_float_list()) return DT_FLOAT;
  if (feature->has_int64_list()) return DT_INT64;
  return feature->has_bytes_list() ? DT_STRING : DT_INVALID;
}

// Fills the values and splits of `column`.
Status Concatenate(const std::vector<const proto::Feature*>& rows, DataType dtype,
                   FeatureColumn* column) {
  for (const proto::Feature* row : rows) {
    const DataType found = TypeOf(row);
    if (found != dtype && found != DT_INVALID)
      return errors::InvalidArgument("expected values of type ", dtype, ", found ", found);
    const int length = found == DT_INVALID
                           ? 0
                           : row->float_list().value_size() + row->int64_list().value_size() +
                                 row->bytes_list().value_size();
    column->splits.push_back(column->splits.back() + length);
  }
  Tensor& values = column->values;
  TF_ASSIGN_OR_RETURN(values, Tensor::Allocate(dtype, {column->splits.back()}));
  for (size_t i = 0; i < rows.size(); ++i) {
    const int64_t start = column->splits[i];
    const DataType found = TypeOf(rows[i]);
    if (found == DT_FLOAT) {
      std::ranges::copy(rows[i]->float_list().value(), values.data<float>() + start);
    } else if (found == DT_INT64) {
      std::ranges::copy(rows[i]->int64_list().value(), values.data<int64>() + start);
    } else if (found == DT_STRING) {
      absl::c_copy(rows[i]->bytes_list().value(), values.data<tstring>() + start);
    }
  }
  return OkStatus();
}

}  // namespace

struct ExampleBatch::Records {
  // The value of each record's entry, which lives in `arena`. Null for those that lack `key`.
  template <typename Entry, typename Value>
  Status Lookup(const Index& index, std::string_view key, Arena* arena,
                std::vector<const Value*>* values) const {
    values->resize(count);
    const auto found = index.find(key);
    if (found == index.end()) return OkStatus();
    for (const auto& [record, bytes] : found->second) {
      Entry* const entry = NewMessage<Entry>(arena);
      if (!entry->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
        return Malformed(record, is_sequence);
      }
      (*values)[record] = &entry->value();
    }
    return OkStatus();
  }

  size_t count = 0;
  bool is_sequence = false;
  Index features;
  Index lists;
};

ExampleBatch::ExampleBatch() : records_(std::make_unique<Records>()) {}
ExampleBatch::ExampleBatch(ExampleBatch&&) noexcept = default;
ExampleBatch::~ExampleBatch() = default;

StatusOr<ExampleBatch> ExampleBatch::Parse(absl::Span<const tstring> serialized, bool is_sequence) {
  ExampleBatch batch;
  Records& records = *batch.records_;
  records.count = serialized.size();
  records.is_sequence = is_sequence;
  using Record = proto::SequenceExample;  // Its context is where an Example has its features.
  for (size_t i = 0; i < serialized.size(); ++i) {
    const std::string_view bytes = serialized[i];
    if (bytes.size() > INT_MAX ||
        !AddToIndex(bytes, Record::kContextFieldNumber, i, &records.features) ||
        (is_sequence && !AddToIndex(bytes, Record::kFeatureListsFieldNumber, i, &records.lists))) {
      return Malformed(i, is_sequence);
    }
  }
  return batch;
}

StatusOr<FeatureColumn> ExampleBatch::Feature(std::string_view key, DataType dtype) const {
  Arena arena;
  std::vector<const proto::Feature*> rows;
  TF_RETURN_IF_ERROR(
      records_->Lookup<proto::Features::Entry>(records_->features, key, &arena, &rows));
  FeatureColumn column;
  for (const proto::Feature* row : rows) {
    column.is_present.push_back(TypeOf(row) != DT_INVALID);
    column.has_kindless |= row != nullptr && !column.is_present.back();
  }
  TF_RETURN_IF_ERROR(Concatenate(rows, dtype, &column));
  return column;
}

StatusOr<FeatureColumn> ExampleBatch::FeatureList(std::string_view key, DataType dtype) const {
  Arena arena;
  std::vector<const proto::FeatureList*> lists;
  TF_RETURN_IF_ERROR(
      records_->Lookup<proto::FeatureLists::Entry>(records_->lists, key, &arena, &lists));
  std::vector<const proto::Feature*> rows;
  FeatureColumn column;
  for (const proto::FeatureList* list : lists) {
    if (list != nullptr) {
      for (const proto::Feature& step : list->feature()) rows.push_back(&step);
    }
    column.is_present.push_back(list != nullptr);
    column.step_splits.push_back(std::ssize(rows));
  }
  TF_RETURN_IF_ERROR(Concatenate(rows, dtype, &column));
  return column;
}

}  // namespace graphrun
