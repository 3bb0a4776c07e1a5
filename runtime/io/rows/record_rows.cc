// Rows that are TFRecords.
#include <algorithm>

#include "graphrun/proto/example.pb.h"
#include "runtime/io/records/record_formats.h"
#include "runtime/io/rows/formats.h"
#include "runtime/io/rows/keyed_rows.h"

namespace graphrun {
namespace {

// One value is a scalar. A feature without any is absent.
template <typename T, typename List>
Status SetFromList(const List& values, TableCell* cell) {
  if (values.empty()) return OkStatus();
  const TensorShape shape = values.size() == 1 ? TensorShape() : TensorShape({values.size()});
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(DataTypeToEnum<T>::value, shape));
  std::copy(values.begin(), values.end(), tensor.data<T>());
  cell->Set(std::move(tensor));
  return OkStatus();
}

Status SetFromFeature(const proto::Feature& feature, TableCell* cell) {
  if (feature.has_float_list()) return SetFromList<float>(feature.float_list().value(), cell);
  if (feature.has_int64_list()) return SetFromList<int64>(feature.int64_list().value(), cell);
  return SetFromList<tstring>(feature.bytes_list().value(), cell);
}

// Column 0 is the whole record.
class RecordRows : public KeyedRows {
 public:
  explicit RecordRows(RowSource source) : stream_(std::move(source.stream)) {
    columns_ = {{"", TableColumn::Role::kRecord}};
    place_ = PlaceIn(source.name, "record");
  }

  Status Start() {
    TF_RETURN_IF_ERROR(LookAhead());
    if (columns_.size() == 1 && !holds_examples_) {
      columns_[0].name = "record";
      columns_[0].role = TableColumn::Role::kContents;
    }
    return OkStatus();
  }

  double ShareRead() const override { return stream_.ShareRead(); }

 private:
  StatusOr<bool> ReadRecord(Record* record) override {
    record->number = ++count_;
    return ReadTfRecord(stream_.bytes.get(), &record->bytes);
  }

  Status Split(const std::string& bytes) override {
    if (TableCell* whole = CellFor(size_t{0})) whole->Set(TableCell::Kind::kString, bytes);
    if (!is_looking_ahead() && !WantsFeatures()) return OkStatus();
    if (!example_.ParseFromString(bytes)) {
      return errors::InvalidArgument("it is no tf.train.Example");
    }
    holds_examples_ |= example_.has_features();
    for (const proto::Features::Entry& entry : example_.features().feature()) {
      TableCell* const cell = CellFor(entry.key());
      if (cell != nullptr) TF_RETURN_IF_ERROR(SetFromFeature(entry.value(), cell));
    }
    return OkStatus();
  }

  bool WantsFeatures() const {
    for (size_t column = 1; column < columns_.size(); ++column) {
      if (IsSelected(column)) return true;
    }
    return false;
  }

  PlainStream stream_;
  proto::Example example_;
  bool holds_examples_ = false;
  int64_t count_ = 0;
};

}  // namespace

OpenedRows OpenRecordRows(RowSource source) {
  auto reader = std::make_unique<RecordRows>(std::move(source));
  TF_RETURN_IF_ERROR(reader->Start());
  return reader;
}

}  // namespace graphrun
