// The functions of thin_product.h.
#include <algorithm>
#include <array>

#include "kernels/cpu/thin_product.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_thin_product.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::thin::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using vector_math::HWY_NAMESPACE::LoadFirst;
using vector_math::HWY_NAMESPACE::StoreFirst;

constexpr hn::ScalableTag<float> kTag;
using Vector = hn::Vec<decltype(kTag)>;
constexpr int64_t kLanes = hn::MaxLanes(kTag);

// A tile of these nearly fills sixteen registers.
constexpr int kDotRows = 3;
constexpr int kDotColumns = 4;

HWY_INLINE void Finish(const packed::Product& p, int64_t row, int64_t column, float sum) {
  if (p.bias != nullptr) sum += p.bias[column];
  if (p.addends != nullptr) sum += p.addends[row][column];
  p.results[row][column] = std::clamp(sum, p.clamp.low, p.clamp.high);
}

template <int kRows, int kColumns>
HWY_NOINLINE void DotTile(const packed::Product& p, const float* weights, int64_t column_step,
                          int64_t row, int64_t column) {
  Vector sums[kRows][kColumns];
  const float* sources[kRows];
  GRAPHRUN_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    sources[r] = p.sources[row + r];
    GRAPHRUN_UNROLLED
    for (Vector& sum : sums[r]) sum = hn::Zero(kTag);
  }
  const auto add = [&](int64_t offset, const float* factors, int64_t lanes) HWY_ATTR {
    Vector values[kRows];
    GRAPHRUN_UNROLLED
    for (int r = 0; r < kRows; ++r) values[r] = LoadFirst(kTag, sources[r] + offset, lanes);
    GRAPHRUN_UNROLLED
    for (int c = 0; c < kColumns; ++c) {
      const Vector factor = LoadFirst(kTag, factors + c * column_step, lanes);
      GRAPHRUN_UNROLLED
      for (int r = 0; r < kRows; ++r) sums[r][c] = hn::MulAdd(values[r], factor, sums[r][c]);
    }
  };
  const int64_t length = p.segment_length;
  weights += column * column_step;
  for (const int64_t offset : p.segments) {
    int64_t i = 0;
    for (; i + kLanes <= length; i += kLanes) add(offset + i, weights + i, kLanes);
    if (i < length) add(offset + i, weights + i, length - i);
    weights += length;
  }
  GRAPHRUN_UNROLLED
  for (int r = 0; r < kRows; ++r) {
    GRAPHRUN_UNROLLED
    for (int c = 0; c < kColumns; ++c) {
      Finish(p, row + r, column + c, hn::GetLane(hn::SumOfLanes(kTag, sums[r][c])));
    }
  }
}

template <int kRows>
void DotRows(const packed::Product& p, const float* weights, int64_t column_step, int64_t row) {
  constexpr std::array kByWidth = {DotTile<kRows, 1>, DotTile<kRows, 2>, DotTile<kRows, 3>,
                                   DotTile<kRows, 4>};
  static_assert(kByWidth.size() == kDotColumns);
  for (int64_t column = 0; column < p.columns; column += kDotColumns) {
    const int64_t width = std::min<int64_t>(kDotColumns, p.columns - column);
    kByWidth[width - 1](p, weights, column_step, row, column);
  }
}

void DotProducts(const packed::Product& p, const float* weights, int64_t column_step) {
  int64_t row = 0;
  for (; row + kDotRows <= p.rows; row += kDotRows) DotRows<kDotRows>(p, weights, column_step, row);
  for (; row < p.rows; ++row) DotRows<1>(p, weights, column_step, row);
}

// The last vector has `last_lanes`.
template <int kVectors>
HWY_INLINE void WeighColumns(const float* weights, const float* matrix, int64_t rows,
                             int64_t row_step, int64_t last_lanes, float* result) {
  const auto lanes = [last_lanes](int v) { return v + 1 < kVectors ? kLanes : last_lanes; };
  Vector sums[kVectors];
  GRAPHRUN_UNROLLED
  for (Vector& sum : sums) sum = hn::Zero(kTag);
  for (int64_t row = 0; row < rows; ++row, matrix += row_step) {
    const Vector weight = hn::Set(kTag, weights[row]);
    GRAPHRUN_UNROLLED
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(weight, LoadFirst(kTag, matrix + v * kLanes, lanes(v)), sums[v]);
    }
  }
  GRAPHRUN_UNROLLED
  for (int v = 0; v < kVectors; ++v) StoreFirst(kTag, sums[v], result + v * kLanes, lanes(v));
}

void WeighRows(const float* weights, const float* matrix, int64_t rows, int64_t columns,
               int64_t row_step, float* result) {
  int64_t done = 0;
  for (; done + 8 * kLanes <= columns; done += 8 * kLanes) {
    WeighColumns<8>(weights, matrix + done, rows, row_step, kLanes, result + done);
  }
  for (; done + 4 * kLanes <= columns; done += 4 * kLanes) {
    WeighColumns<4>(weights, matrix + done, rows, row_step, kLanes, result + done);
  }
  for (; done < columns; done += kLanes) {
    WeighColumns<1>(weights, matrix + done, rows, row_step, columns - done, result + done);
  }
}

}  // namespace
}  // namespace graphrun::thin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::thin {

void DotProducts(const packed::Product& product, const float* weights, int64_t column_step) {
  GRAPHRUN_DISPATCH(DotProducts)(product, weights, column_step);
}

void WeighRows(const float* weights, const float* matrix, int64_t rows, int64_t columns,
               int64_t row_step, float* result) {
  GRAPHRUN_DISPATCH(WeighRows)(weights, matrix, rows, columns, row_step, result);
}

}  // namespace graphrun::thin
#endif  // HWY_ONCE
