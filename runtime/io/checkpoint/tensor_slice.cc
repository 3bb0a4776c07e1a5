#include "runtime/io/checkpoint/tensor_slice.h"

#include <algorithm>
#include <bit>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "graphrun/proto/checkpoint.pb.h"

namespace graphrun {
namespace {

// Keys are made of codes whose bytes sort as their values do.

// Its length, and then its bytes, the most significant first.
void AppendUnsigned(uint8_t value, std::string* key) {
  if (value > 0) key->push_back(1);
  key->push_back(static_cast<char>(value));
}

// Two's complement in n bytes, with the first n bits inverted.
void AppendSigned(int64_t value, std::string* key) {
  const int size = static_cast<int>(std::bit_width<uint64_t>(value < 0 ? ~value : value)) / 7 + 1;
  for (int i = 0; i < size; ++i) {
    const int64_t byte = value >> std::min(8 * (size - 1 - i), 63);
    const int inverted_bits = std::clamp(size - 8 * i, 0, 8);
    key->push_back(static_cast<char>(byte ^ (0xff00 >> inverted_bits)));
  }
}

void AppendText(std::string_view text, std::string* key) {
  for (const char c : text) {
    key->push_back(c);
    if (c == '\0' || c == '\xff') key->push_back(static_cast<char>(~c));
  }
  key->append({'\0', '\1'});
}

// The position, within the tensor that holds `slice`, of the element at `index` of the full tensor.
int64_t Position(const TensorSlice& slice, DimsView index) {
  int64_t position = 0;
  for (int axis = 0; axis < slice.shape().dims(); ++axis) {
    position = position * slice.shape().dim_size(axis) + index[axis] - slice.starts()[axis];
  }
  return position;
}

}  // namespace

TensorSlice::TensorSlice(const TensorShape& full_shape)
    : full_shape_(full_shape),
      starts_(full_shape.dims(), 0),
      lengths_(full_shape.dims(), kAll),
      shape_(full_shape) {}

StatusOr<TensorSlice> TensorSlice::Make(const TensorShape& full_shape, Dims starts, Dims lengths) {
  TF_RETURN_IF_ERROR(full_shape.Validate());
  TensorSlice slice(full_shape);
  bool fits = std::ssize(starts) == full_shape.dims() && starts.size() == lengths.size();
  for (int axis = 0; fits && axis < full_shape.dims(); ++axis) {
    const int64_t size = full_shape.dim_size(axis);
    const int64_t length = lengths[axis] == kAll ? size : lengths[axis];
    fits = starts[axis] >= 0 && length >= 0 && starts[axis] <= size - length;
    slice.shape_.set_dim(axis, length);
  }
  if (!fits) {
    return errors::InvalidArgument("the slice that starts at [", StrJoin(starts, ","),
                                   "] with lengths [", StrJoin(lengths, ","),
                                   "] does not lie within the shape ", full_shape);
  }
  slice.starts_ = std::move(starts);
  slice.lengths_ = std::move(lengths);
  return slice;
}

StatusOr<TensorSlice> TensorSlice::FromProto(const TensorShape& full_shape,
                                             const proto::TensorSliceProto& slice) {
  Dims starts;
  Dims lengths;
  for (const proto::TensorSliceProto::Extent& extent : slice.extent()) {
    starts.push_back(extent.start());
    lengths.push_back(extent.has_length() ? extent.length() : kAll);
  }
  return Make(full_shape, std::move(starts), std::move(lengths));
}

StatusOr<std::optional<TensorSlice>> TensorSlice::Parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
  const std::vector<std::string> extents = absl::StrSplit(words.back(), ':', absl::SkipEmpty());
  words.pop_back();

  bool is_valid = !words.empty();
  Dims sizes;
  for (const std::string& word : words) is_valid &= absl::SimpleAtoi(word, &sizes.emplace_back());
  Dims starts;
  Dims lengths;
  for (const std::string& extent : extents) {
    starts.push_back(0);
    lengths.push_back(kAll);
    if (extent == "-") continue;
    const size_t comma = extent.find(',');
    is_valid &= comma != std::string::npos &&
                absl::SimpleAtoi(extent.substr(0, comma), &starts.back()) &&
                absl::SimpleAtoi(extent.substr(comma + 1), &lengths.back()) && lengths.back() >= 0;
  }
  if (!is_valid) {
    return errors::InvalidArgument("expected a shape and a slice such as '10 4 6,2:-', found '",
                                   text, "'");
  }
  TF_ASSIGN_OR_RETURN(TensorSlice slice, Make(TensorShape(sizes), starts, lengths));
  return slice;
}

TensorSlice TensorSlice::Intersect(const TensorSlice& other) const {
  TensorSlice common(full_shape_);
  for (int axis = 0; axis < full_shape_.dims(); ++axis) {
    const int64_t start = std::max(starts_[axis], other.starts_[axis]);
    const int64_t end = std::min(starts_[axis] + shape_.dim_size(axis),
                                 other.starts_[axis] + other.shape_.dim_size(axis));
    common.starts_[axis] = start;
    common.lengths_[axis] = std::max<int64_t>(end - start, 0);
  }
  common.shape_ = TensorShape(common.lengths_);
  return common;
}

void TensorSlice::ToProto(proto::TensorSliceProto* slice) const {
  for (size_t axis = 0; axis < starts_.size(); ++axis) {
    proto::TensorSliceProto::Extent* extent = slice->add_extent();
    extent->set_start(starts_[axis]);
    if (lengths_[axis] != kAll) extent->set_length(lengths_[axis]);
  }
}

std::string TensorSlice::Key(std::string_view name) const {
  static_assert(kMaxRank <= UINT8_MAX);
  std::string key;
  AppendUnsigned(0, &key);
  AppendText(name, &key);
  AppendUnsigned(starts_.size(), &key);
  for (size_t axis = 0; axis < starts_.size(); ++axis) {
    AppendSigned(starts_[axis], &key);
    AppendSigned(lengths_[axis], &key);
  }
  return key;
}

std::string TensorSlice::DebugString() const {
  std::vector<std::string> extents;
  for (size_t axis = 0; axis < starts_.size(); ++axis) {
    extents.push_back(lengths_[axis] == kAll ? "-" : StrCat(starts_[axis], ",", lengths_[axis]));
  }
  return StrCat(StrJoin(full_shape_.dim_sizes(), " "), " ", StrJoin(extents, ":"));
}

void CopyOverlap(const Tensor& from, const TensorSlice& from_slice, Tensor* to,
                 const TensorSlice& to_slice) {
  const TensorSlice common = from_slice.Intersect(to_slice);
  const TensorShape& shape = common.shape();
  const int last = shape.dims() - 1;
  const int64_t row_size = last < 0 ? 1 : shape.dim_size(last);
  const int64_t element_bytes = DataTypeSize(from.dtype());
  Dims index = common.starts();
  for (int64_t copied = 0; copied < shape.num_elements(); copied += row_size) {
    CopyElements(
        from.dtype(),
        static_cast<const char*>(from.data()) + Position(from_slice, index) * element_bytes,
        static_cast<char*>(to->data()) + Position(to_slice, index) * element_bytes, row_size);
    for (int axis = last - 1; axis >= 0; --axis) {
      if (++index[axis] < common.starts()[axis] + shape.dim_size(axis)) break;
      index[axis] = common.starts()[axis];
    }
  }
}

}  // namespace graphrun
