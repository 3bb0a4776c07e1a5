// The loop of the kernels that turn each string of input 0 into one element of output 0.
#ifndef GRAPHRUN_KERNELS_TEXT_MAP_STRINGS_H_
#define GRAPHRUN_KERNELS_TEXT_MAP_STRINGS_H_

#include "kernels/outputs.h"

namespace graphrun {

// `map` takes a string, and returns an Out or a StatusOr<Out>.
template <typename Out, typename Map>
Status MapStrings(OpKernelContext* context, Map map) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, input.shape()));
  Out* next = output->data<Out>();
  for (const tstring& text : input.values<tstring>()) {
    TF_ASSIGN_OR_RETURN(*next++, StatusOr<Out>(map(text)));
  }
  return OkStatus();
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_TEXT_MAP_STRINGS_H_
