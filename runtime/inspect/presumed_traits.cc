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
      {trait::EndsPipeline{}, {"IteratorGetNext", "IteratorGetNextSync", "Unstage", "ReaderRead*"}},
      {trait::Plumbing{}, {"Iterator*", "*Dataset"}},
      {trait::Upkeep{}, {"*Summary*", "Write*", "Save*", "Restore*", "Initialize*"}},
      {trait::Initializes{}, {"InitializeTable*"}},
      {trait::Optimizes{}, {"Apply*", "SparseApply*", "ResourceApply*", "ResourceSparseApply*"}},
      {trait::Random{}, {"*CandidateSampler"}},
      {trait::Layer{}, {"Conv*", "Depthwise*", "Quantized*"}},
      {trait::Resamples{}, {"ImageProjectiveTransform"}},
      {trait::ReadsStrings{"tf.train.Example messages as JSON"}, {"DecodeJSONExample"}},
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
