#include <limits>

#include "runtime/releases/old_formulas.h"

namespace graphrun::build::old {
namespace {

double LowestFinite(DataType dtype) {
  constexpr double kLowestHalf = -65504;
  if (dtype == DT_HALF) return kLowestHalf;
  return dtype == DT_DOUBLE ? std::numeric_limits<double>::lowest()
                            : std::numeric_limits<float>::lowest();
}

}  // namespace

std::vector<Value> Sign(Lowering& node) {
  const Value x = node.input(0);
  return {Where(Op("IsNan", {x}), Like(0, x), Op("Sign", {x}))};
}

std::vector<Value> Maximum(Lowering& node) {
  const Value a = node.input(0);
  const Value b = node.input(1);
  return {Where(Op("Less", {a, b}), b, a)};
}

std::vector<Value> Minimum(Lowering& node) {
  const Value a = node.input(0);
  const Value b = node.input(1);
  return {Where(Op("Less", {b, a}), b, a)};
}

std::vector<Value> LeakyRelu(Lowering& node) {
  const Value x = node.input(0);
  return {Op("Maximum", {x, x * node.attr("alpha").f()})};
}

std::vector<Value> TruncateDiv(Lowering& node) { return {node.input(0) / node.input(1)}; }

std::vector<Value> TruncateToBfloat16(Lowering& node) {
  return {Op("Cast", {Cast(node.input(0), DT_FLOAT)}, {{"DstT", DT_BFLOAT16}, {"Truncate", true}})};
}

std::vector<Value> CumulativeLogsumexp(Lowering& node) {
  const Value sums = Op("CumulativeLogsumexp", {node.input(0), node.input(1)}, node.attrs());
  return {Op("Maximum", {sums, LowestFinite(sums.dtype())})};
}

// All in float32, with one word of the stream for each sample where it now takes two.
std::vector<Value> Multinomial(Lowering& node) {
  const Value logits = Cast(node.input(0), DT_FLOAT);
  const Value samples = node.input(1);
  const Value rows = SizeOf(logits, 0);
  const AttrMap keeps_dims = {{"keep_dims", true}};

  const Value is_finite = Op("IsFinite", {logits});
  const Value finite = Where(is_finite, logits, Like(LowestFinite(DT_FLOAT), logits));
  const Value weights = Op("Exp", {finite - Op("Max", {finite, 1}, keeps_dims)});
  const Value cumulative = Op("Cumsum", {Where(is_finite, weights, Like(0, logits)), 1});
  const Value total = Op("Max", {cumulative, 1}, keeps_dims);

  // Each run moves the stream on as if a row were whole blocks of four.
  const Value reserved = rows * Op("FloorDiv", {samples + 3, 4}) * 4;
  const Value stream =
      Op("RandomUniform", {Op("Pack", {reserved})},
         {{"dtype", DT_FLOAT}, {"seed", node.attr("seed")}, {"seed2", node.attr("seed2")}});
  const Value used = Op("Slice", {stream, Ints{0}, Op("Pack", {rows * samples})});
  const Value fractions = Op("Reshape", {used, Op("Pack", {rows, samples})});
  return {Op("UpperBound", {cumulative, fractions * total}, {{"out_type", node.output_type(0)}})};
}

}  // namespace graphrun::build::old
