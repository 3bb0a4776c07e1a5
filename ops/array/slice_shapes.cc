#include "ops/array/slice_shapes.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "ops/axis.h"

namespace graphrun {
namespace {

// The length that the vectors `operands` share, which may be unknown.
StatusOr<int64_t> CommonLength(std::string_view names,
                               std::initializer_list<const IndexOperand*> operands) {
  int64_t length = kUnknownDim;
  for (const IndexOperand* operand : operands) {
    TF_RETURN_IF_ERROR(operand->ExpectVector(names, length));
    length = std::max(length, operand->count());
  }
  return length;
}

// One entry of a strided slice. A number is absent where it is unknown.
struct SliceEntry {
  std::optional<int64_t> begin;
  std::optional<int64_t> end;
  std::optional<int64_t> step;
  bool is_begin_open;
  bool is_end_open;

  // Where `begin` or `end` is absent: which size it is, or kUnknownDim.
  int64_t begin_size;
  int64_t end_size;
};

std::optional<int64_t> ElementIfKnown(const IndexOperand& operand, int index) {
  return operand.is_known(index) ? std::optional(operand[index]) : std::nullopt;
}

// x[begin] on an axis of `size`.
StatusOr<SliceRange> ResolveIndex(const SliceEntry& entry, int axis, int64_t size) {
  if (entry.step && *entry.step < 0) {
    return errors::InvalidArgument("a single index needs a positive stride, found ", *entry.step);
  }
  if (!entry.begin || !IsKnownSize(size)) return SliceRange{0, 1, 1};
  const int64_t index = *entry.begin;
  if (index < -size || index >= size) {
    return errors::InvalidArgument("index ", index, " is out of range for axis ", axis, " of size ",
                                   size);
  }
  return SliceRange{index < 0 ? index + size : index, 1, 1};
}

// The length of x[begin:end:step], where the size of the axis or an end of the range is not known.
int64_t SymbolicLength(const SliceEntry& entry, int64_t step, int64_t size) {
  if (step < 0) {
    const bool is_whole = (entry.is_begin_open || entry.begin == -1) && entry.is_end_open;
    return is_whole && step == -1 ? size : kUnknownDim;
  }
  const auto position = [size](std::optional<int64_t> index, int64_t symbol) {
    if (!index || *index >= 0) return index.value_or(symbol);
    return ExcessOfSize(size, -std::max(*index, -std::numeric_limits<int64_t>::max()));
  };
  const int64_t start = entry.is_begin_open ? 0 : position(entry.begin, entry.begin_size);
  int64_t stop = entry.is_end_open ? size : position(entry.end, entry.end_size);
  if (!entry.is_end_open && entry.end.value_or(0) >= 0) stop = SmallerSize(stop, size);
  return StepsToCover(ExcessOfSize(stop, start), step);
}

// x[begin:end:step] on an axis of `size`.
SliceRange ResolveRange(const SliceEntry& entry, int64_t size) {
  if (!entry.step) return {0, kUnknownDim, 1};
  const int64_t step = *entry.step;
  if (!IsKnownSize(size) || (!entry.is_begin_open && !entry.begin) ||
      (!entry.is_end_open && !entry.end)) {
    return {0, SymbolicLength(entry, step, size), step};
  }
  // Going backwards, the position before the first element is where a range can end.
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = low + size;
  const auto position = [=](int64_t index) {
    return std::clamp(index < 0 ? index + size : index, low, high);
  };
  const int64_t start = entry.is_begin_open ? (step > 0 ? low : high) : position(*entry.begin);
  const int64_t stop = entry.is_end_open ? (step > 0 ? high : low) : position(*entry.end);
  const int64_t distance = stop - start;
  if (step > 0 ? distance <= 0 : distance >= 0) return {start, 0, step};
  return {start, distance / step + (distance % step != 0 ? 1 : 0), step};
}

// How many leading axes `params` and `indices` share, or kUnknownRank.
StatusOr<int> BatchRank(const SymbolicShape& indices, int64_t batch_dims) {
  if (!indices.has_rank()) return kUnknownRank;
  if (batch_dims < -indices.rank() || batch_dims > indices.rank()) {
    return errors::InvalidArgument("batch_dims ", batch_dims,
                                   " is out of range for indices of shape ", indices);
  }
  return static_cast<int>(batch_dims < 0 ? batch_dims + indices.rank() : batch_dims);
}

}  // namespace

StatusOr<SymbolicShape> SliceShape(const SymbolicShape& input, const IndexOperand& begin,
                                   const IndexOperand& size) {
  TF_ASSIGN_OR_RETURN(const int64_t rank, CommonLength("begin and size", {&begin, &size}));
  TF_ASSIGN_OR_RETURN(const SymbolicShape whole, input.WithRank("input", rank));
  if (!whole.has_rank()) return whole;
  Dims sizes = whole.sizes();
  for (int axis = 0; axis < whole.rank(); ++axis) {
    TF_ASSIGN_OR_RETURN(const int64_t start, begin.SizeAt("begin", axis));
    TF_ASSIGN_OR_RETURN(const int64_t count, size.SizeAt("size", axis, /*minimum=*/-1));
    if (IsKnownSize(whole[axis]) && IsKnownSize(start) &&
        whole[axis] - start < std::max<int64_t>(count, 0)) {
      return errors::InvalidArgument("the slice at ", begin, " of size ", size,
                                     " reaches outside shape ", whole);
    }
    sizes[axis] = size.is_known(axis) && count == -1 ? ExcessOfSize(whole[axis], start) : count;
  }
  return sizes;
}

StridedSliceMasks::StridedSliceMasks(const AttrMap& attrs)
    : begin(attrs.at("begin_mask").i()),
      end(attrs.at("end_mask").i()),
      ellipsis(attrs.at("ellipsis_mask").i()),
      new_axis(attrs.at("new_axis_mask").i()),
      shrink_axis(attrs.at("shrink_axis_mask").i()) {}

StatusOr<StridedSliceGeometry> ResolveStridedSlice(const SymbolicShape& input,
                                                   const IndexOperand& begin,
                                                   const IndexOperand& end,
                                                   const IndexOperand& strides,
                                                   const StridedSliceMasks& masks) {
  constexpr int kMaxEntries = 31;
  TF_ASSIGN_OR_RETURN(const int64_t entries,
                      CommonLength("begin, end and strides", {&begin, &end, &strides}));
  if (entries > kMaxEntries) {
    return errors::InvalidArgument("a slice has ", entries, " entries; the limit is ", kMaxEntries);
  }
  if (std::popcount(masks.ellipsis) > 1) {
    return errors::InvalidArgument("a slice may have one ellipsis, found mask ", masks.ellipsis);
  }
  StridedSliceGeometry geometry;
  if (!input.has_rank() || entries == kUnknownDim) return geometry;
  const int sliced_axes = std::popcount(~(masks.ellipsis | masks.new_axis) & ((1U << entries) - 1));
  if (sliced_axes > input.rank()) {
    return errors::InvalidArgument("cannot slice ", sliced_axes, " axes of shape ", input);
  }

  Dims sizes;
  const auto next_axis = [&] { return static_cast<int>(geometry.ranges.size()); };
  const auto keep_whole_axes = [&](int count) {
    for (; count > 0; --count) {
      sizes.push_back(input[next_axis()]);
      geometry.ranges.push_back({0, sizes.back(), 1});
    }
  };
  for (int i = 0; i < entries; ++i) {
    const auto is_in = [i](uint32_t mask) { return (mask >> i & 1) != 0; };
    const SliceEntry entry = {ElementIfKnown(begin, i),
                              ElementIfKnown(end, i),
                              ElementIfKnown(strides, i),
                              is_in(masks.begin),
                              is_in(masks.end),
                              begin[i],
                              end[i]};
    if (is_in(masks.ellipsis)) {
      keep_whole_axes(input.rank() - sliced_axes);
    } else if (is_in(masks.new_axis)) {
      sizes.push_back(1);
    } else if (entry.step == 0) {
      return errors::InvalidArgument("strides must not be zero, found ", strides);
    } else if (is_in(masks.shrink_axis)) {
      TF_ASSIGN_OR_RETURN(const SliceRange range,
                          ResolveIndex(entry, next_axis(), input[next_axis()]));
      geometry.ranges.push_back(range);
    } else {
      geometry.ranges.push_back(ResolveRange(entry, input[next_axis()]));
      sizes.push_back(geometry.ranges.back().count);
    }
  }
  keep_whole_axes(input.rank() - next_axis());
  geometry.output = std::move(sizes);
  return geometry;
}

StatusOr<SymbolicShape> GatherShape(const SymbolicShape& params, const SymbolicShape& indices,
                                    int64_t axis, int64_t batch_dims) {
  TF_ASSIGN_OR_RETURN(const int batch_rank, BatchRank(indices, batch_dims));
  if (!params.has_rank()) return SymbolicShape();
  TF_ASSIGN_OR_RETURN(const int position, CanonicalAxis(axis, params.rank()));
  if (!indices.has_rank()) return SymbolicShape();
  if (batch_rank > position) {
    return errors::InvalidArgument("batch_dims ", batch_dims, " must not exceed axis ", axis);
  }
  Dims sizes(params.sizes().begin(), params.sizes().begin() + position);
  for (int i = 0; i < batch_rank; ++i) {
    if (MergeSize(indices[i], &sizes[i])) continue;
    return errors::InvalidArgument("the first ", batch_rank, " sizes must be equal, found params ",
                                   params, " and indices ", indices);
  }
  sizes.insert(sizes.end(), indices.sizes().begin() + batch_rank, indices.sizes().end());
  sizes.insert(sizes.end(), params.sizes().begin() + position + 1, params.sizes().end());
  return sizes;
}

StatusOr<SymbolicShape> GatherV2Shape(const SymbolicShape& params, const SymbolicShape& indices,
                                      const IndexOperand& axis, int64_t batch_dims) {
  TF_RETURN_IF_ERROR(axis.ExpectScalar("axis"));
  if (axis.is_known(0)) return GatherShape(params, indices, axis[0], batch_dims);
  // The rank is the same for every axis, and the last is valid if any is.
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape, GatherShape(params, indices, -1, batch_dims));
  return SymbolicShape::OfRank(shape.rank());
}

StatusOr<SymbolicShape> ListDiffShape(const SymbolicShape& x, const SymbolicShape& y) {
  TF_RETURN_IF_ERROR(x.Expect("x", {kUnknownDim}));
  TF_RETURN_IF_ERROR(y.Expect("y", {kUnknownDim}));
  return SymbolicShape::OfRank(1);
}

}  // namespace graphrun
