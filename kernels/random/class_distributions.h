// The distributions that candidate samplers draw classes from. They give TensorFlow's numbers.
#ifndef GRAPHRUN_KERNELS_RANDOM_CLASS_DISTRIBUTIONS_H_
#define GRAPHRUN_KERNELS_RANDOM_CLASS_DISTRIBUTIONS_H_

#include <memory>

#include "kernels/random/philox.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// Of the classes in [0, range_max). Immutable.
class ClassDistribution {
 public:
  virtual ~ClassDistribution() = default;

  virtual int64_t Draw(PhiloxWords& words) const = 0;
  virtual float Probability(int64_t id) const = 0;

  // How many classes have a chance.
  virtual int64_t support() const = 0;
};

// Each makes the distribution that the attrs of a node describe.
using NewDistribution = StatusOr<std::unique_ptr<ClassDistribution>>;

NewDistribution UniformClasses(const OpKernelConstruction& context);

// Zipf's law, roughly: for classes that are sorted by falling frequency.
NewDistribution LogUniformClasses(const OpKernelConstruction& context);

// By the weights in the attr `unigrams`, or in the last column of the file `vocab_file`.
NewDistribution UnigramClasses(const OpKernelConstruction& context);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_CLASS_DISTRIBUTIONS_H_
