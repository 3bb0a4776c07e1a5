// A SavedModel with a signature for each thing that a server has to do.
#ifndef GRAPHRUN_TESTS_SUPPORT_SERVING_MODEL_H_
#define GRAPHRUN_TESTS_SUPPORT_SERVING_MODEL_H_

#include <string>

namespace graphrun::test {

// The text of its saved_model.pbtxt. The signatures are:
//   serving_default  y = factor * x, for x of the shape [?,2]
//   pair             gives the int64 `id` as `id`, and the string `text` as `text` and `text_bytes`
//   classify         scores = [factor * x], of Examples with a float x; classes = ["only"]
//   regress          outputs = [factor * x], likewise
//   look_up          values = [10, 11, 12][ids], and rows = the number of ids, in each place
//   sum              the sum of all x, though its shape is not stated
//   count            adds 1 to a variable, and gives it
//   read             the contents of the file at `path`
//   spin             never ends, if `go` is true
std::string ServingModelText(int factor);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SERVING_MODEL_H_
