#include "ops/xla/reduce.h"

#include <bit>
#include <cmath>
#include <map>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"
#include "runtime/io/number.h"

namespace graphrun::hlo {
namespace {

using Kind = Computation::Kind;

// Null where no op does it.
const char* ReductionOp(Kind kind) {
  static const auto* const ops = new std::map<Kind, const char*>{
      {Kind::kAdd, "Sum"},     {Kind::kMultiply, "Prod"}, {Kind::kMaximum, "Max"},
      {Kind::kMinimum, "Min"}, {Kind::kAnd, "All"},       {Kind::kOr, "Any"}};
  const auto found = ops->find(kind);
  return found == ops->end() ? nullptr : found->second;
}

// "Max" or "Min" for JAX's body that finds the first extreme or NaN, with its index.
const char* ExtremeSoughtBy(const Computation& body) {
  if (body.body().results->num_inputs() != 2 || !DataTypeIsInteger(body.argument_type(1)))
    return {};
  for (const auto& [comparison, op] : {std::pair("Greater", "Max"), std::pair("Less", "Min")}) {
    const std::string wins = StrCat("LogicalOr(", comparison, "(0,2),NotEqual(0,0))");
    if (Computation::Formula(body.result(0)) == StrCat("SelectV2(", wins, ",0,2)") &&
        Computation::Formula(body.result(1)) ==
            StrCat("SelectV2(LogicalOr(", wins, ",LogicalAnd(Equal(0,2),Less(1,3))),1,3)")) {
      return op;
    }
  }
  return nullptr;
}

Values ExtremeAndIndex(const char* op, Value x, Value indices, const build::Ints& axes) {
  const Value kept = Op(op, {x, axes}, {{"keep_dims", true}});
  const Value is_it = Or(Op("Equal", {x, kept}), Op("NotEqual", {x, x}));
  return {Op(op, {kept, axes}), Op("Min", {Select(is_it, indices, Highest(indices)), axes})};
}

// Combines neighbours along the first axis, which halves it. An odd one out stays at the end.
Values Halved(const Computation& body, const Values& rows) {
  Sizes sizes = SizesOf(rows[0]);
  const Size count = sizes[0];
  const Size pairs = sizes[0] = count / 2;
  Values arguments;
  for (const int start : {0, 1}) {
    for (const Value x : rows) arguments.push_back(SliceAlong(x, 0, start, pairs, 2));
  }
  Values halved = body.Apply(arguments, sizes);
  const Size rest = count - pairs * 2;
  for (size_t i = 0; i < rows.size() && !rest.Is(0); ++i) {
    halved.at(i) = Op("ConcatV2", {halved.at(i), SliceAlong(rows[i], 0, pairs * 2, rest), 0});
  }
  return halved;
}

// The initial values make a first row, so there is always one to end with.
Values ReduceByHalving(const Values& inputs, const Values& initial, DimsView axes,
                       const Computation& body) {
  const Sizes sizes = SizesOf(inputs[0]);
  const Dims kept_axes = OtherAxes(axes, inputs[0].rank());
  const Sizes kept = Picked(sizes, kept_axes);
  const Size count = Product(Picked(sizes, axes));
  const Dims order = Joined(OtherAxes(kept_axes, inputs[0].rank()), kept_axes);
  Values rows;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value own = Reshape(Transpose(inputs[i], order), Joined({count}, kept));
    rows.push_back(Op("ConcatV2", {BroadcastTo(initial.at(i), Joined({1}, kept)), own, 0}));
  }
  if (count.known()) {
    for (int64_t left = *count.known(); left > 0; left /= 2) rows = Halved(body, rows);
  } else {
    const Size halvings = 32 - Size(CountLeadingZeros(count.In(rows[0].builder())));
    rows =
        body.Repeat(halvings, rows, [](const Computation& inner, const Size&, const Values& all) {
          return Halved(inner, all);
        });
  }
  for (Value& row : rows) row = Reshape(row, kept);
  return rows;
}

}  // namespace

Values Promoted(const Values& inputs, const Computation& body) {
  Require(!inputs.empty() && body.body().result_types().size() == inputs.size(), "a body gives ",
          body.body().result_types().size(), " results for ", inputs.size(), " inputs");
  Values promoted;
  for (const Value x : inputs) promoted.push_back(Convert(x, body.argument_type(promoted.size())));
  return promoted;
}

bool IsNeutral(Value scalar, Kind kind) {
  const std::optional<Tensor> known = KnownScalar(scalar);
  if (!known || !HoldsNumbers(known->dtype())) return false;
  const Number number = GetNumber(*known, 0);
  if (kind == Kind::kAdd || kind == Kind::kOr) return number == Number(0);
  if (kind == Kind::kMultiply || kind == Kind::kAnd) return number == Number(1);
  return (kind == Kind::kMaximum && number == Number(-INFINITY)) ||
         (kind == Kind::kMinimum && number == Number(INFINITY));
}

Values WithInitialValues(const Values& results, const Values& initial, const Computation& body) {
  if (IsNeutral(initial.at(0), body.kind())) return results;
  return body.Apply(Joined(initial, results), SizesOf(results.at(0)));
}

Values Reduce(const Values& inputs, const Values& initial, DimsView axes, const Computation& body) {
  const Values operands = Promoted(inputs, body);
  const Values first = Promoted(initial, body);
  OtherAxes(axes, RankOf(operands[0]));
  const build::Ints listed(axes.begin(), axes.end());
  if (const char* op = ReductionOp(body.kind())) {
    return WithInitialValues({Op(op, {operands[0], listed})}, first, body);
  }
  if (const char* op = ExtremeSoughtBy(body)) {
    return WithInitialValues(ExtremeAndIndex(op, operands[0], operands[1], listed), first, body);
  }
  return ReduceByHalving(operands, first, axes, body);
}

}  // namespace graphrun::hlo
