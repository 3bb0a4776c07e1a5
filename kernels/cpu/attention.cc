#include "kernels/cpu/attention.h"

#include <algorithm>

#include "absl/container/fixed_array.h"
#include "kernels/ceil_divide.h"
#include "kernels/cpu/packed_product.h"
#include "kernels/cpu/program_runner.h"
#include "kernels/cpu/vector_math.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Enough rows to reuse the keys and values, and few enough that all three stay in the cache.
int64_t RowsOfScoreBlock(int64_t keys) {
  constexpr int64_t kScoreFloats = 1 << 13;
  return std::clamp<int64_t>(kScoreFloats / keys / packed::kTileRows, 4, 16) * packed::kTileRows;
}

// A step's other input, for consecutive rows of a head.
template <typename T>
struct SideRows {
  SideRows(const Attention::Side& side, int64_t first_row)
      : data(static_cast<const T*>(side.data) + side.rows.Of(first_row)),
        step(side.rows.InnermostStep()),
        repeats(side.repeats) {}

  Operand<T> Row(int64_t row) const { return {data + row * step, repeats}; }

  // Whether Row(0) serves for all rows at once.
  bool IsFlat(int64_t columns) const { return step == (repeats ? 0 : columns); }

  const T* data;
  int64_t step;
  bool repeats;
};

// Some rows of one head.
struct ScoreBlock {
  // Calls `apply(row, scores, count)` for each row or, if `is_flat`, once for all.
  template <typename Apply>
  void ForEachRun(bool is_flat, Apply apply) const {
    if (is_flat) return apply(0, scores, rows * columns);
    for (int64_t row = 0; row < rows; ++row) apply(row, scores + row * columns, columns);
  }

  void Combine(const Attention::Step& step) const {
    const BinaryFunction function = BinaryFunctionOf(step.opcode);
    const SideRows<float> other(step.sides[0], first_row);
    ForEachRun(other.IsFlat(columns), [&](int64_t row, float* run, int64_t count) {
      step.scores_at == 0 ? function({run}, other.Row(row), run, count)
                          : function(other.Row(row), {run}, run, count);
    });
  }

  void Select(const Attention::Step& step) const {
    const SideRows<bool> condition(step.sides[0], first_row);
    const SideRows<float> other(step.sides[1], first_row);
    const bool is_flat = condition.IsFlat(columns) && other.IsFlat(columns);
    ForEachRun(is_flat, [&](int64_t row, float* run, int64_t count) {
      vector_math::ReplaceWhere(condition.Row(row), /*wanted=*/step.scores_at == 2, other.Row(row),
                                run, count);
    });
  }

  void Take(const Attention::Step& step) const {
    if (step.kind == ScoreStep::Kind::kBinary) return Combine(step);
    if (step.kind == ScoreStep::Kind::kSelect) return Select(step);
    if (step.kind == ScoreStep::Kind::kUnary) {
      return UnaryFunctionOf(step.opcode)(scores, scores, rows * columns);
    }
    vector_math::Softmax(scores, rows, columns, scores);
  }

  int64_t first_row;
  int64_t rows;
  int64_t columns;
  float* scores;
};

// A worker's keys or values. They stay packed while the head does, or while heads share them.
struct HeadFactor {
  void Multiply(FactorView factor, int64_t offset, int64_t rows, RowsView<const float> a,
                RowsView<float> c) {
    factor.data += offset;
    if (panels != nullptr && std::exchange(packed_from, factor.data) != factor.data) {
      factor.Pack(panels);
    }
    if (factor.format) {
      const RowsView<float> words = {encoded, factor.format->RowWords(factor.depth)};
      for (int64_t r = 0; r < rows; ++r) {
        reduced::EncodeRow(*factor.format, a.row(r), factor.depth, words.row(r));
      }
      a = {words.data, words.step};
    }
    factor.Multiply(rows, a, panels, c);
  }

  float* panels = nullptr;   // Null where they are read as they lie.
  float* encoded = nullptr;  // For the other operand, if they have a format.
  const float* packed_from = nullptr;
};

struct alignas(64) AttentionWorker {
  void Compute(const Attention& attention, int64_t first_row, int64_t rows) {
    const ScoreBlock block{first_row, rows, attention.keys.columns, scores};
    keys.Multiply(attention.keys, attention.key_rows.Of(first_row), rows,
                  {attention.query + attention.query_rows.Of(first_row),
                   attention.query_rows.InnermostStep()},
                  {scores, block.columns});
    for (const Attention::Step& step : attention.steps) block.Take(step);
    values.Multiply(attention.values, attention.value_rows.Of(first_row), rows,
                    {scores, block.columns},
                    {attention.output + attention.output_rows.Of(first_row),
                     attention.output_rows.InnermostStep()});
  }

  HeadFactor keys;
  HeadFactor values;
  float* scores = nullptr;
};

}  // namespace

int64_t RowOffsets::Of(int64_t row) const {
  int64_t offset = 0;
  for (auto axis = axes.rbegin(); axis != axes.rend() && row > 0; row /= axis++->size) {
    offset += row % axis->size * axis->step;
  }
  return offset;
}

double Attention::MultiplyAdds() const {
  return static_cast<double>(heads * head_rows) * static_cast<double>(keys.columns) *
         static_cast<double>(keys.depth + values.columns);
}

Status Attention::Run(const Cancellation* cancellation, BufferPool* scratch) const {
  const double multiply_adds_per_cycle = head_rows < packed::kTileRows ? 2 : 8;
  const int workers = WorkersFor(MultiplyAdds() / multiply_adds_per_cycle);
  const int64_t blocks =
      std::max(CeilDivide(head_rows, RowsOfScoreBlock(keys.columns)),
               std::min(CeilDivide(workers, heads), CeilDivide(head_rows, packed::kTileRows)));
  const int64_t block_rows = PieceOf(head_rows, blocks, 0, packed::kTileRows).size();

  const int64_t key_floats = keys.WantsPacking(head_rows) ? keys.PackedFloats() : 0;
  const int64_t value_floats = values.WantsPacking(head_rows) ? values.PackedFloats() : 0;
  const int64_t score_floats = block_rows * keys.columns;
  const int64_t encoded_floats =
      keys.format ? block_rows * keys.format->RowWords(std::max(keys.depth, values.depth)) : 0;
  const int64_t floats =
      CeilDivide(key_floats + value_floats + score_floats + encoded_floats, 16) * 16;
  const int64_t busy = std::min<int64_t>(workers, heads * blocks);
  Tensor memory;
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {busy, floats}, &memory));
  absl::FixedArray<AttentionWorker, 8> states(busy);
  for (int64_t worker = 0; worker < busy; ++worker) {
    float* const own = memory.data<float>() + worker * floats;
    float* const scores = own + key_floats + value_floats;
    states[worker] = {{key_floats > 0 ? own : nullptr, scores + score_floats},
                      {value_floats > 0 ? own + key_floats : nullptr, scores + score_floats},
                      scores};
  }
  constexpr int64_t kBlocksBetweenChecks = 1 << 12;
  for (int64_t done = 0; done < heads * blocks; done += kBlocksBetweenChecks) {
    if (cancellation != nullptr) TF_RETURN_IF_ERROR(cancellation->Check());
    const int64_t tasks = std::min(kBlocksBetweenChecks, heads * blocks - done);
    RunTasks(tasks, workers, [&](int64_t task, int worker) {
      const int64_t block = done + task;
      const Interval rows = PieceOf(head_rows, blocks, block % blocks, packed::kTileRows);
      states[worker].Compute(*this, block / blocks * head_rows + rows.begin, rows.size());
    });
  }
  return OkStatus();
}

}  // namespace graphrun
