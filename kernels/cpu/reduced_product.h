// The inner loops of products in bfloat16 and int8. Sums are exact integers or floats, and results
// are floats. Both operands are first encoded into words of four bytes, which are held as floats.
//
// In int8, each block of kBlock values along the depth has a scale of its own, in every row and in
// every column. So no row affects another. Both operands' blocks are first rotated by the same
// Hadamard matrix with random signs. That leaves their products as they are, but spreads an outlier
// over its block, so that it no longer sets the scale alone.
#ifndef GRAPHRUN_KERNELS_CPU_REDUCED_PRODUCT_H_
#define GRAPHRUN_KERNELS_CPU_REDUCED_PRODUCT_H_

#include <cstdint>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/packed_product.h"
#include "runtime/core/precision.h"

namespace graphrun::reduced {

inline constexpr int64_t kBlock = 128;

// An int8 block of a row starts with its scale and with what its sums start from.
inline constexpr int64_t kRowHeaderWords = 2;

struct Format {
  // The best for the instruction set in use. `precision` is not float32.
  static Format For(Precision precision);

  // Without the instructions, a row is kept at twice the width, in which they are emulated.
  constexpr int64_t RowValuesPerWord() const { return (is_int8 ? 2 : 1) * (is_native ? 2 : 1); }

  // Zeros make the depth this long.
  int64_t Padded(int64_t depth) const { return is_int8 ? (depth + 15) & ~15 : (depth + 1) & ~1; }

  // What so many values along the depth take.
  int64_t RowWords(int64_t depth) const {
    return (Padded(depth) >> (int{is_int8} + int{is_native})) + Blocks(depth) * kRowHeaderWords;
  }
  int64_t ColumnWords(int64_t depth) const {
    return (is_int8 ? Padded(depth) / 4 : Padded(depth) / 2) + Blocks(depth);
  }

  int64_t Blocks(int64_t depth) const { return is_int8 ? CeilDivide(depth, kBlock) : 0; }

  bool is_int8 = false;
  bool is_native = false;  // The CPU has dot products of that type.
};

// Rounds to the nearest. Returns false if int8 meets a NaN or an infinity, which then makes every
// result of the row one of the two. Words that are all zero are a row of zeros.
bool EncodeRow(Format format, const float* values, int64_t depth, float* words);

// For a native format.
void DecodeRow(Format format, const float* words, int64_t depth, float* values);

// Writes ColumnWords(from.rows) rows of a panel, which is aligned to a vector. Parts of the depth
// that start at a block can be written one by one. Returns false if int8 meets a weight that is not
// finite.
bool EncodePanel(Format format, const packed::Rows& from, float* panel);

// As packed::Multiply, on encoded sources and panels. A segment is one encoded row of
// `segment_length` values, and the panels have been encoded segment by segment.
void Multiply(Format format, const packed::Product& product);

}  // namespace graphrun::reduced

#endif  // GRAPHRUN_KERNELS_CPU_REDUCED_PRODUCT_H_
