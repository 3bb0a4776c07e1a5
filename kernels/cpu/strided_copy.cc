// A copy is a nest of loops around the copy of one run of elements. The nest is first made as
// shallow as possible. Its two inner loops are then cut into tiles that fit the first-level cache,
// and threads share the tiles.
#include "kernels/cpu/strided_copy.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "kernels/cpu/run_copier.h"
#include "runtime/core/gpu.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

constexpr int64_t kTileBytes = 16 << 10;
constexpr int64_t kCacheLineBytes = 64;
constexpr int kVectorBytes = 16;

using Loops = absl::InlinedVector<CopyLoop, StridedView::kInlineRank>;

// The two inner loops, or a part of them, around the copy of `run_length` elements.
struct Tile {
  Tile Part(int64_t row, int64_t row_count, int64_t column, int64_t column_count) const {
    Tile part = *this;
    part.from += row * rows.from_step + column * columns.from_step;
    part.to += row * rows.to_step + column * columns.to_step;
    part.rows.count = std::min(row_count, rows.count - row);
    part.columns.count = std::min(column_count, columns.count - column);
    return part;
  }

  DataType dtype;
  int64_t run_length;
  int64_t run_bytes;
  const char* from;
  char* to;
  CopyLoop rows;
  CopyLoop columns;
};

// Tile copiers. The first serves every tile, and the others are faster on some.

void CopyRunByRun(const Tile& tile) {
  // A very short inner loop would be all overhead.
  const bool swap = tile.columns.count < std::min<int64_t>(8, tile.rows.count);
  const CopyLoop outer = swap ? tile.columns : tile.rows;
  const CopyLoop inner = swap ? tile.rows : tile.columns;
  WithRunCopier(tile.dtype, tile.run_length, [&tile, outer, inner](auto copy) {
    const auto [count, from_step, to_step] = inner;
    for (int64_t i = 0; i < outer.count; ++i) {
      const char* from = tile.from + i * outer.from_step;
      char* to = tile.to + i * outer.to_step;
      for (int64_t j = 0; j < count; ++j) copy(from + j * from_step, to + j * to_step);
    }
  });
}

// Each row is contiguous on both sides.
void CopyRowByRow(const Tile& tile) {
  for (int64_t row = 0; row < tile.rows.count; ++row) {
    std::memcpy(tile.to + row * tile.rows.to_step, tile.from + row * tile.rows.from_step,
                tile.columns.count * tile.run_bytes);
  }
}

template <typename Word>
struct Simd {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Word;
  static constexpr int kLanes = kVectorBytes / sizeof(Word);

  // a[kFirst], b[kFirst], a[kFirst + 1], b[kFirst + 1], ...
  template <int kFirst, int... kLane>
  static Vector Interleave(Vector a, Vector b, std::integer_sequence<int, kLane...> /*lanes*/) {
    return Vector{(kLane % 2 == 0 ? a : b)[kFirst + kLane / 2]...};
  }

  template <int... kLane>
  static Vector Reverse(Vector a, std::integer_sequence<int, kLane...> /*lanes*/) {
    return Vector{a[kLanes - 1 - kLane]...};
  }
};

// Each row repeats one Word, and is contiguous in the target.
template <typename Word>
void FillRowByRow(const Tile& tile) {
  const int64_t bytes = tile.columns.count * tile.run_bytes;
  if (bytes < kVectorBytes) return CopyRunByRun(tile);
  for (int64_t row = 0; row < tile.rows.count; ++row) {
    Word word;
    std::memcpy(&word, tile.from + row * tile.rows.from_step, sizeof(word));
    char* to = tile.to + row * tile.rows.to_step;
    if (word == 0 && bytes >= 4 * kCacheLineBytes) {
      std::memset(to, 0, bytes);
      continue;
    }
    const auto words = typename Simd<Word>::Vector() + word;
#pragma GCC unroll 4
    for (int64_t done = 0; done < bytes - kVectorBytes; done += kVectorBytes) {
      std::memcpy(to + done, &words, kVectorBytes);
    }
    std::memcpy(to + bytes - kVectorBytes, &words, kVectorBytes);
  }
}

// Transposes a square of one vector a side. Riffling n rows log2(n) times does that.
template <typename Word>
void TransposeSquare(const char* from, int64_t from_step, char* to, int64_t to_step) {
  constexpr int kSide = Simd<Word>::kLanes;
  constexpr auto kAllLanes = std::make_integer_sequence<int, kSide>();
  typename Simd<Word>::Vector rows[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) std::memcpy(&rows[i], from + i * from_step, kVectorBytes);
#pragma GCC unroll 4
  for (int width = 1; width < kSide; width *= 2) {
    typename Simd<Word>::Vector riffled[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      const auto upper = rows[i];
      const auto lower = rows[i + kSide / 2];
      riffled[2 * i] = Simd<Word>::template Interleave<0>(upper, lower, kAllLanes);
      riffled[2 * i + 1] = Simd<Word>::template Interleave<kSide / 2>(upper, lower, kAllLanes);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i] = riffled[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) std::memcpy(to + i * to_step, &rows[i], kVectorBytes);
}

// Each column is contiguous in the source, and each row in the target.
template <typename Word>
void TransposeSquareBySquare(const Tile& tile) {
  constexpr int kSide = Simd<Word>::kLanes;
  const int64_t rows = tile.rows.count / kSide * kSide;
  const int64_t columns = tile.columns.count / kSide * kSide;
  const int64_t from_step = tile.columns.from_step;
  const int64_t to_step = tile.rows.to_step;
  for (int64_t row = 0; row < rows; row += kSide) {
    const char* from = tile.from + row * sizeof(Word);
    char* to = tile.to + row * to_step;
    for (int64_t column = 0; column < columns; column += kSide) {
      TransposeSquare<Word>(from + column * from_step, from_step, to + column * sizeof(Word),
                            to_step);
    }
  }
  if (columns < tile.columns.count) CopyRunByRun(tile.Part(0, rows, columns, kSide));
  if (rows < tile.rows.count) CopyRunByRun(tile.Part(rows, kSide, 0, tile.columns.count));
}

// Each row is contiguous on both sides, and runs backward in the source.
template <typename Word>
void ReverseRowByRow(const Tile& tile) {
  constexpr int kLanes = Simd<Word>::kLanes;
  const int64_t columns = tile.columns.count / kLanes * kLanes;
  for (int64_t row = 0; row < tile.rows.count; ++row) {
    const char* from = tile.from + row * tile.rows.from_step;
    char* to = tile.to + row * tile.rows.to_step;
    for (int64_t column = 0; column < columns; column += kLanes) {
      typename Simd<Word>::Vector words;
      std::memcpy(&words, from - (column + kLanes - 1) * sizeof(Word), kVectorBytes);
      words = Simd<Word>::Reverse(words, std::make_integer_sequence<int, kLanes>());
      std::memcpy(to + column * sizeof(Word), &words, kVectorBytes);
    }
  }
  if (columns < tile.columns.count) CopyRunByRun(tile.Part(0, tile.rows.count, columns, kLanes));
}

using TileCopier = void (*)(const Tile&);

template <typename Word>
TileCopier ChooseWordCopier(const Tile& tile) {
  if (tile.columns.from_step == 0) return FillRowByRow<Word>;
  if (tile.columns.from_step == -tile.run_bytes) return ReverseRowByRow<Word>;
  return tile.rows.from_step == tile.run_bytes ? TransposeSquareBySquare<Word> : CopyRunByRun;
}

TileCopier ChooseCopier(const Tile& tile) {
  if (!DataTypeCanUseMemcpy(tile.dtype) || tile.columns.to_step != tile.run_bytes) {
    return CopyRunByRun;
  }
  if (tile.columns.from_step == tile.run_bytes) return CopyRowByRow;
  switch (tile.run_bytes) {
    case 1:
      return ChooseWordCopier<uint8_t>(tile);
    case 2:
      return ChooseWordCopier<uint16_t>(tile);
    case 4:
      return ChooseWordCopier<uint32_t>(tile);
    case 8:
      return ChooseWordCopier<uint64_t>(tile);
    default:
      return CopyRunByRun;
  }
}

// The fewest loops that make the copy, outermost first, in the order of the target's memory.
Loops CollapsedLoops(const StridedView& source, const StridedView& target, int64_t element_bytes) {
  Loops loops;
  for (int axis = 0; axis < target.rank(); ++axis) {
    if (target.size(axis) == 1) continue;
    loops.push_back({target.size(axis), source.axes()[axis].stride * element_bytes,
                     target.axes()[axis].stride * element_bytes});
  }
  std::sort(loops.begin(), loops.end(), [](const CopyLoop& a, const CopyLoop& b) {
    return std::abs(a.to_step) > std::abs(b.to_step);
  });
  Loops collapsed;
  for (CopyLoop loop : loops) {
    if (!collapsed.empty() && collapsed.back().from_step == loop.count * loop.from_step &&
        collapsed.back().to_step == loop.count * loop.to_step) {
      loop.count *= collapsed.back().count;
      collapsed.pop_back();
    }
    collapsed.push_back(loop);
  }
  return collapsed;
}

// Removes the innermost loop. When there is none, it is one that runs once.
CopyLoop TakeInnermost(Loops* loops) {
  if (loops->empty()) return {};
  const CopyLoop loop = loops->back();
  loops->pop_back();
  return loop;
}

// Moves the loop that reads most densely inside the others, if it reads more densely than
// `columns`. The copy is then a real transpose.
bool MoveDensestReadInside(const CopyLoop& columns, Loops* loops) {
  CopyLoop* densest = nullptr;
  int64_t least_step = std::abs(columns.from_step);
  for (CopyLoop& loop : *loops) {
    if (loop.from_step == 0 || std::abs(loop.from_step) >= least_step) continue;
    densest = &loop;
    least_step = std::abs(loop.from_step);
  }
  if (densest != nullptr) std::rotate(densest, densest + 1, loops->end());
  return densest != nullptr;
}

// Starting a tile costs as much as copying dozens of runs, so a tiny plane trades its rows for the
// longest of the outer loops.
void EnlargeIfTiny(Tile* plane, Loops* outer) {
  constexpr int64_t kTinyPlaneBytes = 2 * kCacheLineBytes;
  if (plane->rows.count * plane->columns.count * plane->run_bytes >= kTinyPlaneBytes) return;
  for (CopyLoop& loop : *outer) {
    if (loop.count > plane->rows.count) std::swap(loop, plane->rows);
  }
}

// Copies `plane` once for each iteration of `outer`, in tiles of the given size.
void CopyTiles(const Loops& outer, const Tile& plane, int64_t tile_rows, int64_t tile_columns) {
  const TileCopier copy = ChooseCopier(plane);
  if (outer.empty() && tile_rows == plane.rows.count && tile_columns == plane.columns.count) {
    return copy(plane);
  }
  const int64_t across = (plane.columns.count + tile_columns - 1) / tile_columns;
  const int64_t down = (plane.rows.count + tile_rows - 1) / tile_rows;
  int64_t tiles = across * down;
  for (const CopyLoop& loop : outer) tiles *= loop.count;
  const double cycles = CyclesPerRun(tile_columns * plane.run_bytes) * tile_rows +
                        (copy == CopyRowByRow ? 0 : 0.5 * tile_rows * tile_columns);

  ParallelFor(tiles, cycles, [&](int64_t begin, int64_t end) {
    int64_t column = begin % across * tile_columns;
    int64_t row = begin / across % down * tile_rows;
    for (int64_t next = begin, index = begin / (across * down); next < end; ++index, row = 0) {
      Tile current = plane;
      int64_t rest = index;
      for (auto loop = outer.rbegin(); rest > 0; rest /= loop->count, ++loop) {
        current.from += rest % loop->count * loop->from_step;
        current.to += rest % loop->count * loop->to_step;
      }
      for (; row < plane.rows.count && next < end; row += tile_rows, column = 0) {
        for (; column < plane.columns.count && next < end; column += tile_columns, ++next) {
          copy(current.Part(row, tile_rows, column, tile_columns));
        }
      }
    }
  });
}

void CopyOnHost(DataType dtype, const char* from, char* to, Loops loops) {
  const int64_t element_bytes = DataTypeSize(dtype);
  Tile plane = {.dtype = dtype,
                .run_length = 1,
                .run_bytes = element_bytes,
                .from = from,
                .to = to,
                .columns = TakeInnermost(&loops)};

  // A short contiguous run, such as a pixel, moves as if it were one element.
  if (plane.columns.from_step == element_bytes && plane.columns.to_step == element_bytes &&
      plane.columns.count * element_bytes <= kMaxInlineRunBytes) {
    plane.run_length = plane.columns.count;
    plane.run_bytes *= plane.run_length;
    plane.columns = TakeInnermost(&loops);
  }
  const bool transposes = MoveDensestReadInside(plane.columns, &loops);
  plane.rows = TakeInnermost(&loops);
  EnlargeIfTiny(&plane, &loops);

  // A transpose needs enough rows to use up the cache lines that it reads. Otherwise the longer the
  // rows, the better.
  const int64_t runs = kTileBytes / plane.run_bytes;
  const int64_t least_rows = transposes ? std::min(plane.rows.count, kCacheLineBytes) : 1;
  const int64_t tile_columns = std::min(plane.columns.count, runs / least_rows);
  CopyTiles(loops, plane, std::min(plane.rows.count, runs / tile_columns), tile_columns);
}

// `from` is in the memory of `to`, except that the one element of a fill is always on the host.
void CopyOrFill(const void* from, const StridedView& source, Tensor* to, const StridedView& target,
                bool is_fill) {
  if (target.IsEmpty()) return;
  const int bytes = DataTypeSize(to->dtype());
  const char* const first = static_cast<const char*>(from) + source.offset() * bytes;
  char* const destination = static_cast<char*>(to->data()) + target.offset() * bytes;
  Loops loops = CollapsedLoops(source, target, bytes);
  Gpu* const gpu = to->gpu();
  if (gpu == nullptr) return CopyOnHost(to->dtype(), first, destination, std::move(loops));
  OrThrow(is_fill ? gpu->Fill(first, destination, bytes, loops)
                  : gpu->Copy(first, destination, bytes, loops));
}

}  // namespace

void StridedCopy(const Tensor& from, const StridedView& source, Tensor* to,
                 const StridedView& target) {
  if (from.gpu() != to->gpu() && !target.IsEmpty()) {
    ThrowLogicError("a strided copy cannot cross between host and GPU memory");
  }
  CopyOrFill(from.data(), source, to, target, /*is_fill=*/false);
}

void CopyFromView(const Tensor& from, const StridedView& source, Tensor* to) {
  StridedCopy(from, source, to, source.Packed());
}

void CopyToView(const Tensor& from, Tensor* to, const StridedView& target) {
  // Working out the loops takes longer than one short run does.
  if (from.TotalBytes() <= kTileBytes && from.gpu() == nullptr && to->gpu() == nullptr &&
      !target.IsEmpty() && target.IsContiguous()) {
    return CopyElements(
        to->dtype(), from.data(),
        static_cast<char*>(to->data()) + target.offset() * DataTypeSize(to->dtype()),
        from.NumElements());
  }
  StridedCopy(from, target.Packed(), to, target);
}

void FillView(const void* element, Tensor* to, const StridedView& target) {
  if (element == nullptr) {
    static constexpr complex128 kWidestZero;
    if (DataTypeCanUseMemcpy(to->dtype())) return FillView(&kWidestZero, to, target);
    return FillView(Tensor(to->dtype(), {}).data(), to, target);
  }
  StridedView source((TensorShape()));
  for (int axis = 0; axis < target.rank(); ++axis) source.Repeat(axis, target.size(axis));
  CopyOrFill(element, source, to, target, /*is_fill=*/true);
}

Status SetOutputToView(OpKernelContext* context, int index, const SymbolicShape& sizes,
                       const Tensor& from, const StridedView& source) {
  const TensorShape shape = sizes.ToTensorShape();
  const int64_t count = shape.num_elements();
  if (count > 0 && source.IsContiguous()) {
    if (count == from.NumElements()) {
      context->set_output(index, from.Reshaped(shape));
      return OkStatus();
    }
    // TensorFlow copies any other part, and graphs that update a variable in place can tell.
    const int64_t start = source.offset();
    if ((start | count) * DataTypeSize(from.dtype()) % kCacheLineBytes == 0) {
      const Tensor flat = from.Reshaped({from.NumElements()});
      context->set_output(index, flat.Slice(start, start + count).Reshaped(shape));
      return OkStatus();
    }
  }
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(index, shape, &output));
  if (count > 0) CopyFromView(from, source, output);
  return OkStatus();
}

}  // namespace graphrun
