// The CPU kernels of GRUBlockCell and its gradient.
//
//   [r, u] = sigmoid([x, h_prev] w_ru + b_ru)
//   c = tanh([x, r h_prev] w_c + b_c)            h = u h_prev + (1 - u) c
#include <algorithm>

#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/nn/recurrent_op.h"

namespace graphrun {
namespace {

class GruCellOp final : public RecurrentOp {
  using RecurrentOp::RecurrentOp;

  enum Input { kX, kHPrev, kWru, kWc, kBru, kBc };
  enum Output { kR, kU, kC, kH };

  Status Run(const Call& call) const override {
    const int64_t n = call.cells;
    const int64_t depth = call.inputs + n;
    const float* const h_prev = call.input(kHPrev);
    TF_ASSIGN_OR_RETURN(float* const joined, call.Scratch(call.batch, depth));
    TF_ASSIGN_OR_RETURN(float* const gates, call.Scratch(call.batch, 2 * n));
    for (int64_t row = 0; row < call.batch; ++row) {
      std::copy_n(call.input(kX) + row * call.inputs, call.inputs, joined + row * depth);
      std::copy_n(h_prev + row * n, n, joined + row * depth + call.inputs);
    }
    Multiply(joined, call.input(kWru), call.batch, depth, 2 * n, gates);
    for (int64_t row = 0; row < call.batch; ++row) {
      float* const both = gates + row * 2 * n;
      float* const r = call.output(kR) + row * n;
      vector_math::Add({both}, {call.input(kBru)}, both, 2 * n);
      vector_math::Sigmoid(both, r, n);
      vector_math::Sigmoid(both + n, call.output(kU) + row * n, n);
      vector_math::Mul({h_prev + row * n}, {r}, joined + row * depth + call.inputs, n);
    }
    float* const c = call.output(kC);
    Multiply(joined, call.input(kWc), call.batch, depth, n, c);
    for (int64_t row = 0; row < call.batch; ++row) {
      vector_math::Add({c + row * n}, {call.input(kBc)}, c + row * n, n);
    }
    vector_math::Tanh(c, c, call.batch * n);
    ForEachIndex<true>(call.batch * n, [=, u = call.output(kU), h = call.output(kH)](int64_t i) {
      h[i] = u[i] * (h_prev[i] - c[i]) + c[i];
    });
    return OkStatus();
  }
};

class GruCellGradOp final : public RecurrentOp {
  using RecurrentOp::RecurrentOp;

  enum Input { kX, kHPrev, kWru, kWc, kBru, kBc, kR, kU, kC, kDH };
  enum Output { kDX, kDHPrev, kDCandidate, kDGates };

  Status Run(const Call& call) const override {
    const int64_t n = call.cells;
    const int64_t depth = call.inputs + n;
    const float* const h_prev = call.input(kHPrev);
    const float* const r = call.input(kR);
    const float* const u = call.input(kU);
    const float* const c = call.input(kC);
    const float* const d_h = call.input(kDH);
    float* const d_candidate = call.output(kDCandidate);
    ForEachIndex<true>(call.batch * n, [=](int64_t i) {
      d_candidate[i] = d_h[i] * (1 - u[i]) * (1 - c[i] * c[i]);
    });

    // The gradients of [x, r h_prev] and of [x, h_prev].
    TF_ASSIGN_OR_RETURN(float* const d_reset, call.Scratch(call.batch, depth));
    TF_ASSIGN_OR_RETURN(float* const d_joined, call.Scratch(call.batch, depth));
    Multiply(d_candidate, call.input(kWc), call.batch, n, depth, d_reset, Transposed::kB);
    for (int64_t row = 0; row < call.batch; ++row) {
      const float* const d_product = d_reset + row * depth + call.inputs;
      float* const d_gates = call.output(kDGates) + row * 2 * n;
      ForEachIndex<true>(n, [=, d_h_prev = call.output(kDHPrev)](int64_t cell) {
        const int64_t i = row * n + cell;
        d_gates[cell] = d_product[cell] * h_prev[i] * r[i] * (1 - r[i]);
        d_gates[n + cell] = d_h[i] * (h_prev[i] - c[i]) * u[i] * (1 - u[i]);
        d_h_prev[i] = d_product[cell] * r[i] + d_h[i] * u[i];
      });
    }
    Multiply(call.output(kDGates), call.input(kWru), call.batch, 2 * n, depth, d_joined,
             Transposed::kB);
    for (int64_t row = 0; row < call.batch; ++row) {
      float* const d_h_prev = call.output(kDHPrev) + row * n;
      vector_math::Add({d_joined + row * depth}, {d_reset + row * depth},
                       call.output(kDX) + row * call.inputs, call.inputs);
      vector_math::Add({d_h_prev}, {d_joined + row * depth + call.inputs}, d_h_prev, n);
    }
    return OkStatus();
  }
};

REGISTER_KERNEL_BUILDER(Name("GRUBlockCell").Device(DEVICE_CPU), GruCellOp);
REGISTER_KERNEL_BUILDER(Name("GRUBlockCellGrad").Device(DEVICE_CPU), GruCellGradOp);

}  // namespace
}  // namespace graphrun
