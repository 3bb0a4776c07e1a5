#include "ops/nn/cudnn_layer.h"

#include "ops/gradient_terms.h"
#include "runtime/graph/function_of.h"
#include "runtime/graph/lowering.h"

namespace graphrun::build {
namespace {

using RecurrentCell = CudnnNetwork::Cell;

// What the gates get from the input, at all times at once.
Value InputTerms(CudnnNetwork::Input input, int gates, Value x, Value matrix, Value bias) {
  const auto multiplied = [](const Values& in) {
    return Values{Op("BiasAdd", {Op("BatchMatMulV2", {in[0], in[1]}, {{"adj_y", true}}), in[2]})};
  };
  const auto skipped = [gates](const Values& in) {
    const ScopedNames check(in[0], "skipped_input_must_fit_the_units");
    return Values{Op("BiasAdd", {Op("Tile", {in[0], Ints{1, 1, gates}}), in[2]})};
  };
  const Values operands = {x, matrix, bias};
  if (input == CudnnNetwork::Input::kMultiplied) return multiplied(operands)[0];
  if (input == CudnnNetwork::Input::kSkipped) return skipped(operands)[0];
  return Choose(Op("Equal", {SizeAlong(matrix, 1), 0}), operands,
                FunctionOf("skipped_input", operands, skipped),
                FunctionOf("multiplied_input", operands, multiplied))[0];
}

CudnnStates NextStates(const CudnnNetwork& network, const CudnnWeights& weights, Value from_input,
                       const CudnnStates& now) {
  const auto times = [](Value x, Value matrix) {
    return Op("MatMul", {x, matrix}, {{"transpose_b", true}});
  };
  const auto split = [&network](Value terms) {
    const Value first = Op("Split", {1, terms}, {{"num_split", network.gates}});
    return [first](int gate) { return first.sibling(gate); };
  };
  const auto sigmoid = [](Value x) { return Op("Sigmoid", {x}); };
  const auto tanh = [](Value x) { return Op("Tanh", {x}); };

  const Value from_state = times(now.h, weights.for_state);
  if (network.cell == RecurrentCell::kGru) {
    const auto input = split(from_input);
    const auto state = split(Op("BiasAdd", {from_state, weights.state_bias}));
    const Value reset = sigmoid(input(0) + state(0));
    const Value update = sigmoid(input(1) + state(1));
    const Value candidate = tanh(input(2) + reset * state(2));
    return {update * now.h + (1 - update) * candidate};
  }
  const Value terms = from_state + from_input;
  if (network.cell == RecurrentCell::kRelu) return {Op("Relu", {terms})};
  if (network.cell == RecurrentCell::kTanh) return {tanh(terms)};
  const auto gate = split(terms);
  const Value c = sigmoid(gate(1)) * now.c + sigmoid(gate(0)) * tanh(gate(2));
  const Value h = sigmoid(gate(3)) * tanh(c);
  return {network.projection > 0 ? times(h, weights.projection) : h, c};
}

}  // namespace

CudnnSweep SweepOverTime(const CudnnNetwork& network, CudnnNetwork::Input input, bool is_backward,
                         const CudnnWeights& weights, Value x, Value lengths,
                         const CudnnStates& first) {
  // Only a GRU does anything to the state's term before it is added.
  const Value bias = network.cell == RecurrentCell::kGru ? weights.input_bias
                                                         : weights.input_bias + weights.state_bias;
  const Value terms = InputTerms(input, network.gates, x, weights.for_input, bias);
  const Value steps = SizeAlong(x, 0);
  const Ints any_matrix = {-1, -1};
  const AttrMap elements = {{"element_dtype", x.dtype()}};
  // A constant keeps the place of a variable that this network lacks. Plans drop it.
  const auto or_unused = [x](Value value) { return value ? value : Like(0, x); };

  enum Variable { kStep, kSteps, kTerms, kOutputs, kH, kC, kMatrix, kProjection, kBias, kLengths };
  const Values variables = {Like(0, steps),
                            steps,
                            Op("TensorListFromTensor", {terms, any_matrix}),
                            Op("TensorListReserve", {any_matrix, steps}, elements),
                            first.h,
                            or_unused(first.c),
                            weights.for_state,
                            or_unused(weights.projection),
                            weights.state_bias,
                            or_unused(lengths)};
  const auto goes_on = [](const Values& now) {
    return Values{Op("Less", {now[kStep], now[kSteps]})};
  };
  const auto step = [&](const Values& now) {
    Values next = now;
    next[kStep] = now[kStep] + 1;
    const Value time = is_backward ? now[kSteps] - next[kStep] : now[kStep];
    const CudnnStates states = NextStates(
        network,
        {.for_state = now[kMatrix], .projection = now[kProjection], .state_bias = now[kBias]},
        Op("TensorListGetItem", {now[kTerms], time, any_matrix}, elements), {now[kH], now[kC]});
    const Value is_within = lengths ? Op("Less", {time, now[kLengths]}) : Value();
    const auto advance = [&](Variable state, Value value) {
      next[state] = is_within ? Op("SelectV2", {is_within, value, now[state]}) : value;
    };
    advance(kH, states.h);
    if (states.c) advance(kC, states.c);
    next[kOutputs] = Op("TensorListSetItem", {now[kOutputs], time, next[kH]});
    return next;
  };
  const Values last = Loop("time", variables, goes_on, step);
  return {Op("TensorListStack", {last[kOutputs], Shape(first.h)}, elements),
          {last[kH], first.c ? last[kC] : Value()}};
}

}  // namespace graphrun::build
