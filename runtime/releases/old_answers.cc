#include "runtime/releases/old_answers.h"

#include "absl/container/flat_hash_map.h"
#include "runtime/graph/callee.h"
#include "runtime/registry/op_forms.h"
#include "runtime/releases/old_formulas.h"

namespace graphrun {
namespace {

// Conditions.

template <typename T>
T AttrOr(const AttrMap& attrs, std::string_view name, T otherwise) {
  T value;
  return attrs.Get(name, &value).ok() ? value : otherwise;
}

bool Always(const AttrMap& /*attrs*/) { return true; }
bool AlignsCorners(const AttrMap& attrs) { return AttrOr(attrs, "align_corners", false); }
bool IsBigEndian(const AttrMap& attrs) { return !AttrOr(attrs, "little_endian", true); }
bool IsInference(const AttrMap& attrs) { return !AttrOr(attrs, "is_training", true); }
bool IsExclusive(const AttrMap& attrs) { return AttrOr(attrs, "exclusive", false); }
bool IsSteep(const AttrMap& attrs) { return AttrOr(attrs, "alpha", 0.0F) > 1; }
bool OmitsBatch(const AttrMap& attrs) { return !AttrOr(attrs, "include_batch_in_index", false); }
bool IsOfFloats(const AttrMap& attrs) { return DataTypeIsFloating(AttrOr(attrs, "T", DT_INVALID)); }

bool IsSeeded(const AttrMap& attrs) {
  return AttrOr<int64_t>(attrs, "seed", 0) != 0 || AttrOr<int64_t>(attrs, "seed2", 0) != 0;
}

bool MakesBfloat16(const AttrMap& attrs) {
  return AttrOr(attrs, "DstT", DT_INVALID) == DT_BFLOAT16 &&
         AttrOr(attrs, "SrcT", DT_INVALID) != DT_BFLOAT16;
}

// The releases that quantised differently had none of these attrs.
bool HasOnePlainRange(const AttrMap& attrs) {
  return AttrOr<int64_t>(attrs, "axis", -1) == -1 && !AttrOr(attrs, "narrow_range", false) &&
         AttrOr(attrs, "dtype", DT_FLOAT) == DT_FLOAT;
}

bool IsMinFirst(const AttrMap& attrs) {
  return HasOnePlainRange(attrs) && AttrOr<std::string>(attrs, "mode", "") == "MIN_FIRST";
}

bool IsScaled(const AttrMap& attrs) {
  return HasOnePlainRange(attrs) && AttrOr<std::string>(attrs, "mode", "") == "SCALED";
}

// The three ways to an old answer: a formula of ordinary ops, another value of an attr, and a
// private op with a kernel of its own.

template <build::Lowering::Function kFormula>
StatusOr<NodeInfoPtr> ByFormula(const NodeInfo& node) {
  TF_ASSIGN_OR_RETURN(NameAttrList function, build::Lowering::FunctionFor(node, nullptr, kFormula));
  return AsLoweredCall(node, std::move(function));
}

StatusOr<NodeInfoPtr> WithAttr(const NodeInfo& node, std::string_view name, AttrValue value) {
  AttrMap attrs = node.attrs;
  attrs.Set(name, std::move(value));
  return MakeNodeInfo(node.name, *node.registration, std::move(attrs));
}

// The op that is named like "_ApplyAdadeltaUpTo1_4".
template <int kMajor, int kMinor>
StatusOr<NodeInfoPtr> ByOpUpTo(const NodeInfo& node) {
  AttrMap attrs = node.attrs;
  attrs.Set(kOriginAttr, node.op);
  return MakeNodeInfoForInputs(node.name, StrCat("_", node.op, "UpTo", kMajor, "_", kMinor),
                               std::move(attrs), node.input_types);
}

// A row starts with the first release unless an earlier one gave another answer, even where that
// release could not run the op.
constexpr Releases UpTo(int major, int minor) { return {kFirstRelease, {major, minor}}; }

std::vector<OldAnswer> MakeOldAnswers() {
  namespace old = build::old;
  const std::vector<std::string_view> fake_quantizers = {
      "QuantizeAndDequantize", "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3"};
  constexpr std::string_view kFloored =
      "with align_corners floored the source position instead of rounding it";
  constexpr std::string_view kSymmetric = "in the mode SCALED made its range symmetric";
  constexpr std::string_view kFirstOperand = "gave its first operand where the second was NaN";
  constexpr std::string_view kAtThreshold = "dropped a box whose overlap equals the threshold";
  return {
      {{"ResizeNearestNeighbor"}, AlignsCorners, UpTo(1, 1), kFloored, ByFormula<old::Resize>},
      {{"ResizeNearestNeighborGrad"},
       AlignsCorners,
       UpTo(1, 1),
       kFloored,
       ByFormula<old::ResizeGradient>},
      {{"Dequantize"},
       IsMinFirst,
       UpTo(1, 1),
       "in the mode MIN_FIRST did not round the minimum to a step",
       [](const NodeInfo& node) { return WithAttr(node, "mode", "MIN_COMBINED"); }},
      {{"DecodeRaw"},
       IsBigEndian,
       UpTo(1, 2),
       "ignored little_endian=false",
       [](const NodeInfo& node) { return WithAttr(node, "little_endian", true); }},
      {{"Multinomial"},
       IsSeeded,
       UpTo(1, 2),
       "drew another sequence from its seeds",
       ByFormula<old::Multinomial>},
      {{"CTCBeamSearchDecoder"},
       Always,
       UpTo(1, 2),
       "did not normalise its scores, and lost a path whenever its beam filled up",
       ByOpUpTo<1, 2>},
      {{"CTCBeamSearchDecoder"},
       Always,
       {{1, 3}, {1, 10}},
       "did not normalise its scores",
       ByOpUpTo<1, 10>},
      {{"FusedBatchNormGrad"},
       IsInference,
       UpTo(1, 3),
       "ignored is_training=false",
       [](const NodeInfo& node) { return WithAttr(node, "is_training", true); }},
      {{"ApplyAdadelta", "SparseApplyAdadelta", "ResourceApplyAdadelta",
        "ResourceSparseApplyAdadelta"},
       Always,
       UpTo(1, 4),
       "scaled a step by an average that included the step",
       ByOpUpTo<1, 4>},
      {{"QuantizeV2"}, IsScaled, UpTo(1, 8), kSymmetric, ByFormula<old::QuantizeScaled>},
      {{"Dequantize"}, IsScaled, UpTo(1, 8), kSymmetric, ByFormula<old::DequantizeScaled>},
      {fake_quantizers, HasOnePlainRange, UpTo(1, 8),
       "made its range symmetric, without the lowest level, and rounded ties up",
       ByFormula<old::RoundSymmetrically>},
      {fake_quantizers,
       HasOnePlainRange,
       {{1, 9}, {1, 10}},
       "rounded ties up",
       ByFormula<old::RoundTiesUp>},
      {{"Cast"},
       MakesBfloat16,
       UpTo(1, 10),
       "to bfloat16 truncated instead of rounding",
       ByFormula<old::TruncateToBfloat16>},
      {{"ApplyFtrlV2", "SparseApplyFtrlV2", "ResourceApplyFtrlV2", "ResourceSparseApplyFtrlV2"},
       Always,
       UpTo(1, 10),
       "included the shrinkage in its sum of squares",
       ByOpUpTo<1, 10>},
      {{"MaxPoolWithArgmax", "MaxPoolGradWithArgmax"},
       OmitsBatch,
       UpTo(1, 13),
       "included the batch in its indices",
       [](const NodeInfo& node) { return WithAttr(node, "include_batch_in_index", true); }},
      {{"LeakyRelu"},
       IsSteep,
       UpTo(1, 14),
       "gave the larger of x and alpha * x",
       ByFormula<old::LeakyRelu>},
      {{"CumulativeLogsumexp"},
       IsExclusive,
       UpTo(2, 2),
       "started from the lowest finite number instead of minus infinity",
       ByFormula<old::CumulativeLogsumexp>},
      {{"Sign"}, IsOfFloats, UpTo(2, 3), "gave 0 for NaN", ByFormula<old::Sign>},
      {{"Maximum"}, IsOfFloats, UpTo(2, 3), kFirstOperand, ByFormula<old::Maximum>},
      {{"Minimum"}, IsOfFloats, UpTo(2, 3), kFirstOperand, ByFormula<old::Minimum>},
      {{"TruncateDiv"},
       IsOfFloats,
       UpTo(2, 3),
       "did not truncate floats",
       ByFormula<old::TruncateDiv>},
      {{"NonMaxSuppression", "NonMaxSuppressionV2", "NonMaxSuppressionV3", "NonMaxSuppressionV4",
        "NonMaxSuppressionV5"},
       Always,
       {{1, 15}, {2, 4}},
       kAtThreshold,
       ByFormula<old::SuppressAtThreshold>},
      {{"NonMaxSuppressionWithOverlaps"},
       Always,
       {{1, 15}, {2, 4}},
       kAtThreshold,
       ByFormula<old::SuppressOverlapAtThreshold>},
      {{"ApplyFtrlV2", "ResourceApplyFtrlV2"},
       Always,
       {{2, 3}, {2, 5}},
       "took multiply_linear_by_lr for its opposite",
       [](const NodeInfo& node) {
         constexpr std::string_view kFlag = "multiply_linear_by_lr";
         return WithAttr(node, kFlag, !node.attrs.at(kFlag).b());
       }},
  };
}

using OldAnswersByOp = absl::flat_hash_map<std::string_view, std::vector<OldAnswer>>;

const OldAnswersByOp& OldAnswerTable() {
  static const auto* const table = [] {
    auto* by_op = new OldAnswersByOp;
    for (const OldAnswer& row : MakeOldAnswers()) {
      for (const std::string_view op : row.ops) (*by_op)[op].push_back(row);
    }
    return by_op;
  }();
  return *table;
}

}  // namespace

std::vector<const OldAnswer*> OldAnswersOf(std::string_view op, const AttrMap& attrs,
                                           const Releases& releases) {
  std::vector<const OldAnswer*> rows;
  if (!HasOldAnswers(op)) return rows;
  for (const OldAnswer& row : OldAnswerTable().at(op)) {
    if (row.releases.Overlaps(releases) && row.applies(attrs)) rows.push_back(&row);
  }
  return rows;
}

bool HasOldAnswers(std::string_view op) { return OldAnswerTable().contains(op); }

}  // namespace graphrun
