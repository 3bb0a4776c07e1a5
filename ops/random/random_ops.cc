// Random numbers. A stateful op has a stream of its own. A stateless one is a function of a seed
// or, from version 2 on, of a key and a counter.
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

// From a key and a counter.

void Keyed(OpDefBuilder& op) {
  op.Input("shape: Tshape")
      .Input("key: uint64")
      .Input("counter: uint64")
      .Input("alg: int32")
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
