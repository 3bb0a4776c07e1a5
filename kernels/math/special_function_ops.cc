// The CPU kernels of the special functions.
#include "kernels/cpu/elementwise_op.h"
#include "kernels/formulas/integrals.h"
#include "kernels/formulas/special.h"
#include "kernels/function_kernel.h"
#include "ops/math/elementwise_shapes.h"

namespace graphrun {
namespace {

// Runs one of Eigen's functors on its vectors. The last is padded, so that all elements fare alike.
template <typename Functor>
void ByPackets(const float* in, float* out, int64_t n) {
  for (int64_t start = 0; start < n; start += 4) {
    const int64_t count = std::min<int64_t>(4, n - start);
    Eigen::Array4f lanes = Eigen::Array4f::Ones();
    if (count == 4) {
      lanes = Eigen::Array4f::Map(in + start);
    } else {
      std::copy_n(in + start, count, lanes.data());
    }
    lanes = lanes.unaryExpr(Functor());
    std::copy_n(lanes.data(), count, out + start);
  }
}

REGISTER_CPU_UNARY_OP("Lgamma", FloatTypes, formula::Lgamma);
REGISTER_CPU_UNARY_OP("Digamma", FloatTypes, formula::Digamma);
REGISTER_CPU_UNARY_OP("Ndtri", FloatTypes, formula::Ndtri);
REGISTER_CPU_UNARY_OP("Erfinv", FloatTypes, formula::Erfinv);
REGISTER_CPU_UNARY_OP("BesselI0", FloatTypes, formula::BesselI0,
                      ByPackets<Eigen::internal::scalar_bessel_i0_op<float>>);
REGISTER_CPU_UNARY_OP("BesselI0e", FloatTypes, formula::BesselI0e,
                      ByPackets<Eigen::internal::scalar_bessel_i0e_op<float>>);
REGISTER_CPU_UNARY_OP("BesselI1", FloatTypes, formula::BesselI1,
                      ByPackets<Eigen::internal::scalar_bessel_i1_op<float>>);
REGISTER_CPU_UNARY_OP("BesselI1e", FloatTypes, formula::BesselI1e,
                      ByPackets<Eigen::internal::scalar_bessel_i1e_op<float>>);
REGISTER_CPU_UNARY_OP("BesselJ0", FloatTypes, formula::BesselJ0,
                      ByPackets<Eigen::internal::scalar_bessel_j0_op<float>>);
REGISTER_CPU_UNARY_OP("BesselJ1", FloatTypes, formula::BesselJ1,
                      ByPackets<Eigen::internal::scalar_bessel_j1_op<float>>);
REGISTER_CPU_UNARY_OP("BesselK0", FloatTypes, formula::BesselK0,
                      ByPackets<Eigen::internal::scalar_bessel_k0_op<float>>);
REGISTER_CPU_UNARY_OP("BesselK0e", FloatTypes, formula::BesselK0e,
                      ByPackets<Eigen::internal::scalar_bessel_k0e_op<float>>);
REGISTER_CPU_UNARY_OP("BesselK1", FloatTypes, formula::BesselK1,
                      ByPackets<Eigen::internal::scalar_bessel_k1_op<float>>);
REGISTER_CPU_UNARY_OP("BesselK1e", FloatTypes, formula::BesselK1e,
                      ByPackets<Eigen::internal::scalar_bessel_k1e_op<float>>);
REGISTER_CPU_UNARY_OP("BesselY0", FloatTypes, formula::BesselY0,
                      ByPackets<Eigen::internal::scalar_bessel_y0_op<float>>);
REGISTER_CPU_UNARY_OP("BesselY1", FloatTypes, formula::BesselY1,
                      ByPackets<Eigen::internal::scalar_bessel_y1_op<float>>);
REGISTER_CPU_UNARY_OP("Dawsn", FloatTypes, formula::Dawsn);
REGISTER_CPU_UNARY_OP("Expint", FloatTypes, formula::Expint);
REGISTER_CPU_UNARY_OP("FresnelCos", FloatTypes, formula::FresnelCos);
REGISTER_CPU_UNARY_OP("FresnelSin", FloatTypes, formula::FresnelSin);
REGISTER_CPU_UNARY_OP("Spence", FloatTypes, formula::Spence);

REGISTER_CPU_BINARY_OP("Igamma", FloatTypes, formula::Igamma);
REGISTER_CPU_BINARY_OP("Igammac", FloatTypes, formula::Igammac);
REGISTER_KERNEL_BUILDER(Name("IgammaGradA").Device(DEVICE_CPU),
                        BinaryOp<FloatTypes, formula::IgammaGradA>);
REGISTER_KERNEL_BUILDER(Name("RandomGammaGrad").Device(DEVICE_CPU),
                        BinaryOp<FloatTypes, formula::GammaSampleSlope>);
REGISTER_KERNEL_BUILDER(Name("Zeta").Device(DEVICE_CPU), BinaryOp<FloatTypes, formula::Zeta>);
REGISTER_KERNEL_BUILDER(Name("Polygamma").Device(DEVICE_CPU),
                        BinaryOp<FloatTypes, formula::Polygamma>);

template <typename T>
void BetaincStretch(const Stretch& stretch) {
  const Operand<T> a = stretch.input<T>(0);
  const Operand<T> b = stretch.input<T>(1);
  const Operand<T> x = stretch.input<T>(2);
  T* const out = stretch.output<T>();
  for (int64_t i = 0; i < stretch.size; ++i) out[i] = formula::Betainc()(a[i], b[i], x[i]);
}

Status IncompleteBeta(OpKernelContext* context) {
  TF_RETURN_IF_ERROR(
      BetaincShape(context->input(0).shape(), context->input(1).shape(), context->input(2).shape())
          .status());
  const auto loop = DispatchType<FloatTypes>(context->input_dtype(0),
                                             []<typename T>() { return &BetaincStretch<T>; });
  return ComputeElementwise(context, formula::Betainc::kCycles, loop);
}

REGISTER_CPU_FUNCTION(IncompleteBeta, "Betainc");

}  // namespace
}  // namespace graphrun
