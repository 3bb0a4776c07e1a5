// Rows that are files.
#include <filesystem>

#include "runtime/io/rows/formats.h"

namespace graphrun {
namespace {

std::string NameOfParent(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::absolute(path, ignored).lexically_normal().parent_path().filename();
}

class PathRows : public RowReader {
 public:
  explicit PathRows(std::vector<std::string> paths)
      : paths_(std::make_shared<const std::vector<std::string>>(std::move(paths))) {
    columns_ = {{"file", TableColumn::Role::kContents}, {"folder", TableColumn::Role::kAside}};
    if (!paths_->empty()) columns_[0].sample.Set(TableCell::Kind::kFile, paths_->front());
    place_ = [all = paths_](int64_t number) { return StrCat("'", (*all)[number], "'"); };
  }

  StatusOr<bool> Next(TableRow* row) override {
    if (next_ == std::ssize(*paths_)) return false;
    const std::string& path = (*paths_)[next_];
    StartRow(next_++, row);
    if (TableCell* file = CellOf(0, row)) file->Set(TableCell::Kind::kFile, path);
    if (TableCell* folder = CellOf(1, row)) {
      folder->Set(TableCell::Kind::kString, NameOfParent(path));
    }
    return true;
  }

  double ShareRead() const override {
    return next_ == 0 ? 0 : static_cast<double>(next_) / static_cast<double>(paths_->size());
  }

 private:
  std::shared_ptr<const std::vector<std::string>> paths_;
  int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<RowReader> FileRows(std::vector<std::string> paths) {
  return std::make_unique<PathRows>(std::move(paths));
}

}  // namespace graphrun
