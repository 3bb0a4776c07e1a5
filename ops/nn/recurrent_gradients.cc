// The gradients of the fused recurrent ops. Those of the single cells are made of ordinary ops, so
// that they have gradients in turn.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// Adds the gradient for an output, if it has one.
Value PlusIncoming(const ForwardOp& op, int output, Value gradient) {
  return Sum({gradient, op.incoming(output)}).Dense();
}

Value SideBySide(Value left, Value right) { return Op("ConcatV2", {left, right, 1}); }
Value SumOfRows(Value matrix) { return Op("Sum", {matrix, 0}); }

// The gradients for the terms of [x, h] w + b.
struct AffineGradients {
  AffineGradients(Value x, Value h, Value w, Value gradient)
      : for_x(Op("SplitV",
                 {Op("MatMul", {gradient, w}, {{"transpose_b", true}}),
                  Op("Pack", {SizeAlong(x, 1), SizeAlong(h, 1)}), 1},
                 {{"num_split", 2}})),
        for_h(for_x.sibling(1)),
        for_w(Op("MatMul", {SideBySide(x, h), gradient}, {{"transpose_a", true}})),
        for_b(SumOfRows(gradient)) {}

  Value for_x;
  Value for_h;
  Value for_w;
  Value for_b;
};

namespace lstm {

enum Input { kX, kCsPrev, kHPrev, kW, kWci, kWcf, kWco };
enum Result { kI, kCs, kF, kO, kCi, kCo, kH };

// `value`, but zero where the cell's state was clipped.
Value UnlessClipped(const ForwardOp& op, Value value) {
  const double limit = op.attr("cell_clip").f();
  if (limit <= 0) return value;
  return Op("SelectV2",
            {Op("GreaterEqual", {Op("Abs", {op.output(kCs)}), limit}), Like(0, value), value});
}

Gradients CellGradient(const ForwardOp& op) {
  const bool peeps = op.attr("use_peephole").b();
  const auto before = [&op](const char* gradient_op, Result result, Value gradient) {
    return Op(gradient_op, {op.output(result), PlusIncoming(op, result, gradient)});
  };
  const Value cs_prev = op.input(kCsPrev);
  const Value o = before("SigmoidGrad", kO, op.grad(kH) * op.output(kCo));
  Value cs = PlusIncoming(op, kCs, before("TanhGrad", kCo, op.grad(kH) * op.output(kO)));
  if (peeps) cs = cs + o * op.input(kWco);
  cs = UnlessClipped(op, cs);
  const Value i = before("SigmoidGrad", kI, cs * op.output(kCi));
  const Value f = before("SigmoidGrad", kF, cs * cs_prev);
  const Value ci = before("TanhGrad", kCi, cs * op.output(kI));
  Value for_cs_prev = cs * op.output(kF);
  if (peeps) for_cs_prev = for_cs_prev + i * op.input(kWci) + f * op.input(kWcf);

  const AffineGradients gates(op.input(kX), op.input(kHPrev), op.input(kW),
                              Op("ConcatV2", {i, ci, f, o, 1}));
  const auto peephole = [&](Input weights, Value gate, Value state) {
    return peeps ? SumOfRows(gate * state) : ZerosLike(op.input(weights));
  };
  return {gates.for_x,
          for_cs_prev,
          gates.for_h,
          gates.for_w,
          peephole(kWci, i, cs_prev),
          peephole(kWcf, f, cs_prev),
          peephole(kWco, o, op.output(kCs)),
          gates.for_b};
}

// The gradient op knows nothing of clipping. But all that it carries back from a state is
// multiplied by the gate i or f, so it is told that these were shut where the state was clipped.
GradientFunction SequenceGradient(const char* gradient_op) {
  return [gradient_op](const ForwardOp& op) {
    std::vector<Operand> inputs;
    for (int i = 0; i < op.num_inputs(); ++i) inputs.emplace_back(op.input(i));
    for (int i = 0; i < op.num_outputs(); ++i) {
      if (i != kCs && i != kH && op.incoming(i)) {
        throw BuildError(errors::Unimplemented(
            "only its outputs cs and h pass on a gradient, but output ", i, " has one"));
      }
      inputs.emplace_back(i == kI || i == kF ? UnlessClipped(op, op.output(i)) : op.output(i));
    }
    inputs.insert(inputs.end(), {op.grad(kCs), op.grad(kH)});
    const Value first = Op(gradient_op, inputs, op.attrs());
    Gradients gradients(1);  // For seq_len_max.
    for (int i = 1; i < op.num_inputs(); ++i) gradients.emplace_back(first.sibling(i - 1));
    return gradients;
  };
}

}  // namespace lstm

REGISTER_GRADIENT("LSTMBlockCell", lstm::CellGradient);
REGISTER_GRADIENT("BlockLSTM", lstm::SequenceGradient("BlockLSTMGrad"));
// TensorFlow uses BlockLSTMGrad here too, which reads the gates in the wrong order.
REGISTER_GRADIENT("BlockLSTMV2", lstm::SequenceGradient("BlockLSTMGradV2"));

REGISTER_GRADIENT("GRUBlockCell", [](const ForwardOp& op) -> Gradients {
  enum Input { kX, kHPrev, kWru, kWc };
  enum Result { kR, kU, kC, kH };
  const auto before = [&op](const char* gradient_op, Result result, Value gradient) {
    return Op(gradient_op, {op.output(result), PlusIncoming(op, result, gradient)});
  };
  const Value h_prev = op.input(kHPrev);
  const AffineGradients candidate(op.input(kX), op.output(kR) * h_prev, op.input(kWc),
                                  before("TanhGrad", kC, op.grad(kH) * (1 - op.output(kU))));
  const Value r = before("SigmoidGrad", kR, candidate.for_h * h_prev);
  const Value u = before("SigmoidGrad", kU, op.grad(kH) * (h_prev - op.output(kC)));
  const AffineGradients gates(op.input(kX), h_prev, op.input(kWru), SideBySide(r, u));
  return {gates.for_x + candidate.for_x,
          gates.for_h + candidate.for_h * op.output(kR) + op.grad(kH) * op.output(kU),
          gates.for_w,
          candidate.for_w,
          gates.for_b,
          candidate.for_b};
});

}  // namespace
}  // namespace graphrun::build
