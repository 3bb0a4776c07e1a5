#include "runtime/io/format_tensor.h"

#include <algorithm>
#include <vector>

#include "runtime/core/opaque_types.h"
#include "runtime/io/escape.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

constexpr int64_t kMaxElements = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kMaxStringBytes = 1000;
constexpr size_t kLineWidth = 100;

// Among the indices of an axis, stands for those left out.
constexpr int64_t kGap = -1;

std::string StringText(std::string_view bytes) {
  if (bytes.size() <= kMaxStringBytes) return Quoted(bytes);
  constexpr size_t kEdgeBytes = 32;
  return StrCat(Quoted(bytes.substr(0, kEdgeBytes)), "...",
                Quoted(bytes.substr(bytes.size() - kEdgeBytes)), " (", bytes.size(), " bytes)");
}

std::string ElementText(const Tensor& tensor, int64_t index) {
  if (HoldsNumbers(tensor.dtype())) return NumberText(tensor, index);
  if (tensor.dtype() == DT_STRING) return StringText(tensor.data<tstring>()[index]);
  if (tensor.dtype() == DT_RESOURCE) {
    return StrCat("<resource ", Quoted(tensor.data<ResourceHandle>()[index].name()), ">");
  }
  return StrCat("<", tensor.dtype(), ">");
}

// For each axis, the indices to show. Inner axes are served first, and the outer ones show less
// where the edges of many axes would still be too much.
std::vector<Dims> ShownIndices(const TensorShape& shape) {
  const bool elide = shape.num_elements() > kMaxElements;
  std::vector<Dims> shown(shape.dims());
  int64_t budget = kMaxElements;
  for (int axis = shape.dims() - 1; axis >= 0; --axis) {
    const int64_t size = shape.dim_size(axis);
    const int64_t count = elide ? std::min({size, 2 * kEdgeItems, budget}) : size;
    const int64_t tail = count / 2;
    for (int64_t i = 0; i < count - tail; ++i) shown[axis].push_back(i);
    if (count < size) shown[axis].push_back(kGap);
    for (int64_t i = size - tail; i < size; ++i) shown[axis].push_back(i);
    budget /= count;
  }
  return shown;
}

class Printer {
 public:
  explicit Printer(const Tensor& tensor) : tensor_(tensor), shown_(ShownIndices(tensor.shape())) {}

  std::string Print() {
    // The first pass only finds the width of the columns.
    PrintList(0, 0);
    out_.clear();
    PrintList(0, 0);
    return out_;
  }

 private:
  void PrintList(int axis, int64_t list_index) {
    const int axes_below = tensor_.dims() - axis - 1;
    out_ += '[';
    bool is_first = true;
    for (const int64_t i : shown_[axis]) {
      const int64_t index = list_index * tensor_.dim_size(axis) + i;
      if (!is_first) Separate(axis, axes_below);
      is_first = false;
      if (i == kGap) {
        out_ += "...";
      } else if (axes_below > 0) {
        PrintList(axis + 1, index);
      } else {
        PrintElement(index);
      }
    }
    out_ += ']';
  }

  void Separate(int axis, int axes_below) {
    out_ += ',';
    const size_t column = out_.size() - (out_.rfind('\n') + 1);
    if (axes_below == 0 && column + 1 + widest_ + tensor_.dims() <= kLineWidth) {
      out_ += ' ';
      return;
    }
    out_ += axes_below > 1 ? "\n\n" : "\n";
    out_.append(axis + 1, ' ');
  }

  void PrintElement(int64_t index) {
    const std::string text = ElementText(tensor_, index);
    widest_ = std::max(widest_, text.size());
    const bool has_columns = tensor_.NumElements() > tensor_.shape().dim_sizes().back() ||
                             (widest_ + 2) * shown_.back().size() > kLineWidth;
    if (has_columns && HoldsNumbers(tensor_.dtype())) out_.append(widest_ - text.size(), ' ');
    out_ += text;
  }

  const Tensor& tensor_;
  const std::vector<Dims> shown_;
  size_t widest_ = 0;
  std::string out_;
};

}  // namespace

std::string FormatType(DataType dtype, const PartialTensorShape& shape) {
  const std::string type = dtype == DT_INVALID ? "unknown dtype" : DataTypePythonName(dtype);
  if (shape.unknown_rank()) return type + " of unknown shape";
  return StrCat(type, " ", shape.dims() == 0 ? "scalar" : shape.DebugString());
}

std::string FormatValues(const Tensor& tensor) {
  if (tensor.NumElements() == 0) return "[]";
  if (tensor.dims() == 0) return ElementText(tensor, 0);
  return Printer(tensor).Print();
}

}  // namespace graphrun
