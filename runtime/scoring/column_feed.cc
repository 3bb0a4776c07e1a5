#include "runtime/scoring/column_feed.h"

#include <algorithm>

#include "runtime/core/input_file.h"
#include "runtime/io/audio_feed.h"
#include "runtime/io/escape.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/rows/cell_values.h"
#include "runtime/io/rows/input_paths.h"
#include "runtime/io/wav.h"

namespace graphrun {
namespace {

// The bytes of a picture or a recording that a record or an array holds, or null.
const tstring* EncodedMediaIn(const TableCell& cell) {
  if (cell.kind == TableCell::Kind::kString) {
    return IsWav(cell.text) || DetectImageFormat(cell.text).ok() ? &cell.text : nullptr;
  }
  if (cell.kind != TableCell::Kind::kTensor || cell.tensor.dtype() != DT_STRING ||
      cell.tensor.NumElements() != 1) {
    return nullptr;
  }
  const tstring* const bytes = cell.tensor.data<tstring>();
  return IsWav(*bytes) || DetectImageFormat(*bytes).ok() ? bytes : nullptr;
}

bool ExpectsList(const PartialTensorShape& shape) {
  return !shape.unknown_rank() && shape.num_elements() != 1;
}

Dims SizesBesidesOnes(DimsView sizes) {
  Dims others(sizes.begin(), sizes.end());
  others.erase(std::remove(others.begin(), others.end(), 1), others.end());
  return others;
}

// A flat list takes any shape of its size. An array only gains or loses axes of size 1, since one
// with its axes in another order has the right size too.
StatusOr<Tensor> FitToRow(const Tensor& value, const PartialTensorShape& shape) {
  if (shape.IsCompatibleWith(value.shape())) return value;
  Dims sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  if (std::ranges::count(sizes, kUnknownDim) == 1) {
    int64_t& open = *std::ranges::find(sizes, kUnknownDim);
    open = 1;
    open = value.NumElements() / std::max<int64_t>(TensorShape(sizes).num_elements(), 1);
  }
  const TensorShape fitted(sizes);
  const Dims own = SizesBesidesOnes(value.shape().dim_sizes());
  if (fitted.num_elements() == value.NumElements() &&
      (own.size() <= 1 || own == SizesBesidesOnes(sizes))) {
    return value.Reshaped(fitted);
  }
  if (own.size() <= 1 && shape.IsFullyDefined()) {
    return errors::InvalidArgument("expected ", shape.num_elements(),
                                   shape.num_elements() == 1 ? " value" : " values", ", found ",
                                   value.NumElements());
  }
  return errors::InvalidArgument("expected the shape ", shape, ", found ", value.shape());
}

Status InColumn(const Status& status, const ColumnFeedSpec::Part& part) {
  if (status.ok() || part.column.empty()) return status;
  return errors::WithContext(status, "column '", part.column, "'");
}

}  // namespace

const TableCell* ColumnFeed::CellFor(const Part& part, const TableRow& row) const {
  if (part.position >= 0 && !IsMissing(row.cells[part.position], dtype())) {
    return &row.cells[part.position];
  }
  return part.fallback.kind == TableCell::Kind::kAbsent ? nullptr : &part.fallback;
}

Status ColumnFeed::Missing(const Part& part) const {
  return InColumn(errors::InvalidArgument("there is no value; --default ",
                                          ShellWord(spec_.name + "=VALUE"), " would give one"),
                  part);
}

Status ColumnFeed::StoreParts(const TableRow& row, Tensor& tensor, int64_t start) const {
  for (const Part& part : spec_.parts) {
    const TableCell* const cell = CellFor(part, row);
    if (cell == nullptr) return Missing(part);
    TF_RETURN_IF_ERROR(InColumn(StoreCell(*cell, spec_.number_style, tensor, start++), part));
  }
  return OkStatus();
}

StatusOr<Tensor> ColumnFeed::Value(const TableRow& row) const {
  const auto has_value = [&](const Part& part) { return CellFor(part, row) != nullptr; };
  if (spec_.may_be_absent && std::ranges::none_of(spec_.parts, has_value)) return Tensor();
  if (spec_.parts.size() > 1) {
    TF_ASSIGN_OR_RETURN(Tensor values, Tensor::Allocate(dtype(), {std::ssize(spec_.parts)}));
    TF_RETURN_IF_ERROR(StoreParts(row, values, 0));
    return FitToRow(values, shape());
  }
  const Part& part = spec_.parts.front();
  const TableCell* const cell = CellFor(part, row);
  if (cell == nullptr) return Missing(part);
  StatusOr<Tensor> value = ValueOfCell(*cell, cell == &part.fallback);
  if (value.ok()) value = FitToRow(*value, shape());
  TF_RETURN_IF_ERROR(InColumn(value.status(), part));
  return value;
}

Status ColumnFeed::Store(const TableRow& row, Tensor& batch, int64_t index) const {
  const int64_t count = std::ssize(spec_.parts);
  const TableCell* const first = CellFor(spec_.parts.front(), row);
  const bool is_file = first != nullptr && first->kind == TableCell::Kind::kFile;
  if (is_file || count * batch.dim_size(0) != batch.NumElements()) {
    return RowFeed::Store(row, batch, index);
  }
  return StoreParts(row, batch, index * count);
}

StatusOr<Tensor> ColumnFeed::ValueOfCell(const TableCell& cell, bool is_fallback) const {
  if (cell.kind == TableCell::Kind::kFile) {
    TF_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(cell.text));
    return DecodeMedia(bytes, NamesRecording(cell.text));
  }
  if (const tstring* bytes = dtype() == DT_STRING ? nullptr : EncodedMediaIn(cell)) {
    return DecodeMedia(*bytes, IsWav(*bytes));
  }
  TF_ASSIGN_OR_RETURN(const Tensor values,
                      ValuesOfCell(cell, dtype(), spec_.number_style, ExpectsList(shape())));
  TensorShape known;
  if (!is_fallback || values.NumElements() != 1 || !shape().AsTensorShape(&known) ||
      known.num_elements() <= 1) {
    return values;
  }
  return StackRows(std::vector<Tensor>(known.num_elements(), values.Reshaped({})));
}

StatusOr<Tensor> ColumnFeed::DecodeMedia(std::string_view bytes, bool is_recording) const {
  if (is_recording && dtype() != DT_STRING) {
    return DecodeAudioFeed(bytes, dtype(), shape(), spec_.note);
  }
  const FeedTarget target = {spec_.name, dtype(),
                             spec_.has_batch_axis ? WithBatch(shape()) : shape()};
  // The note has the picture's size, so each would be another.
  const WarningHandler note_once = [this](const std::string& message) {
    if (!has_noted_image_.exchange(true) && spec_.note) spec_.note(message);
  };
  TF_ASSIGN_OR_RETURN(const Tensor value,
                      DecodeImageFeed(bytes, target, spec_.image_options,
                                      has_noted_image_ ? WarningHandler() : note_once));
  return spec_.has_batch_axis && value.dims() > 0 ? value.SubSlice(0) : value;
}

bool CellFits(const TableCell& sample, DataType dtype, const PartialTensorShape& shape,
              NumberStyle style, bool exactly) {
  const StatusOr<Tensor> value = ValuesOfCell(sample, dtype, style, ExpectsList(shape));
  if (!value.ok() || !FitToRow(*value, shape).ok()) return false;
  return !exactly || shape.IsFullyDefined() || value->dims() == shape.dims();
}

bool HasBatchAxis(const PartialTensorShape& shape, DataType dtype, int64_t count,
                  const TableCell& sample, NumberStyle style) {
  const bool is_file = sample.kind == TableCell::Kind::kFile;
  // The ops that decode a file take a scalar.
  if (shape.dims() <= 0) return shape.unknown_rank() && !(is_file && dtype == DT_STRING);
  const tstring* const bytes = EncodedMediaIn(sample);
  if (is_file || bytes != nullptr) {
    if (dtype == DT_STRING) return true;
    const bool is_recording = is_file ? NamesRecording(sample.text) : IsWav(*bytes);
    return is_recording ? HoldsBatchOfRecordings(shape) : HoldsBatchOfImages(shape);
  }
  const PartialTensorShape row = WithoutBatch(shape);
  if (count > 1) return row.num_elements() == count || shape.num_elements() != count;
  // Words without brackets are one value, or a mistake, rather than all of an open first axis.
  const bool is_list = sample.kind == TableCell::Kind::kTensor ||
                       WithoutSpaces(sample.text).starts_with('[') || shape.IsFullyDefined();
  return IsMissing(sample, dtype) || !is_list || CellFits(sample, dtype, row, style) ||
         !CellFits(sample, dtype, shape, style, /*exactly=*/true);
}

}  // namespace graphrun
