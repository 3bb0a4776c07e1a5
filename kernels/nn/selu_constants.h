// The constants that make Selu self-normalising.
#ifndef GRAPHRUN_KERNELS_NN_SELU_CONSTANTS_H_
#define GRAPHRUN_KERNELS_NN_SELU_CONSTANTS_H_

namespace graphrun {

inline constexpr double kSeluScale = 1.0507009873554804934;
inline constexpr double kSeluAlpha = 1.6732632423543772848;

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_NN_SELU_CONSTANTS_H_
