// Rows along the first axis of NumPy's arrays.
#include <algorithm>

#include "runtime/io/npy.h"
#include "runtime/io/npz.h"
#include "runtime/io/rows/formats.h"

namespace graphrun {
namespace {

// Decodes one array in blocks of rows.
class ArrayCursor {
 public:
  explicit ArrayCursor(PlainStream stream) : stream_(std::move(stream)) {}

  // Reads the header and the first block.
  Status Start() {
    constexpr size_t kLongestHeader = 1 << 16;
    TF_ASSIGN_OR_RETURN(const std::string_view head, stream_.bytes->Peek(kLongestHeader));
    std::string_view rest = head;
    TF_ASSIGN_OR_RETURN(header_, TakeNpyHeader(&rest));
    data_offset_ = head.size() - rest.size();
    if (header_.shape.dims() == 0) return errors::InvalidArgument("it is one value, without rows");
    if (rows() == 0) return OkStatus();
    items_in_row_ = header_.shape.num_elements() / rows();
    if (items_in_row_ == 0) return errors::InvalidArgument("its rows hold nothing");
    if (header_.shape.num_elements() > INT64_MAX / 2 / header_.item_size) return Truncated();
    if (header_.is_fortran_order) {
      TF_ASSIGN_OR_RETURN(whole_, stream_.Rest());
      const size_t size = header_.shape.num_elements() * header_.item_size;
      if (whole_->size() - data_offset_ < size) return Truncated();
    } else {
      stream_.bytes->Consume(data_offset_);
    }
    return ReadBlock(0);
  }

  int64_t rows() const { return header_.shape.dim_size(0); }

  // Rows must be asked for in order.
  StatusOr<Tensor> Row(int64_t row) {
    if (row == block_start_ + block_.dim_size(0)) TF_RETURN_IF_ERROR(ReadBlock(row));
    return block_.SubSlice(row - block_start_);
  }

 private:
  Status Truncated() const {
    return errors::DataLoss("the file is truncated: it is too short for the shape ", header_.shape);
  }

  Status ReadBlock(int64_t start) {
    // In Fortran's order a block takes a read for each column, so it is larger.
    const int64_t block_bytes = header_.is_fortran_order ? 4 << 20 : 64 << 10;
    const int64_t row_bytes = items_in_row_ * header_.item_size;
    const int64_t count = std::clamp<int64_t>(block_bytes / row_bytes, 1, rows() - start);
    NpyHeader part = header_;
    part.shape.set_dim(0, count);
    std::string gathered;
    std::string_view bytes;
    if (header_.is_fortran_order) {
      for (int64_t column = 0; column < items_in_row_; ++column) {
        const size_t offset = data_offset_ + (column * rows() + start) * header_.item_size;
        const size_t size = count * header_.item_size;
        TF_ASSIGN_OR_RETURN(const std::string items, whole_->Read({offset, size}));
        gathered += items;
      }
      bytes = gathered;
    } else {
      TF_ASSIGN_OR_RETURN(bytes, stream_.bytes->Peek(count * row_bytes));
      if (std::ssize(bytes) < count * row_bytes) return Truncated();
      stream_.bytes->Consume(count * row_bytes);
    }
    TF_ASSIGN_OR_RETURN(block_, DecodeNpyItems(part, bytes));
    block_start_ = start;
    // A checksum may follow the last row.
    if (start + count == rows()) return stream_.bytes->Peek(1).status();
    return OkStatus();
  }

  PlainStream stream_;
  std::shared_ptr<const InputFile> whole_;  // For Fortran's order.
  NpyHeader header_;
  size_t data_offset_ = 0;
  int64_t items_in_row_ = 0;
  Tensor block_;
  int64_t block_start_ = 0;
};

class ArrayRows : public RowReader {
 public:
  explicit ArrayRows(const std::string& name) { place_ = PlaceIn(name, "row"); }

  // An array that cannot be read matters only if it is selected. Returns why it cannot.
  Status Add(const std::string& name, TableColumn::Role role, PlainStream stream) {
    ArrayCursor& array = arrays_.emplace_back(std::move(stream));
    const Status status = array.Start();
    faults_.push_back(errors::WithContext(status, "array '", name, "'"));
    TableColumn& column = columns_.emplace_back(TableColumn{name, role});
    if (status.ok() && array.rows() > 0) column.sample.Set(*array.Row(0));
    return status;
  }

  StatusOr<bool> Next(TableRow* row) override {
    if (next_ == 0) TF_RETURN_IF_ERROR(CountRows());
    if (next_ == rows_) return false;
    StartRow(next_ + 1, row);
    for (size_t column = 0; column < columns_.size(); ++column) {
      TableCell* const cell = CellOf(column, row);
      if (cell == nullptr) continue;
      TF_ASSIGN_OR_RETURN(Tensor values, arrays_[column].Row(next_));
      cell->Set(std::move(values));
    }
    ++next_;
    return true;
  }

  double ShareRead() const override {
    return next_ == 0 ? 0 : static_cast<double>(next_) / static_cast<double>(rows_);
  }

 private:
  Status CountRows() {
    const TableColumn* first = nullptr;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (!IsSelected(column)) continue;
      TF_RETURN_IF_ERROR(faults_[column]);
      if (first != nullptr && arrays_[column].rows() != rows_) {
        return errors::InvalidArgument("array '", first->name, "' has ", rows_, " rows, but '",
                                       columns_[column].name, "' has ", arrays_[column].rows());
      }
      first = &columns_[column];
      rows_ = arrays_[column].rows();
    }
    return OkStatus();
  }

  std::vector<ArrayCursor> arrays_;
  std::vector<Status> faults_;
  int64_t rows_ = 0;
  int64_t next_ = 0;
};

}  // namespace

OpenedRows OpenArrayRows(RowSource source) {
  auto reader = std::make_unique<ArrayRows>(source.name);
  TF_ASSIGN_OR_RETURN(const std::string_view head, source.stream.bytes->Peek(kNpyMagic.size()));
  if (!IsZip(head)) {
    TF_RETURN_IF_ERROR(reader->Add("value", TableColumn::Role::kContents, source.stream));
    return reader;
  }
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<const InputFile> archive, source.stream.Rest());
  TF_ASSIGN_OR_RETURN(const std::vector<NpzMember> members, OpenNpzMembers(archive));
  for (const NpzMember& member : members) {
    if (member.name == "[Content_Types].xml" || member.name == "mimetype") {
      return errors::InvalidArgument("this is a spreadsheet or a document; save it as CSV");
    }
    const auto bytes = std::make_shared<ByteStream>(member.bytes);
    reader->Add(member.name, TableColumn::Role::kOrdinary, {bytes, bytes}).IgnoreError();
  }
  return reader;
}

}  // namespace graphrun
