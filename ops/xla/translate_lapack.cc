// The custom calls with which JAX reaches LAPACK on a CPU. Those that end in "_ffi" have their
// options as settings. The older ones have them as scalars, before their matrices.
#include <algorithm>

#include "ops/xla/arithmetic.h"
#include "ops/xla/arrays.h"
#include "ops/xla/bits.h"
#include "ops/xla/instruction.h"
#include "ops/xla/matrices.h"

namespace graphrun::hlo {
namespace {

class LapackCall {
 public:
  explicit LapackCall(const Instruction& in) : in_(in) {
    for (const Value x : in.inputs()) (RankOf(x) == 0 ? scalars_ : arrays_).push_back(x);
    Require(RankOf(array(0)) >= (arrays_.size() > 2 ? 1 : 2), "it is given no matrices");
  }

  bool is_old() const { return !in_.Text("call_target_name").ends_with("_ffi"); }
  const Values& scalars() const { return scalars_; }
  Value array(size_t index) const { return arrays_.at(index); }

  // LAPACK's letter for an option. The older form has it, or its place among `letters`.
  int64_t Letter(std::string_view setting, size_t scalar, std::string_view letters = {}) const {
    if (!is_old()) return in_.Setting(setting).integer;
    const std::optional<int64_t> number = Size(scalars_.at(scalar)).known();
    Require(number.has_value(), "'", setting, "' is no constant");
    return letters.empty() ? *number : letters.at(*number);
  }

  // Any that follow are scratch space, of which nothing is read.
  Arrays Results(const Values& values, size_t first = 0) const {
    Arrays results;
    for (const stablehlo::Type* type : TensorTypes(in_.operation().result_types)) {
      if (const size_t index = results.size() - first; index < values.size() && values[index]) {
        results.emplace_back(values[index]);
        continue;
      }
      Sizes sizes;
      for (const int64_t size : type->shape.dim_sizes()) sizes.push_back(Larger(size, 0));
      results.emplace_back(in_.builder().Scalar(0, CarrierOf(*type)), sizes);
    }
    return results;
  }

 private:
  const Instruction& in_;
  Values scalars_;
  Values arrays_;
};

// For each matrix, with both of its axes kept.
Value IsAllFinite(Value a) {
  const Value is_finite = And(Op("IsFinite", {RealPart(a)}), Op("IsFinite", {ImaginaryPart(a)}));
  return Op("All", {is_finite, build::Ints{-2, -1}}, {{"keep_dims", true}});
}

// The status of each matrix, which JAX turns into NaN unless it is 0.
Value StatusOfMatrices(Value is_good) {
  return build::Cast(Not(Op("All", {is_good, build::Ints{-2, -1}})), DT_INT32);
}

Value AllSucceeded(Value a) {
  Sizes batch = SizesOf(a);
  batch.resize(std::max(a.rank() - 2, 0));
  return BroadcastTo(Size(0).In(a.builder()), batch);
}

Arrays TranslatePotrf(const Instruction& in) {
  const LapackCall call(in);
  const Value factor = CholeskyFactor(call.array(0), call.Letter("uplo", 0, "UL") == 'L');
  return call.Results({factor, StatusOfMatrices(Op("Equal", {factor, factor}))});
}

Arrays TranslateTrsm(const Instruction& in) {
  const LapackCall call(in);
  const int64_t transposition = call.Letter("trans_x", 2, "NTC");
  const TriangularSystem system = {.is_left = call.Letter("side", 0, "RL") == 'L',
                                   .is_lower = call.Letter("uplo", 1, "UL") == 'L',
                                   .has_unit_diagonal = call.Letter("diag", 3, "NU") == 'U',
                                   .transposes = transposition != 'N',
                                   .conjugates = transposition == 'C'};
  const Value b = call.scalars().empty() ? call.array(1) : call.array(1) * call.scalars().back();
  return {TriangularSolve(call.array(0), b, system)};
}

// LAPACK counts rows from 1.
Arrays TranslateGetrf(const Instruction& in) {
  const LapackCall call(in);
  const Values lu = PivotedLu(call.array(0));
  return call.Results({lu[0], lu[1] + 1, AllSucceeded(lu[0])});
}

Arrays TranslateGeqrf(const Instruction& in) {
  const LapackCall call(in);
  return call.Results(Joined(HouseholderQr(call.array(0)), {AllSucceeded(call.array(0))}));
}

Arrays TranslateOrgqr(const Instruction& in) {
  const LapackCall call(in);
  const Value q = ProductOfReflections(call.array(0), call.array(1));
  return call.Results({q, AllSucceeded(q)});
}

Arrays TranslateSyevd(const Instruction& in) {
  const LapackCall call(in);
  const bool is_lower = call.Letter("uplo", 0, "UL") == 'L';
  const Value a =
      Op("MatrixBandPart", {is_lower ? call.array(0) : MatrixAdjoint(call.array(0)), -1, 0});
  const Value is_good = IsAllFinite(a);
  const Value values = Op("SelfAdjointEigV2", {Select(is_good, a, build::Like(0, a))});
  return call.Results({values.sibling(1), RealPart(values), StatusOfMatrices(is_good)});
}

Arrays TranslateGesdd(const Instruction& in) {
  const LapackCall call(in);
  const Value a = call.array(0);
  const bool has_vectors = call.Letter("mode", 1, "NA") != 'N';
  const Value values =
      Op("Svd", {a},
         {{"compute_uv", has_vectors}, {"full_matrices", call.Letter("mode", 0, "SA") == 'A'}});
  return call.Results({a, RealPart(values), has_vectors ? values.sibling(1) : Value(),
                       has_vectors ? MatrixAdjoint(values.sibling(2)) : Value(), AllSucceeded(a)});
}

// Each column gets length 1, and its largest element becomes real.
Value AsLapackEigenvectors(Value columns) {
  const Value rows = MatrixTranspose(columns);
  const int axis = rows.rank() - 1;
  const Value place = Op("ExpandDims", {Op("ArgMax", {Abs(rows), axis}), -1});
  const Value largest = Op("GatherV2", {rows, place, axis}, {{"batch_dims", axis}});
  const Value squares = Op("Sum", {rows * build::Conj(rows), axis}, {{"keep_dims", true}});
  return MatrixTranspose(rows / (Op("Sign", {largest}) * Op("Sqrt", {squares})));
}

// A real matrix has the two parts of its eigenvalues apart. Scratch space comes first.
Arrays TranslateGeev(const Instruction& in) {
  const LapackCall call(in);
  const Value a = call.array(0);
  const bool has_left = call.Letter("compute_left", 2) == 'V';
  const bool has_right = call.Letter("compute_right", 3) == 'V';
  const Value is_good = IsAllFinite(a);
  const Value values =
      Op("Eig", {Select(is_good, a, build::Like(0, a))},
         {{"compute_v", has_left || has_right},
          {"Tout", RealPart(a).dtype() == DT_DOUBLE ? DT_COMPLEX128 : DT_COMPLEX64}});
  const Value right = values.sibling(1);
  Values results = {values};
  if (!DataTypeIsComplex(a.dtype())) results = {RealPart(values), ImaginaryPart(values)};
  results.push_back(
      has_left ? AsLapackEigenvectors(Op("MatrixInverse", {right}, {{"adjoint", true}})) : Value());
  results.push_back(has_right ? AsLapackEigenvectors(right) : Value());
  results.push_back(StatusOfMatrices(is_good));
  return call.Results(results, in.operation().result_types.size() - results.size());
}

// The diagonals come from the lowest up.
Arrays TranslateGtsv(const Instruction& in) {
  const LapackCall call(in);
  const Value diagonals = Op("Pack", {call.array(2), call.array(1), call.array(0)}, {{"axis", -2}});
  const Value x = Op("TridiagonalSolve", {diagonals, call.array(3)});
  return call.Results({x, AllSucceeded(x)}, 3);
}

}  // namespace

Handlers LapackHandlers() {
  Handlers handlers;
  const auto add = [&handlers](std::string_view types, std::string_view routine, Handler handler) {
    for (size_t i = 0; i < types.size(); ++i) {
      const std::string name = StrCat(types.substr(i, 1), routine);
      handlers[StrCat(routine == "trsm" ? "blas_" : "lapack_", name)] = handler;
      handlers[StrCat("lapack_", name, "_ffi")] = handler;
    }
  };
  add("sdcz", "geev", {TranslateGeev});
  add("sdcz", "geqrf", {TranslateGeqrf});
  add("sdcz", "gesdd", {TranslateGesdd});
  add("sdcz", "gesvd", {TranslateGesdd});
  add("sdcz", "getrf", {TranslateGetrf});
  add("sdcz", "gtsv", {TranslateGtsv});
  add("cz", "heevd", {TranslateSyevd});
  add("sd", "orgqr", {TranslateOrgqr});
  add("sdcz", "potrf", {TranslatePotrf});
  add("sd", "syevd", {TranslateSyevd});
  add("sdcz", "trsm", {TranslateTrsm});
  add("cz", "ungqr", {TranslateOrgqr});
  return handlers;
}

}  // namespace graphrun::hlo
