#include "ops/xla/matrices.h"

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"

namespace graphrun::hlo {
namespace {

Value AtLeastFloat(Value x) { return DataTypeSize(x.dtype()) < 4 ? build::Cast(x, DT_FLOAT) : x; }

// Sums of squares of floats neither overflow nor vanish in it.
Value InDouble(Value x) {
  return build::Cast(x, DataTypeIsComplex(x.dtype()) ? DT_COMPLEX128 : DT_DOUBLE);
}

Value ZeroUnless(Value condition, Value x) { return Select(condition, x, build::Like(0, x)); }

// The place on the diagonal that a factorisation has reached. Rows and columns keep both axes.
struct Corner {
  Corner(Value matrices, Value step)
      : row_axis(RankOf(matrices) - 2),
        index(Reshape(step, {1})),
        rows(Iota(step.builder(), SizeOf(matrices, row_axis), 0, 2)),
        columns(Iota(step.builder(), SizeOf(matrices, row_axis + 1))) {}

  Value RowOf(Value x) const { return Op("GatherV2", {x, index, row_axis}); }
  Value ColumnOf(Value x) const { return Op("GatherV2", {x, index, row_axis + 1}); }
  Value SumOfRows(Value x) const { return Op("Sum", {x, row_axis}, {{"keep_dims", true}}); }
  Value IsAt(Value places) const { return Op("Equal", {places, index}); }
  Value IsPast(Value places) const { return Op("Greater", {places, index}); }

  // `row` has an element for each step.
  Value With(Value row, Value element) const {
    return Select(IsAt(Iota(row.builder(), SizeOf(row, row_axis + 1))), element, row);
  }

  // (1 - factor v v') x, where v is 1 at the corner, and `column` below it.
  Value Reflected(Value x, Value column, Value factor) const {
    const Value v = Select(IsAt(rows), build::Like(1, column), ZeroUnless(IsPast(rows), column));
    return x - factor * v * SumOfRows(build::Conj(v) * x);
  }

  int row_axis;
  Value index;
  Value rows;  // Their numbers.
  Value columns;
};

// A loop whose variables keep their shapes. The first of them holds the matrices.
Values AlongDiagonal(const Size& count, const Values& first, bool is_backwards,
                     Values (*step)(const Corner&, const Values&)) {
  Builder& builder = first[0].builder();
  const auto variables_of = [&first](const Values& all) {
    Values variables;
    for (size_t i = 0; i < first.size(); ++i) {
      variables.push_back(Shaped(all[i + 2], first[i].shape()));
    }
    return variables;
  };
  const auto goes_on = [](const Values& all) { return Values{Op("Less", {all[0], all[1]})}; };
  return variables_of(
      build::Loop("diagonal", Joined({Size(0).In(builder), count.In(builder)}, first), goes_on,
                  [&](const Values& all) {
                    const Values variables = variables_of(all);
                    const Corner corner(variables[0], is_backwards ? all[1] - all[0] - 1 : all[0]);
                    return Joined({all[0] + 1, all[1]}, step(corner, variables));
                  }));
}

// Gives the matrices that `step` leaves, and the vector in which it notes something each time.
Values Factorised(Value a, DataType noted, Values (*step)(const Corner&, const Values&)) {
  Require(RankOf(a) >= 2, "expected matrices, found shape ", a.shape());
  Sizes sizes = SizesOf(a);
  const Size count = Smaller(sizes[a.rank() - 2], sizes.back());
  sizes.resize(a.rank() - 2);
  const Value notes = BroadcastTo(a.builder().Scalar(0, noted), Joined(sizes, {1, count}));
  const Values last = AlongDiagonal(count, {a, notes}, /*is_backwards=*/false, step);
  return {last[0], Reshape(last[1], Joined(sizes, {count}))};
}

Values EliminateColumn(const Corner& at, const Values& variables) {
  const Value candidates = at.ColumnOf(variables[0]);
  const Value sizes = Abs(RealPart(candidates)) + Abs(ImaginaryPart(candidates));
  const Value merits = Select(Op("Less", {at.rows, at.index}), build::Like(-1, sizes), sizes);
  const Value best = Op("ArgMax", {merits, at.row_axis}, {{"output_type", DT_INT32}});
  const Value places = Op("Reshape", {at.rows, build::Ints{-1}});
  const Value order =
      Select(at.IsAt(places), best, Select(Op("Equal", {places, best}), at.index, places));
  const Value a =
      Shaped(Op("GatherV2", {variables[0], order, at.row_axis}, {{"batch_dims", at.row_axis}}),
             variables[0].shape());

  const Value column = at.ColumnOf(a);
  const Value pivot = at.RowOf(column);
  const Value factors = Select(Op("Equal", {pivot, 0.0}), column, column / pivot);
  const Value lower_rows = Select(at.IsPast(at.columns), a - factors * at.RowOf(a),
                                  Select(at.IsAt(at.columns), factors, a));
  return {Select(at.IsPast(at.rows), lower_rows, a),
          at.With(variables[1], Op("ExpandDims", {best, -1}))};
}

// The diagonal becomes real, with the sign that avoids cancellation.
Values ReflectColumn(const Corner& at, const Values& variables) {
  const Value a = variables[0];
  const Value column = at.ColumnOf(a);
  const Value head = at.RowOf(column);
  const Value tail = at.SumOfRows(Op("Square", {Abs(ZeroUnless(at.IsPast(at.rows), column))}));
  const Value is_done = And(Op("Equal", {tail, 0.0}), Op("Equal", {ImaginaryPart(head), 0.0}));
  const Value norm = Op("Sqrt", {Op("Square", {Abs(head)}) + tail});
  const Value diagonal =
      build::Cast(Select(Op("Less", {RealPart(head), 0.0}), norm, -norm), a.dtype());
  const Value factor = ZeroUnless(Not(is_done), (diagonal - head) / diagonal);
  const Value reflected = Select(at.IsAt(at.rows), diagonal, column / (head - diagonal));
  const Value stored = Select(Or(is_done, Op("Less", {at.rows, at.index})), column, reflected);
  return {Select(at.IsPast(at.columns), at.Reflected(a, stored, build::Conj(factor)),
                 Select(at.IsAt(at.columns), stored, a)),
          at.With(variables[1], factor)};
}

// The variables are the product so far, the vectors and the factors.
Values ApplyReflection(const Corner& at, const Values& variables) {
  return {at.Reflected(variables[0], at.ColumnOf(variables[1]), at.ColumnOf(variables[2])),
          variables[1], variables[2]};
}

}  // namespace

Value MatrixTranspose(Value x) {
  const int rank = RankOf(x);
  return Transpose(x, Joined(OtherAxes({rank - 2, rank - 1}, rank), {rank - 1, rank - 2}));
}

Value MatrixAdjoint(Value x) { return build::Conj(MatrixTranspose(x)); }

Value CholeskyFactor(Value a, bool is_lower) {
  const auto flipped = [is_lower](Value x) { return is_lower ? x : MatrixTranspose(x); };
  return build::Cast(flipped(Op("Cholesky", {flipped(AtLeastFloat(a))})), a.dtype());
}

// x a = b is a' x' = b'.
Value TriangularSolve(Value a, Value b, const TriangularSystem& system) {
  a = AtLeastFloat(a);
  if (system.has_unit_diagonal) {
    a = Op("MatrixSetDiag", {a, Op("OnesLike", {Op("MatrixDiagPart", {a})})});
  }
  if (system.conjugates) a = build::Conj(a);
  const bool transposes = system.transposes == system.is_left;
  const auto flipped = [&system](Value x) { return system.is_left ? x : MatrixTranspose(x); };
  const Value x =
      Op("MatrixTriangularSolve", {transposes ? MatrixTranspose(a) : a, flipped(AtLeastFloat(b))},
         {{"lower", system.is_lower != transposes}});
  return build::Cast(flipped(x), b.dtype());
}

Values PivotedLu(Value a) { return Factorised(a, DT_INT32, EliminateColumn); }

Values HouseholderQr(Value a) {
  const Value wide = InDouble(a);
  const Values results = Factorised(wide, wide.dtype(), ReflectColumn);
  return {build::Cast(results[0], a.dtype()), build::Cast(results[1], a.dtype())};
}

Value ProductOfReflections(Value vectors, Value factors) {
  const Value wide = InDouble(vectors);
  const Corner start(wide, Size(0).In(wide.builder()));
  const Value identity = build::Cast(Op("Equal", {start.rows, start.columns}), wide.dtype());
  const Values first = {BroadcastTo(identity, SizesOf(wide)), wide,
                        Op("ExpandDims", {InDouble(factors), -2})};
  const Values last =
      AlongDiagonal(SizeOf(factors, start.row_axis), first, /*is_backwards=*/true, ApplyReflection);
  return build::Cast(last[0], vectors.dtype());
}

}  // namespace graphrun::hlo
