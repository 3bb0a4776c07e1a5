#include "compat/changed_answers.h"

#include "compat/node_defs.h"

namespace graphrun::compat {
namespace {

// The last release in which an old answer was seen, and the producer of the next one that was
// tried.
struct Era {
  const char* release;
  int next_producer;
};

constexpr Era kUpTo1_1 = {"1.1", 24};
constexpr Era kUpTo1_10 = {"1.10", 38};
constexpr Era kUpTo1_14 = {"1.14", 561};
constexpr Era kUpTo2_4 = {"2.4", 1482};

const proto::AttrValue& AttrOrBlank(const proto::NodeDef& node, std::string_view name) {
  const proto::AttrValue* value = FindAttrEntry(node, name);
  return value != nullptr ? *value : proto::AttrValue::default_instance();
}

bool AlignsCorners(const proto::NodeDef& node) { return AttrOrBlank(node, "align_corners").b(); }

bool IsInference(const proto::NodeDef& node) {
  const proto::AttrValue& is_training = AttrOrBlank(node, "is_training");
  return is_training.has_b() && !is_training.b();
}

bool IsSeeded(const proto::NodeDef& node) {
  return AttrOrBlank(node, "seed").i() != 0 || AttrOrBlank(node, "seed2").i() != 0;
}

bool ActsOnFloats(const proto::NodeDef& node) {
  return DataTypeIsFloating(static_cast<DataType>(AttrOrBlank(node, "T").type()));
}

bool LeavesOutBatch(const proto::NodeDef& node) {
  return !AttrOrBlank(node, "include_batch_in_index").b();
}

struct OldAnswer {
  std::string_view op;
  Era era;
  const char* then;
  bool (*applies)(const proto::NodeDef&) = nullptr;
};

constexpr char kClampedSooner[] = "clamped one step sooner below zero";
constexpr char kDroppedAtThreshold[] = "dropped a box whose overlap equals the threshold";

constexpr OldAnswer kOldAnswers[] = {
    {"ResizeNearestNeighbor", kUpTo1_1,
     "with align_corners floored the source position instead of rounding it", AlignsCorners},
    {"QuantizeAndDequantize", kUpTo1_1, kClampedSooner},
    {"QuantizeAndDequantizeV2", kUpTo1_1, kClampedSooner},
    {"FusedBatchNormGrad", kUpTo1_1, "ignored is_training=false", IsInference},
    {"Multinomial", kUpTo1_1, "drew another sequence from its seeds", IsSeeded},
    {"CTCBeamSearchDecoder", kUpTo1_10, "gave other scores"},
    {"MaxPoolWithArgmax", kUpTo1_10, "included the batch in its indices", LeavesOutBatch},
    {"Sign", kUpTo1_14, "gave 0 for NaN", ActsOnFloats},
    {"Maximum", kUpTo1_14, "gave 0 for 0 and NaN", ActsOnFloats},
    {"NonMaxSuppression", kUpTo2_4, kDroppedAtThreshold},
    {"NonMaxSuppressionV2", kUpTo2_4, kDroppedAtThreshold},
    {"NonMaxSuppressionV3", kUpTo2_4, kDroppedAtThreshold},
    {"NonMaxSuppressionV4", kUpTo2_4, kDroppedAtThreshold},
    {"NonMaxSuppressionV5", kUpTo2_4, kDroppedAtThreshold},
};

}  // namespace

std::optional<std::string> ChangedAnswer(const proto::NodeDef& node, int producer) {
  for (const OldAnswer& old : kOldAnswers) {
    if (old.op != node.op() || producer >= old.era.next_producer) continue;
    if (old.applies != nullptr && !old.applies(node)) continue;
    return StrCat(old.op, " ", old.then, " in TensorFlow ", old.era.release,
                  ", which may have written this graph; graphrun gives today's answer");
  }
  return std::nullopt;
}

}  // namespace graphrun::compat
