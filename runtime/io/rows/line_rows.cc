// Rows that are lines of text.
#include "runtime/io/records/record_formats.h"
#include "runtime/io/rows/formats.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

class LineRows : public RowReader {
 public:
  explicit LineRows(RowSource source) : source_(std::move(source)) {
    columns_ = {{"text", TableColumn::Role::kContents}, {"line", TableColumn::Role::kAside}};
    place_ = PlaceIn(source_.name, "line");
  }

  StatusOr<bool> Next(TableRow* row) override {
    const int64_t previous = line_;
    do {
      TF_ASSIGN_OR_RETURN(const bool has_line, ReadLine(source_.stream.bytes.get(), &text_));
      if (!has_line) return false;
      ++line_;
    } while (WithoutSpaces(text_).empty());
    if (line_ > previous + 1 && source_.note) {
      source_.note(StrCat("the empty lines of ", source_.name,
                          " are no rows; the column 'line' has each row's line"));
    }

    StartRow(line_, row);
    if (FindInvalidUtf8(text_) != std::string::npos) {
      row->fault = errors::InvalidArgument("it is not UTF-8; save the file in that encoding");
    }
    if (TableCell* text = CellOf(0, row)) text->Set(TableCell::Kind::kString, text_);
    if (TableCell* line = CellOf(1, row)) line->Set(TableCell::Kind::kJson, StrCat(line_));
    return true;
  }

  double ShareRead() const override { return source_.stream.ShareRead(); }

 private:
  RowSource source_;
  std::string text_;
  int64_t line_ = 0;
};

}  // namespace

OpenedRows OpenLineRows(RowSource source) { return std::make_unique<LineRows>(std::move(source)); }

}  // namespace graphrun
