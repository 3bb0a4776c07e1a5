// Ops that draw the classes for a sampled loss.
#include "ops/random/random_shapes.h"
#include "ops/symbolic_inference.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

void SamplerSeeds(OpDefBuilder& op) { op.Attr("seed: int = 0").Attr("seed2: int = 0"); }

void DrawsCandidates(OpDefBuilder& op) {
  op.Input("true_classes: int64")
      .Output("sampled_candidates: int64")
      .Output("true_expected_count: float")
      .Output("sampled_expected_count: float")
      .Attr("num_true: int >= 1")
      .Attr("num_sampled: int >= 1")
      .Attr("unique: bool")
      .SetIsStateful()
      .SetShapeFn(SymbolicShapesFn([](SymbolicContext& c) -> StatusOr<SymbolicShapes> {
        TF_ASSIGN_OR_RETURN(const SymbolicShape classes,
                            TrueClassesShape(c.shape(0), c.attr("num_true").i()));
        const Dims sampled = {c.attr("num_sampled").i()};
        return SymbolicShapes{sampled, classes, sampled};
      }));
}

void DrawsFromRange(OpDefBuilder& op) {
  op.Apply(DrawsCandidates).Attr("range_max: int >= 1").Trait(trait::Random{});
}

REGISTER_OP("AllCandidateSampler").Apply(DrawsCandidates).Apply(SamplerSeeds);
REGISTER_OP("UniformCandidateSampler").Apply(DrawsFromRange).Apply(SamplerSeeds);
REGISTER_OP("LogUniformCandidateSampler").Apply(DrawsFromRange).Apply(SamplerSeeds);

REGISTER_OP("FixedUnigramCandidateSampler")
    .Apply(DrawsFromRange)
    .Attr("vocab_file: string = ''")
    .Attr("distortion: float = 1.0")
    .Attr("num_reserved_ids: int = 0")
    .Attr("num_shards: int >= 1 = 1")
    .Attr("shard: int >= 0 = 0")
    .Attr("unigrams: list(float) = []")
    .Apply(SamplerSeeds);

REGISTER_OP("ComputeAccidentalHits")
    .Input("true_classes: int64")
    .Input("sampled_candidates: int64")
    .Output("indices: int32")
    .Output("ids: int64")
    .Output("weights: float")
    .Attr("num_true: int")
    .Apply(SamplerSeeds)
    .SetShapeFn(SymbolicShapeFn([](SymbolicContext& c) -> StatusOr<SymbolicShape> {
      TF_RETURN_IF_ERROR(TrueClassesShape(c.shape(0), c.attr("num_true").i()).status());
      TF_RETURN_IF_ERROR(c.shape(1).Expect("sampled_candidates", {kUnknownDim}));
      return SymbolicShape::OfRank(1);
    }));

}  // namespace
}  // namespace graphrun
