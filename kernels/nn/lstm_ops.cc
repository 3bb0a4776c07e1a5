// The CPU kernels of the fused LSTM ops. A single cell is a sequence of one step.
//
//   [i, ci, f, o] = [x, h_prev] w + b
//   i = sigmoid(i + cs_prev wci)       f = sigmoid(f + forget_bias + cs_prev wcf)
//   ci = tanh(ci)                      cs = clip(ci i + cs_prev f)
//   o = sigmoid(o + cs wco)            co = tanh(cs)            h = co o
#include <algorithm>

#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/nn/recurrent_op.h"
#include "kernels/via_float.h"

namespace graphrun {
namespace {

// A gradient op takes the forward op's results after its inputs.
enum Input { kX, kCsPrev, kHPrev, kW, kWci, kWcf, kWco, kB, kFirstResult };
enum Result { kI, kCs, kF, kO, kCi, kCo, kH };

class LstmBase : public RecurrentOp {
 public:
  explicit LstmBase(OpKernelConstruction* context)
      : RecurrentOp(context),
        has_peepholes_(context->attrs().at("use_peephole").b()),
        is_version_2_(type_string().ends_with("V2")) {}

 protected:
  // The parts of one row of gates. Version 2 swaps the middle two.
  struct Gates {
    float* i;
    float* ci;
    float* f;
    float* o;
  };

  Gates Split(float* row, int64_t cells) const {
    Gates gates = {row, row + cells, row + 2 * cells, row + 3 * cells};
    if (is_version_2_) std::swap(gates.ci, gates.f);
    return gates;
  }

  // sum += a * b, if there are peepholes.
  void Peep(const float* a, const float* b, float* sum, int64_t n) const {
    if (has_peepholes_) ForEachIndex<true>(n, [=](int64_t c) { sum[c] += a[c] * b[c]; });
  }

  const bool has_peepholes_;
  const bool is_version_2_;
};

class LstmOp final : public LstmBase {
 public:
  explicit LstmOp(OpKernelConstruction* context)
      : LstmBase(context),
        forget_bias_(is_version_2_ ? 0 : context->attrs().at("forget_bias").f()),
        clip_(context->attrs().at("cell_clip").f()) {}

 private:
  Status Run(const Call& call) const override {
    const int64_t width = 4 * call.cells;
    const int64_t state_size = call.batch * call.cells;
    TF_ASSIGN_OR_RETURN(float* const from_x, call.Scratch(call.used_steps * call.batch, width));
    TF_ASSIGN_OR_RETURN(float* const from_h, call.Scratch(call.batch, width));
    Multiply(call.input(kX), call.input(kW), call.used_steps * call.batch, call.inputs, width,
             from_x);
    const float* cs_prev = call.input(kCsPrev);
    const float* h_prev = call.input(kHPrev);
    for (int64_t step = 0; step < call.used_steps; ++step) {
      Multiply(h_prev, call.input(kW) + call.inputs * width, call.batch, call.cells, width, from_h);
      for (int64_t example = 0; example < call.batch; ++example) {
        const int64_t row = step * call.batch + example;
        float* const gates = from_h + example * width;
        vector_math::Add({gates}, {from_x + row * width}, gates, width);
        vector_math::Add({gates}, {call.input(kB)}, gates, width);
        Activate(call, Split(gates, call.cells), cs_prev + example * call.cells, row * call.cells);
      }
      cs_prev = call.output(kCs) + step * state_size;
      h_prev = call.output(kH) + step * state_size;
    }
    return OkStatus();
  }

  // Sets the row of each output that starts at `offset`.
  void Activate(const Call& call, const Gates& gates, const float* cs_prev, int64_t offset) const {
    const int64_t n = call.cells;
    const auto out = [&](Result result) { return call.output(result) + offset; };
    Peep(cs_prev, call.input(kWci), gates.i, n);
    Peep(cs_prev, call.input(kWcf), gates.f, n);
    vector_math::Add({gates.f}, {&forget_bias_, /*repeats=*/true}, gates.f, n);
    vector_math::Sigmoid(gates.i, out(kI), n);
    vector_math::Sigmoid(gates.f, out(kF), n);
    vector_math::Tanh(gates.ci, out(kCi), n);
    float* const cs = out(kCs);
    ForEachIndex<true>(n, [=, i = out(kI), f = out(kF), ci = out(kCi)](int64_t c) {
      cs[c] = ci[c] * i[c] + cs_prev[c] * f[c];
    });
    if (clip_ > 0) {
      ForEachIndex<true>(n,
                         [=, clip = clip_](int64_t c) { cs[c] = std::clamp(cs[c], -clip, clip); });
    }
    Peep(cs, call.input(kWco), gates.o, n);
    vector_math::Sigmoid(gates.o, out(kO), n);
    vector_math::Tanh(cs, out(kCo), n);
    vector_math::Mul({out(kCo)}, {out(kO)}, out(kH), n);
  }

  const float forget_bias_;
  const float clip_;
};

// As in TensorFlow, the gradients take no account of clipping.
class LstmGradientBase : public LstmBase {
 public:
  using LstmBase::LstmBase;

 protected:
  // Carries the gradients of one step's cs and h back to its gates. `d_cs` becomes the gradient of
  // cs_prev, and the three outputs from `first_peephole` on are added to.
  void StepBack(const Call& call, int64_t step, const float* d_h, float* d_cs, float* d_gates,
                int first_peephole) const {
    const int64_t n = call.cells;
    for (int64_t example = 0; example < call.batch; ++example, d_h += n, d_cs += n) {
      const auto result = [&](Result which) {
        return call.input(kFirstResult + static_cast<int>(which)) +
               (step * call.batch + example) * n;
      };
      const float* const cs_prev =
          step == 0 ? call.input(kCsPrev) + example * n : result(kCs) - call.batch * n;
      const Gates d = Split(d_gates + example * 4 * n, n);
      ForEachIndex<true>(n, [=, o = result(kO), co = result(kCo)](int64_t c) {
        d.o[c] = o[c] * (1 - o[c]) * d_h[c] * co[c];
        d_cs[c] += (1 - co[c] * co[c]) * d_h[c] * o[c];
      });
      Peep(d.o, call.input(kWco), d_cs, n);
      ForEachIndex<true>(n, [=, i = result(kI), f = result(kF), ci = result(kCi)](int64_t c) {
        d.ci[c] = (1 - ci[c] * ci[c]) * d_cs[c] * i[c];
        d.f[c] = f[c] * (1 - f[c]) * d_cs[c] * cs_prev[c];
        d.i[c] = i[c] * (1 - i[c]) * d_cs[c] * ci[c];
        d_cs[c] *= f[c];
      });
      Peep(d.i, call.input(kWci), d_cs, n);
      Peep(d.f, call.input(kWcf), d_cs, n);
      Peep(d.i, cs_prev, call.output(first_peephole), n);
      Peep(d.f, cs_prev, call.output(first_peephole + 1), n);
      Peep(d.o, result(kCs), call.output(first_peephole + 2), n);
    }
  }
};

class LstmCellGradOp final : public LstmGradientBase {
  using LstmGradientBase::LstmGradientBase;

  enum Gradient { kDCs = kFirstResult + 6, kDH };
  enum Output { kDCsPrev, kDGates, kDWci };

  Status Run(const Call& call) const override {
    std::copy_n(call.input(kDCs), call.batch * call.cells, call.output(kDCsPrev));
    StepBack(call, 0, call.input(kDH), call.output(kDCsPrev), call.output(kDGates), kDWci);
    return OkStatus();
  }
};

class LstmSequenceGradOp final : public LstmGradientBase {
  using LstmGradientBase::LstmGradientBase;

  enum Later { kHistory = kFirstResult + 6, kDCs, kDH };
  enum Output { kDX, kDCsPrev, kDHPrev, kDW, kDWci, kDWcf, kDWco, kDB };

  Status Run(const Call& call) const override {
    const int64_t width = 4 * call.cells;
    const int64_t rows = call.used_steps * call.batch;
    const int64_t state_size = call.batch * call.cells;
    TF_ASSIGN_OR_RETURN(float* const d_gates, call.Scratch(rows, width));
    float* const d_cs = call.output(kDCsPrev);
    float* const d_h = call.output(kDHPrev);
    for (int64_t step = call.used_steps - 1; step >= 0; --step) {
      vector_math::Add({d_cs}, {call.input(kDCs) + step * state_size}, d_cs, state_size);
      vector_math::Add({d_h}, {call.input(kDH) + step * state_size}, d_h, state_size);
      float* const step_gates = d_gates + step * call.batch * width;
      StepBack(call, step, d_h, d_cs, step_gates, kDWci);
      Multiply(step_gates, call.input(kW) + call.inputs * width, call.batch, width, call.cells, d_h,
               Transposed::kB);
    }

    TF_ASSIGN_OR_RETURN(float* const h_before, call.Scratch(rows, call.cells));
    std::copy_n(call.input(kHPrev), state_size, h_before);
    std::copy_n(call.input(kHistory), (call.used_steps - 1) * state_size, h_before + state_size);
    Multiply(d_gates, call.input(kW), rows, width, call.inputs, call.output(kDX), Transposed::kB);
    Multiply(call.input(kX), d_gates, call.inputs, rows, width, call.output(kDW), Transposed::kA);
    Multiply(h_before, d_gates, call.cells, rows, width, call.output(kDW) + call.inputs * width,
             Transposed::kA);
    vector_math::FoldColumns(vector_math::Fold::kSum, d_gates, rows, width, width,
                             call.output(kDB));
    return OkStatus();
  }
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("LSTMBlockCell", TypeList<float>, LstmOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BlockLSTM", TypeList<float>, LstmOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BlockLSTMV2", TypeList<float>, LstmOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("LSTMBlockCellGrad", TypeList<float>, LstmCellGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BlockLSTMGrad", TypeList<float>, LstmSequenceGradOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("BlockLSTMGradV2", TypeList<float>, LstmSequenceGradOp);

}  // namespace
}  // namespace graphrun
