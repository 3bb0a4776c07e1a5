// Random numbers. A stateful op has a stream of its own, or takes a variable that holds one. A
// stateless op is a function of a seed, or of a key and a counter.
#include "ops/gradient_terms.h"
#include "ops/random/random_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using shape_inference::InferenceContext;

StatusOr<SymbolicShape> SpelledShape(SymbolicContext& c) { return RandomOutputShape(c.operand(0)); }

StatusOr<SymbolicShape> BoundedShape(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(CheckRandomBounds(c.shape(c.num_inputs() - 2), c.shape(c.num_inputs() - 1)));
  return SpelledShape(c);
}

// The last input has the parameters of the distribution.
template <bool kIsStateful>
StatusOr<SymbolicShape> ParameterizedShape(SymbolicContext& c) {
  return SamplesShape(c.operand(0), c.shape(c.num_inputs() - 1), kIsStateful);
}

// The shapes of the last `count` inputs.
SymbolicShapes LastShapes(SymbolicContext& c, int count) {
  SymbolicShapes shapes;
  for (int i = c.num_inputs() - count; i < c.num_inputs(); ++i) shapes.push_back(c.shape(i));
  return shapes;
}

// The last inputs have the parameters, which are broadcast against each other.
template <int kShapeInput, int kParameters>
StatusOr<SymbolicShape> BroadcastSamplesShape(SymbolicContext& c) {
  TF_ASSIGN_OR_RETURN(const SymbolicShape common, BroadcastAll(LastShapes(c, kParameters)));
  return SamplesShape(c.operand(kShapeInput), common, /*is_stateful=*/false);
}

void DrawsBinomials(OpDefBuilder& op) {
  op.Input("counts: T")
      .Input("probs: T")
      .Output("output: dtype")
      .Attr("T: {half, float, double, int32, int64} = DT_DOUBLE")
      .Attr("dtype: {half, float, double, int32, int64} = DT_INT64");
}

void DrawsClasses(OpDefBuilder& op) {
  op.Input("logits: T").Input("num_samples: int32").Output("output: output_dtype");
  op.SetShapeFn(SymbolicShapeFn(
      [](SymbolicContext& c) { return MultinomialShape(c.shape(0), c.operand(1)); }));
}

void Stateful(OpDefBuilder& op) {
  op.Attr("seed: int = 0").Attr("seed2: int = 0").SetIsStateful().Trait(trait::Random{});
}

void StatefulReals(OpDefBuilder& op) {
  op.Input("shape: T")
      .Output("output: dtype")
      .Apply(Stateful)
      .Attr("dtype: {half, bfloat16, float, double}")
      .Attr("T: {int32, int64}")
      .SetShapeFn(SymbolicShapeFn(SpelledShape));
}

REGISTER_OP("RandomUniform").Apply(StatefulReals);
REGISTER_OP("RandomStandardNormal").Apply(StatefulReals);
REGISTER_OP("TruncatedNormal").Apply(StatefulReals);

REGISTER_OP("RandomUniformInt")
    .Input("shape: T")
    .Input("minval: Tout")
    .Input("maxval: Tout")
    .Output("output: Tout")
    .Apply(Stateful)
    .Attr("Tout: {int32, int64}")
    .Attr("T: {int32, int64}")
    .SetShapeFn(SymbolicShapeFn(BoundedShape));

REGISTER_OP("Multinomial")
    .Apply(DrawsClasses)
    .Apply(Stateful)
    .Attr("T: realnumbertype")
    .Attr("output_dtype: {int32, int64} = DT_INT64");

REGISTER_OP("RandomShuffle")
    .Input("value: T")
    .Output("output: T")
    .Apply(Stateful)
    .Attr("T: type")
    .SetShapeFn(shape_inference::UnchangedShape);

void StatefulSamples(OpDefBuilder& op) {
  op.Apply(Stateful).Attr("S: {int32, int64}");
  op.SetShapeFn(SymbolicShapeFn(ParameterizedShape</*kIsStateful=*/true>));
}

REGISTER_OP("RandomGamma")
    .Input("shape: S")
    .Input("alpha: T")
    .Output("output: T")
    .Apply(StatefulSamples)
    .Attr("T: {half, float, double}");

REGISTER_OP("RandomPoisson")
    .Input("shape: S")
    .Input("rate: dtype")
    .Output("output: dtype")
    .Apply(StatefulSamples)
    .Attr("dtype: {half, float, double}")
    .Deprecated(25, "use RandomPoissonV2");

REGISTER_OP("RandomPoissonV2")
    .Input("shape: S")
    .Input("rate: R")
    .Output("output: dtype")
    .Apply(StatefulSamples)
    .Attr("R: {half, float, double, int32, int64} = DT_DOUBLE")
    .Attr("dtype: {half, float, double, int32, int64} = DT_INT64");

REGISTER_OP("ParameterizedTruncatedNormal")
    .Apply(StatefulReals)
    .Input("means: dtype")
    .Input("stdevs: dtype")
    .Input("minvals: dtype")
    .Input("maxvals: dtype")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return RowSamplesShape(c.operand(0), LastShapes(c, 4));
    }));

REGISTER_NOT_DIFFERENTIABLE("ParameterizedTruncatedNormal");

// From a variable.

// The signature lets the shape have any dtype.
StatusOr<SymbolicShape> GeneratedShape(SymbolicContext& c, int shape_input) {
  const DataType dtype = c.attr("shape_dtype").type();
  if (dtype != DT_INT32 && dtype != DT_INT64) {
    return errors::InvalidArgument("shape must be int32 or int64, found ", dtype);
  }
  return RandomOutputShape(c.operand(shape_input));
}

void UsesGenerator(OpDefBuilder& op) {
  op.Input("resource: resource").SetIsStateful().Trait(trait::Random{});
}

void Generated(OpDefBuilder& op) {
  op.Apply(UsesGenerator)
      .Input("algorithm: int64")
      .Input("shape: shape_dtype")
      .Output("output: dtype")
      .Attr("shape_dtype: type = DT_INT64")
      .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
        TF_RETURN_IF_ERROR(c.shape(1).Expect("algorithm", {}));
        if (c.num_inputs() > 3) TF_RETURN_IF_ERROR(CheckRandomBounds(c.shape(3), c.shape(4)));
        return GeneratedShape(c, 2);
      }));
}

REGISTER_OP("StatefulUniform").Attr("dtype: type = DT_FLOAT").Apply(Generated);
REGISTER_OP("StatefulStandardNormalV2").Attr("dtype: type = DT_FLOAT").Apply(Generated);
REGISTER_OP("StatefulTruncatedNormal").Attr("dtype: type = DT_FLOAT").Apply(Generated);
REGISTER_OP("StatefulUniformFullInt").Attr("dtype: type = DT_UINT64").Apply(Generated);
REGISTER_OP("StatefulUniformInt")
    .Attr("dtype: type = DT_INT64")
    .Apply(Generated)
    .Input("minval: dtype")
    .Input("maxval: dtype");

REGISTER_OP("StatefulStandardNormal")
    .Apply(UsesGenerator)
    .Input("shape: shape_dtype")
    .Output("output: dtype")
    .Attr("dtype: type = DT_FLOAT")
    .Attr("shape_dtype: type = DT_INT64")
    .Deprecated(29, "use StatefulStandardNormalV2")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) { return GeneratedShape(c, 1); }));

REGISTER_OP("StatefulRandomBinomial")
    .Apply(UsesGenerator)
    .Input("algorithm: int64")
    .Input("shape: S")
    .Attr("S: {int32, int64}")
    .Apply(DrawsBinomials)
    .SetShapeFn(SymbolicShapeFn(BroadcastSamplesShape<2, 2>));

REGISTER_GRADIENTS({"StatefulRandomBinomial", "StatefulUniform", "StatefulUniformInt",
                    "StatefulUniformFullInt", "StatefulStandardNormal", "StatefulStandardNormalV2",
                    "StatefulTruncatedNormal"},
                   nullptr);

// An output is the counter and the key.
StatusOr<SymbolicShape> SkippedStateShape(SymbolicContext& c) {
  TF_RETURN_IF_ERROR(c.shape(1).Expect("the algorithm", {}));
  TF_RETURN_IF_ERROR(c.shape(2).Expect("delta", {}));
  return SymbolicShape(Dims{3});
}

REGISTER_OP("RngSkip")
    .Apply(UsesGenerator)
    .Input("algorithm: int64")
    .Input("delta: int64")
    .SetShapeFn(SymbolicShapeFn(SkippedStateShape));

REGISTER_OP("RngReadAndSkip")
    .Apply(UsesGenerator)
    .Input("alg: int32")
    .Input("delta: uint64")
    .Output("value: int64")
    .SetShapeFn(SymbolicShapeFn(SkippedStateShape));

// From a seed.

void RealType(OpDefBuilder& op) { op.Attr("dtype: {half, bfloat16, float, double} = DT_FLOAT"); }
void WordType(OpDefBuilder& op) { op.Attr("dtype: {int32, int64, uint32, uint64} = DT_UINT64"); }
void SeedType(OpDefBuilder& op) { op.Attr("Tseed: {int32, int64} = DT_INT64"); }

void Seeded(OpDefBuilder& op) {
  op.Input("shape: T").Input("seed: Tseed").Output("output: dtype");
  op.SetShapeFn(SymbolicShapeFn(SpelledShape));
}

void SeededReals(OpDefBuilder& op) {
  op.Apply(Seeded).Apply(RealType).Attr("T: {int32, int64} = DT_INT32").Apply(SeedType);
}

void Bounded(OpDefBuilder& op) {
  op.Input("minval: dtype").Input("maxval: dtype").SetShapeFn(SymbolicShapeFn(BoundedShape));
}

REGISTER_OP("StatelessRandomUniform").Apply(SeededReals);
REGISTER_OP("StatelessRandomNormal").Apply(SeededReals);
REGISTER_OP("StatelessTruncatedNormal").Apply(SeededReals);

REGISTER_OP("StatelessRandomUniformInt")
    .Apply(Seeded)
    .Apply(Bounded)
    .Attr("dtype: {int32, int64}")
    .Attr("T: {int32, int64}")
    .Apply(SeedType);

REGISTER_OP("StatelessRandomUniformFullInt")
    .Apply(Seeded)
    .Apply(WordType)
    .Attr("T: {int32, int64} = DT_INT32")
    .Attr("Tseed: {int32, int64, uint32, uint64} = DT_INT64");

REGISTER_OP("StatelessMultinomial")
    .Apply(DrawsClasses)
    .Input("seed: Tseed")
    .Attr("T: realnumbertype")
    .Apply(SeedType)
    .Attr("output_dtype: {int32, int64} = DT_INT64");

void SeededSamples(OpDefBuilder& op) {
  op.Output("output: dtype").Attr("T: {int32, int64}").Apply(SeedType);
  op.SetShapeFn(SymbolicShapeFn(ParameterizedShape</*kIsStateful=*/false>));
}

REGISTER_OP("StatelessRandomGammaV2")
    .Input("shape: T")
    .Input("seed: Tseed")
    .Input("alpha: dtype")
    .Attr("dtype: {half, float, double}")
    .Apply(SeededSamples);

REGISTER_OP("StatelessRandomPoisson")
    .Input("shape: T")
    .Input("seed: Tseed")
    .Input("lam: Rtype")
    .Attr("Rtype: {half, float, double, int32, int64}")
    .Attr("dtype: {half, float, double, int32, int64}")
    .Apply(SeededSamples);

void SeededWithShape(OpDefBuilder& op) {
  op.Input("shape: S").Input("seed: Tseed").Attr("S: {int32, int64}").Apply(SeedType);
}

REGISTER_OP("StatelessRandomBinomial")
    .Apply(SeededWithShape)
    .Apply(DrawsBinomials)
    .SetShapeFn(SymbolicShapeFn(BroadcastSamplesShape<0, 2>));

REGISTER_OP("StatelessParameterizedTruncatedNormal")
    .Apply(SeededWithShape)
    .Input("means: dtype")
    .Input("stddevs: dtype")
    .Input("minvals: dtype")
    .Input("maxvals: dtype")
    .Output("output: dtype")
    .Attr("dtype: {half, float, double}")
    .SetShapeFn(SymbolicShapeFn(BroadcastSamplesShape<0, 4>));

REGISTER_OP("RandomIndexShuffle")
    .Input("index: dtype")
    .Input("seed: Tseed")
    .Input("max_index: dtype")
    .Output("output: dtype")
    .Attr("rounds: int = 4")
    .Attr("dtype: {int32, uint32, int64, uint64}")
    .Attr("Tseed: {int32, uint32, int64, uint64}")
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) {
      return ShuffledIndicesShape(c.shape(0), c.shape(1), c.shape(2));
    }));

REGISTER_GRADIENTS({"StatelessRandomPoisson", "StatelessRandomBinomial"}, nullptr);

// From a key and a counter.

void KeyInputs(OpDefBuilder& op) {
  op.Input("key: uint64").Input("counter: uint64").Input("alg: int32");
}

void Keyed(OpDefBuilder& op) {
  op.Input("shape: Tshape")
      .Apply(KeyInputs)
      .Output("output: dtype")
      .Attr("Tshape: {int32, int64} = DT_INT32")
      .SetShapeFn(SymbolicShapeFn(SpelledShape));
}

REGISTER_OP("StatelessRandomUniformV2").Apply(RealType).Apply(Keyed);
REGISTER_OP("StatelessRandomNormalV2").Apply(RealType).Apply(Keyed);
REGISTER_OP("StatelessTruncatedNormalV2").Apply(RealType).Apply(Keyed);
REGISTER_OP("StatelessRandomUniformFullIntV2").Apply(WordType).Apply(Keyed);
REGISTER_OP("StatelessRandomUniformIntV2")
    .Attr("dtype: {int32, int64, uint32, uint64}")
    .Apply(Keyed)
    .Apply(Bounded);

REGISTER_OP("StatelessRandomGammaV3")
    .Input("shape: shape_dtype")
    .Apply(KeyInputs)
    .Input("alpha: dtype")
    .Output("output: dtype")
    .Attr("dtype: {half, float, double}")
    .Attr("shape_dtype: {int32, int64} = DT_INT32")
    .SetShapeFn(SymbolicShapeFn(ParameterizedShape</*kIsStateful=*/false>));

REGISTER_OP("StatelessShuffle")
    .Input("value: T")
    .Apply(KeyInputs)
    .Output("output: T")
    .Attr("T: type")
    .SetShapeFn(shape_inference::UnchangedShape);

void GivesKeyAndCounter(OpDefBuilder& op) {
  op.Input("seed: Tseed").Output("key: uint64").Output("counter: uint64").Apply(SeedType);
  op.SetShapeFn([](InferenceContext* c) {
    c->set_output(0, c->Vector(1));
    c->set_output(1, c->Vector(2));
    if (c->num_outputs() > 2) c->set_output(2, c->Scalar());
    return SymbolicContext(c).shape(0).Expect("seed", {2});
  });
}

REGISTER_OP("StatelessRandomGetKeyCounter").Apply(GivesKeyAndCounter);
REGISTER_OP("StatelessRandomGetKeyCounterAlg").Apply(GivesKeyAndCounter).Output("alg: int32");

REGISTER_OP("StatelessRandomGetAlg")
    .Output("alg: int32")
    .SetIsStateful()
    .SetShapeFn(shape_inference::ScalarShape);

}  // namespace
}  // namespace graphrun
