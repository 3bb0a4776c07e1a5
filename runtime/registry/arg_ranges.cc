#include "runtime/registry/arg_ranges.h"

namespace graphrun {

ArgRanges OutputRanges(const NodeInfo& node) {
  ArgRanges ranges;
  int begin = 0;
  for (const ArgDef& arg : node.registration->def.outputs) {
    const int end = begin + static_cast<int>(*ArgLength(arg, node.attrs));
    ranges.try_emplace(arg.name, ArgRange{begin, end});
    begin = end;
  }
  return ranges;
}

}  // namespace graphrun
