// The gradients of reductions over segments.
#include "ops/gradient_terms.h"
#include "ops/math/recurrence.h"

namespace graphrun::build {
namespace {

// For the sorted and the unsorted segment ops.
class Segments {
 public:
  explicit Segments(const ForwardOp& op) : op_(op), is_sorted_(op.num_inputs() == 2) {}

  // Another reduction over the same segments: "Sum" or "Prod".
  Value Reduce(std::string_view reduction, Value data) const {
    if (is_sorted_) return Op(StrCat("Segment", reduction), {data, op_.input(1)});
    return Op(StrCat("UnsortedSegment", reduction), {data, Ids(), op_.input(2)});
  }

  // For each row of the data, that of its segment. A negative id gets zeros.
  Value Spread(Value reduced) const {
    const Value ids = Ids();
    if (is_sorted_) return Op("GatherV2", {reduced, ids, 0});
    const Value zeros =
        Op("Fill", {Op("ConcatV2", {Ints{1}, RowShape(reduced), 0}), Like(0, reduced)});
    return Op("GatherV2", {Op("ConcatV2", {zeros, reduced, 0}), Op("Maximum", {ids, -1.}) + 1, 0});
  }

 private:
  // Negative for the rows that the op drops.
  Value Ids() const {
    const Value ids = op_.input(1);
    if (!op_.type().ends_with("V2")) return ids;
    const Value is_kept = Op("Less", {ids, Cast(op_.input(2), ids.dtype())});
    return Op("SelectV2", {is_kept, ids, Like(-1, ids)});
  }

  const ForwardOp& op_;
  bool is_sorted_;
};

Gradients SumGradient(const ForwardOp& op) { return {Segments(op).Spread(op.grad())}; }

Gradients MeanGradient(const ForwardOp& op) {
  const Segments segments(op);
  return {segments.Spread(op.grad()) /
          segments.Spread(segments.Reduce("Sum", Op("OnesLike", {op.input()})))};
}

// Elements that tie share the gradient.
Gradients SegmentExtremeGradient(const ForwardOp& op) {
  const Segments segments(op);
  const Value is_extreme =
      Cast(Op("Equal", {op.input(), segments.Spread(op.output())}), op.grad().dtype());
  const Value ties = Op("Maximum", {segments.Reduce("Sum", is_extreme), 1.});
  return {is_extreme * segments.Spread(op.grad() / ties)};
}

// The product of the elements that follow in a run of equal `ids`, along axis 1 of three. No id is
// 0.
Value ProductToEndOfRun(Value x, Value ids) {
  const Value one = x.builder().Scalar(1, DT_INT32);
  const Value goes_on = Cast(Op("Equal", {ids, Ahead(ids, one)}), x.dtype());
  return SolveBackwards(Op("OnesLike", {x}) - goes_on, goes_on * Ahead(x, one));
}

// For `x` like the data, the product of the other elements of each one's segment, without a
// division. It must be finite, or it reaches other segments.
Value ProductOfOthers(const ForwardOp& op, Value x) {
  const Value given_ids = Op("Reshape", {Cast(op.input(1), DT_INT64), Ints{-1}});
  const Value count = Op("Size", {given_ids});
  const Value row_size = Op("Prod", {RowShape(op.output()), 0});
  const Value sorted = Op("TopKV2", {Op("Maximum", {given_ids, -1.}) + 2, count});
  const Value order = sorted.sibling(1);
  const Value ids = Op("Reshape", {sorted, Op("Pack", {1, count, 1})});
  const Value rows =
      Op("GatherV2", {Op("Reshape", {x, Op("Pack", {1, count, row_size})}), order, 1});
  const auto turned = [](Value value) { return Op("ReverseV2", {value, Ints{1}}); };
  const Value others =
      ProductToEndOfRun(rows, ids) * turned(ProductToEndOfRun(turned(rows), turned(ids)));
  return ReshapeLike(Op("GatherV2", {others, Op("InvertPermutation", {order}), 1}), x);
}

// The product of a segment's other elements. Zeros are kept out of the division, and enter as a
// factor of their own, which is right at any order.
Gradients ProductGradient(const ForwardOp& op) {
  const Segments segments(op);
  const Value x = op.input();
  const Value is_zero = Op("Equal", {x, 0.});
  const Value nonzeros = Op("SelectV2", {is_zero, Like(1, x), x});
  const Value zeros = Op("SelectV2", {is_zero, x, Like(1, x)});
  const Value others = segments.Spread(segments.Reduce("Prod", nonzeros)) / nonzeros;
  return {segments.Spread(op.grad()) * Conj(others * ProductOfOthers(op, zeros))};
}

REGISTER_GRADIENTS({"SegmentSum", "SegmentSumV2", "UnsortedSegmentSum"}, SumGradient);
REGISTER_GRADIENTS({"SegmentProd", "SegmentProdV2", "UnsortedSegmentProd"}, ProductGradient);
REGISTER_GRADIENTS({"SegmentMax", "SegmentMin", "SegmentMaxV2", "SegmentMinV2",
                    "UnsortedSegmentMax", "UnsortedSegmentMin"},
                   SegmentExtremeGradient);
REGISTER_GRADIENT("SegmentMean", MeanGradient);

// These look rows up in a table, so their gradients are sparse.
Gradients SparseSegmentGradient(const ForwardOp& op) {
  const Value ids = op.input(2);
  Value rows = Op("GatherV2", {op.grad(), ids, 0});
  if (!op.type().starts_with("SparseSegmentSum")) {
    const Value counts =
        Op("UnsortedSegmentSum", {Op("OnesLike", {rows}), ids, SizeAlong(op.grad(), 0)});
    const Value count = Op("GatherV2", {counts, ids, 0});
    rows = rows / (op.type().starts_with("SparseSegmentMean") ? count : Op("Sqrt", {count}));
  }
  return {Gradient::Rows(rows, op.input(1), SizeAlong(op.input(0), 0))};
}

REGISTER_GRADIENTS({"SparseSegmentSum", "SparseSegmentSumWithNumSegments", "SparseSegmentMean",
                    "SparseSegmentMeanWithNumSegments", "SparseSegmentSqrtN",
                    "SparseSegmentSqrtNWithNumSegments"},
                   SparseSegmentGradient);

Gradients SparseSegmentGradGradient(const ForwardOp& op) {
  const std::string forward = op.type().substr(0, op.type().rfind("Grad")) + "WithNumSegments";
  return {Op(forward, {op.grad(), op.input(1), op.input(2), SizeAlong(op.input(0), 0)})};
}

REGISTER_GRADIENTS({"SparseSegmentSumGrad", "SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad"},
                   SparseSegmentGradGradient);

}  // namespace
}  // namespace graphrun::build
