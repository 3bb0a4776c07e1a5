#include "kernels/data/example_batch.h"

#include <climits>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "graphrun/proto/example.pb.h"

namespace graphrun {

namespace {

using google::protobuf::Arena;

// For each key, the records that have it and what they have, in order.
template <typename Value>
using Index = absl::flat_hash_map<std::string_view, std::vector<std::pair<size_t, const Value*>>,
                                  std::hash<std::string_view>, std::equal_to<>>;

template <typename Entries, typename Value>
void AddToIndex(const Entries& entries, size_t record, Index<Value>* index) {
  for (const auto& entry : entries) (*index)[entry.key()].emplace_back(record, &entry.value());
}

// Null for the records that lack `key`.
template <typename Value>
std::vector<const Value*> Lookup(const Index<Value>& index, std::string_view key, size_t records) {
  std::vector<const Value*> values(records);
  if (const auto found = index.find(key); found != index.end()) {
    for (const auto& [record, value] : found->second) values[record] = value;
  }
  return values;
}

template <typename Message>
StatusOr<const Message*> ParseRecord(const tstring& bytes, size_t record, Arena* arena) {
  Message* const message = Arena::CreateMessage<Message>(arena);
  if (bytes.size() <= INT_MAX && message->ParseFromString(bytes)) return message;
  return errors::InvalidArgument("record ", record, " is not a serialised ",
                                 Message::descriptor()->name());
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
  Arena arena;
  size_t count = 0;
  Index<proto::Feature> features;
  Index<proto::FeatureList> lists;
};

ExampleBatch::ExampleBatch() : records_(std::make_unique<Records>()) {}
ExampleBatch::ExampleBatch(ExampleBatch&&) noexcept = default;
ExampleBatch::~ExampleBatch() = default;

StatusOr<ExampleBatch> ExampleBatch::Parse(absl::Span<const tstring> serialized, bool is_sequence) {
  ExampleBatch batch;
  Records& records = *batch.records_;
  records.count = serialized.size();
  for (size_t i = 0; i < serialized.size(); ++i) {
    if (is_sequence) {
      TF_ASSIGN_OR_RETURN(const auto* record,
                          ParseRecord<proto::SequenceExample>(serialized[i], i, &records.arena));
      AddToIndex(record->context().feature(), i, &records.features);
      AddToIndex(record->feature_lists().feature_list(), i, &records.lists);
    } else {
      TF_ASSIGN_OR_RETURN(const auto* record,
                          ParseRecord<proto::Example>(serialized[i], i, &records.arena));
      AddToIndex(record->features().feature(), i, &records.features);
    }
  }
  return batch;
}

StatusOr<FeatureColumn> ExampleBatch::Feature(std::string_view key, DataType dtype) const {
  const std::vector<const proto::Feature*> rows = Lookup(records_->features, key, records_->count);
  FeatureColumn column;
  for (const proto::Feature* row : rows) {
    column.is_present.push_back(TypeOf(row) != DT_INVALID);
    column.has_kindless |= row != nullptr && !column.is_present.back();
  }
  TF_RETURN_IF_ERROR(Concatenate(rows, dtype, &column));
  return column;
}

StatusOr<FeatureColumn> ExampleBatch::FeatureList(std::string_view key, DataType dtype) const {
  std::vector<const proto::Feature*> rows;
  FeatureColumn column;
  for (const proto::FeatureList* list : Lookup(records_->lists, key, records_->count)) {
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
