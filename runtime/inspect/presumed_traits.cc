#include "runtime/inspect/presumed_traits.h"

#include <fnmatch.h>

#include <string>
#include <vector>

namespace graphrun {
namespace {

struct Presumption {
  std::any trait;
  std::vector<const char*> patterns;  // Of op names, as a shell has them.
};

const std::vector<Presumption>& Presumptions() {
  static const auto* const presumptions = new std::vector<Presumption>{
      {trait::EndsPipeline{},
       {"IteratorGetNext", "IteratorGetNextSync", "Unstage", "QueueDequeue*", "ReaderRead*"}},
      {trait::Plumbing{}, {"Iterator*", "*Dataset"}},
      {trait::Upkeep{},
       {"*Summary*", "Write*", "Save*", "Restore*", "Initialize*", "MakeIterator",
        "IteratorToStringHandle", "QueueEnqueue*", "QueueClose*", "QueueSize*"}},
      {trait::Initializes{}, {"InitializeTable*"}},
      {trait::Optimizes{}, {"Apply*", "SparseApply*", "ResourceApply*", "ResourceSparseApply*"}},
      {trait::Random{}, {"RandomCrop", "ParameterizedTruncatedNormal", "*CandidateSampler"}},
      {trait::Layer{}, {"Conv*", "Depthwise*", "Quantized*"}},
      {trait::Loss{}, {"CTCLoss*"}},
      {trait::Resamples{}, {"ImageProjectiveTransform"}},
      {trait::ReadsStrings{"tf.train.Example messages as JSON"}, {"DecodeJSONExample"}},
      {trait::ReadsStrings{"UTF-8 text"}, {"Unicode*"}},
  };
  return *presumptions;
}

}  // namespace

const std::any* PresumedTrait(std::string_view op, std::type_index type) {
  const std::string name(op);
  for (const Presumption& presumption : Presumptions()) {
    if (type != presumption.trait.type()) continue;
    for (const char* pattern : presumption.patterns) {
      if (fnmatch(pattern, name.c_str(), 0) == 0) return &presumption.trait;
    }
  }
  return nullptr;
}

}  // namespace graphrun
