// Size expressions taken out of their algebra, to be kept in an attr and evaluated in a run.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SIZE_FORMULAS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SIZE_FORMULAS_H_

#include <optional>
#include <vector>

#include "runtime/registry/size_algebra.h"

namespace graphrun {

struct SizeFormulas {
  // Nothing if one of `expressions` is kUnknownDim, or if they have very many parts.
  static std::optional<SizeFormulas> Of(const SizeAlgebra& algebra, DimsView expressions);

  std::vector<int64_t> code;
  Dims symbols;  // Those that the expressions are made of. The code takes them as its arguments.
};

// The values of the expressions that `code` was made of. Sums and products wrap around.
Dims EvaluateSizeFormulas(DimsView code, DimsView arguments);

// The expressions again, with `arguments` in the place of their symbols.
Dims RestoreSizeFormulas(DimsView code, DimsView arguments, SizeAlgebra* algebra);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SIZE_FORMULAS_H_
