// Messages are written directly, which takes a fraction of the time that building them would.
// proto/example.proto has the numbers of the fields.
#include "runtime/scoring/example_feed.h"

#include <algorithm>

#include "runtime/io/little_endian.h"

namespace graphrun {
namespace {

void AppendField(int number, std::string_view payload, std::string* message) {
  constexpr int kLengthDelimited = 2;
  AppendVarint(number << 3 | kLengthDelimited, message);
  AppendVarint(payload.size(), message);
  *message += payload;
}

std::string EncodeFeature(const Tensor& values) {
  std::string list;
  if (values.dtype() == DT_STRING) {
    for (const tstring& text : values.values<tstring>()) AppendField(1, text, &list);
  } else if (values.dtype() == DT_FLOAT) {
    AppendField(1, values.tensor_data(), &list);
  } else {
    std::string packed;
    for (const int64 number : values.values<int64>()) AppendVarint(number, &packed);
    AppendField(1, packed, &list);
  }
  std::string feature;
  AppendField(values.dtype() == DT_STRING ? 1 : values.dtype() == DT_FLOAT ? 2 : 3, list, &feature);
  return feature;
}

}  // namespace

ExampleFeed::ExampleFeed(const PartialTensorShape& shape, std::unique_ptr<RowFeed> record,
                         std::vector<Feature> features)
    : RowFeed(DT_STRING, PartialTensorShape(Dims(std::max(shape.dims(), 0), 1))),
      record_(std::move(record)),
      features_(std::move(features)) {}

StatusOr<Tensor> ExampleFeed::Value(const TableRow& row) const {
  TF_ASSIGN_OR_RETURN(Tensor value, Tensor::Allocate(DT_STRING, {1}));
  if (record_ != nullptr) TF_RETURN_IF_ERROR(record_->Store(row, value, 0));
  std::string entries;
  std::string entry;
  for (const Feature& feature : features_) {
    TF_ASSIGN_OR_RETURN(const Tensor values, feature.values->Value(row));
    if (!values.IsInitialized()) continue;
    entry.clear();
    AppendField(1, feature.key, &entry);
    AppendField(2, EncodeFeature(values), &entry);
    AppendField(1, entry, &entries);
  }
  // Messages that follow each other are merged, and of two entries with one key the last counts.
  if (!entries.empty()) AppendField(1, entries, value.data<tstring>());
  return value.Reshaped(TensorShape(shape().dim_sizes()));
}

}  // namespace graphrun
