// The beam searches of old releases of TensorFlow. See runtime/releases/old_answers.cc.
#ifndef GRAPHRUN_KERNELS_NN_OLD_CTC_BEAMS_H_
#define GRAPHRUN_KERNELS_NN_OLD_CTC_BEAMS_H_

#include "kernels/nn/ctc_beam.h"

namespace graphrun {

// Scores each class against the likeliest of its step, rather than against their sum.
class UnnormalizedCtcBeam : public CtcBeam {
 public:
  using CtcBeam::CtcBeam;

 protected:
  std::vector<double> ScoresOf(absl::Span<const double> logits) const override;
};

// Whenever an admission leaves it full, it makes impossible the prefix that was the least likely
// before, whether or not that was pushed out.
class LeakyCtcBeam final : public UnnormalizedCtcBeam {
 public:
  using UnnormalizedCtcBeam::UnnormalizedCtcBeam;

 private:
  void Admit(int64_t child, double total) override;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_OLD_CTC_BEAMS_H_
