#include "kernels/cpu/reduction.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "kernels/ceil_divide.h"
#include "kernels/cpu/convert.h"
#include "kernels/cpu/float16_arrays.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// The most elements that one result of a pass combines. A row is spread over many lanes, which
// makes it a tree already.
constexpr int64_t kRowChunk = 4096;
constexpr int64_t kColumnChunk = 128;

// The most columns in one task, whose running results stay in the first-level cache.
constexpr int64_t kColumnTile = 512;

// Neighbouring dimensions that are all reduced or all kept.
struct Group {
  int64_t size;
  bool is_reduced;
};
using Groups = absl::InlinedVector<Group, 6>;

Groups Collapse(DimsView dims, const AxisMask& reduced) {
  Groups groups;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 1) continue;
    if (!groups.empty() && groups.back().is_reduced == reduced[axis]) {
      groups.back().size *= dims[axis];
    } else {
      groups.push_back({dims[axis], reduced[axis]});
    }
  }
  return groups;
}

// Folds [outer, length, inner] to [outer, chunks(), inner].
struct Pass {
  int64_t chunk() const { return inner == 1 ? kRowChunk : kColumnChunk; }
  int64_t chunks() const { return CeilDivide(length, chunk()); }

  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

Pass PassOver(const Groups& groups, int folded) {
  Pass pass{.length = groups[folded].size};
  for (int i = 0; i < folded; ++i) pass.outer *= groups[i].size;
  for (size_t i = folded + 1; i < groups.size(); ++i) pass.inner *= groups[i].size;
  return pass;
}

// Reads a pass's input as the elements to fold. Where those must be computed, it does so for one
// task at a time, in the cache.
class PassReader {
 public:
  PassReader(const Tensor& input, ElementMap map, int64_t folded_bytes)
      : input_(input), map_(map), folded_bytes_(folded_bytes) {}

  bool computes() const { return map_ != nullptr || IsFloat16Type(input_.dtype()); }

  // `rows` runs of `columns` elements, from index `first` on. They start `*stride` apart, before
  // and after.
  const void* Read(int64_t first, int64_t rows, int64_t columns, int64_t* stride) {
    const int64_t bytes = DataTypeSize(input_.dtype());
    const std::byte* const in = static_cast<const std::byte*>(input_.data()) + first * bytes;
    if (!computes()) return in;
    buffer_.resize(CeilDivide(rows * columns * folded_bytes_, sizeof(buffer_[0])));
    auto* const out = reinterpret_cast<std::byte*>(buffer_.data());
    if (*stride == columns) {
      Compute(in, out, rows * columns);
    } else {
      for (int64_t row = 0; row < rows; ++row) {
        Compute(in + row * *stride * bytes, out + row * columns * folded_bytes_, columns);
      }
    }
    *stride = columns;
    return out;
  }

  void Compute(const void* in, void* out, int64_t count) const {
    if (IsFloat16Type(input_.dtype())) {
      WidenArray(input_.dtype(), in, static_cast<float*>(out), count);
      in = out;
    }
    if (map_ != nullptr) map_(in, out, count);
  }

 private:
  const Tensor& input_;
  ElementMap map_;
  int64_t folded_bytes_;
  std::vector<std::max_align_t> buffer_;
};

void RunPass(const Reducer& reducer, const Pass& pass, const Tensor& input, ElementMap map,
             Tensor* output) {
  const int64_t bytes = DataTypeSize(output->dtype());
  const auto result_at = [&](int64_t index) {
    return static_cast<std::byte*>(output->data()) + index * bytes;
  };
  const int64_t chunks = pass.chunks();
  const int64_t tiles = CeilDivide(pass.inner, kColumnTile);
  const int64_t tasks = pass.outer * chunks * tiles;
  const double cycles = reducer.cycles_per_element * input.NumElements() / tasks + 10;

  if (pass.inner == 1 && chunks == 1) {
    ParallelFor(tasks, cycles, [&](int64_t begin, int64_t end) {
      PassReader reader(input, map, bytes);
      const int64_t most_rows = reader.computes() ? kRowChunk / pass.length : end - begin;
      for (int64_t row = begin; row < end; row += most_rows) {
        const int64_t rows = std::min(most_rows, end - row);
        int64_t stride = pass.length;
        reducer.fold_rows(reader.Read(row * pass.length, rows, pass.length, &stride), rows,
                          pass.length, result_at(row));
      }
    });
    return;
  }
  ParallelFor(tasks, cycles, [&](int64_t begin, int64_t end) {
    PassReader reader(input, map, bytes);
    for (int64_t task = begin; task < end; ++task) {
      const int64_t result_row = task / tiles;
      const int64_t column = task % tiles * kColumnTile;
      const int64_t columns = std::min(kColumnTile, pass.inner - column);
      const int64_t start = result_row % chunks * pass.chunk();
      const int64_t length = std::min(pass.chunk(), pass.length - start);
      const int64_t first_row = result_row / chunks * pass.length + start;
      int64_t stride = pass.inner;
      const void* const in = reader.Read(first_row * pass.inner + column, length, columns, &stride);
      void* const out = result_at(result_row * pass.inner + column);
      if (pass.inner == 1) {
        reducer.fold_rows(in, 1, length, out);
      } else {
        reducer.fold_columns(in, length, columns, stride, out);
      }
    }
  });
}

}  // namespace

Status Reduce(OpKernelContext* context, const Reducer& reducer, const Tensor& input,
              const AxisMask& reduced, Tensor* output, ElementMap map) {
  if (IsFloat16Type(output->dtype())) {
    Tensor wide;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, output->shape(), &wide));
    TF_RETURN_IF_ERROR(Reduce(context, reducer, input, reduced, &wide, map));
    ConvertElements(wide, output);
    return OkStatus();
  }
  if (input.NumElements() == 0) {
    reducer.fill_identity(output->data(), output->NumElements());
    return OkStatus();
  }
  if (input.NumElements() == output->NumElements()) {
    const PassReader reader(input, map, DataTypeSize(output->dtype()));
    if (reader.computes()) {
      reader.Compute(input.data(), output->data(), input.NumElements());
    } else {
      CopyElements(input.dtype(), input.data(), output->data(), input.NumElements());
    }
    return OkStatus();
  }
  Groups groups = Collapse(input.shape().dim_sizes(), reduced);
  Tensor partial = input;
  // Short rows are slow to fold, so they come last, when there are fewer. A group norm has them.
  constexpr int64_t kShortRow = 64;
  const bool starts_outside = groups.back().is_reduced && groups.back().size < kShortRow;
  const int count_of_groups = static_cast<int>(groups.size());
  for (int turn = 0; turn < count_of_groups; ++turn) {
    const int i = starts_outside ? turn : count_of_groups - 1 - turn;
    while (groups[i].is_reduced && groups[i].size > 1) {
      const Pass pass = PassOver(groups, i);
      const int64_t count = pass.outer * pass.chunks() * pass.inner;
      Tensor next;
      if (count == output->NumElements()) {
        next = *output;
      } else {
        TF_RETURN_IF_ERROR(context->allocate_temp(output->dtype(), {count}, &next));
      }
      RunPass(reducer, pass, partial, std::exchange(map, nullptr), &next);
      partial = std::move(next);
      groups[i].size = pass.chunks();
    }
  }
  return OkStatus();
}

}  // namespace graphrun
