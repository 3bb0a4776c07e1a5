// Eigen's FFT takes time in proportion to the length's largest prime factor. Where that is large,
// Bluestein's algorithm turns the transform into a convolution whose length is a power of two.
#include "kernels/cpu/fourier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "kernels/working_memory.h"

namespace graphrun {
namespace {

bool HasLargePrimeFactor(int64_t length) {
  constexpr int64_t kLargestDirectFactor = 31;
  for (int64_t factor = 2; factor <= kLargestDirectFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

}  // namespace

class FourierTransform::Plan {
 public:
  explicit Plan(int64_t length) {
    const bool convolves = HasLargePrimeFactor(length);
    // Eigen keeps a table for each direction, and a convolution has at least twice the length.
    const double copies = convolves ? 11 : 2;
    OrThrow(CheckWorkingMemory(length, "values in one transform", copies * sizeof(complex128)));
    if (convolves) {
      PrepareConvolution(length);
    } else {
      spectrum_.resize(length);
    }
  }

  void Run(complex128* values) {
    if (!chirp_.empty()) {
      Convolve(values);
    } else if (spectrum_.size() > 1) {  // Eigen cannot transform a single value.
      fft_.fwd(spectrum_.data(), values, std::ssize(spectrum_));
      std::ranges::copy(spectrum_, values);
    }
  }

 private:
  void PrepareConvolution(int64_t length) {
    const size_t padded_length = std::bit_ceil(static_cast<size_t>(2 * length - 1));
    chirp_.resize(length);
    padded_.resize(padded_length);
    spectrum_.resize(padded_length);
    filter_spectrum_.resize(padded_length);
    for (int64_t i = 0; i < length; ++i) {
      const double half_turns =
          static_cast<double>(i * i % (2 * length)) / static_cast<double>(length);
      chirp_[i] = std::polar(1.0, -std::numbers::pi * half_turns);
      padded_[i] = std::conj(chirp_[i]);
      padded_[(padded_length - i) % padded_length] = padded_[i];
    }
    fft_.fwd(filter_spectrum_.data(), padded_.data(), std::ssize(padded_));
  }

  void Convolve(complex128* values) {
    std::ranges::fill(padded_, 0);
    for (size_t i = 0; i < chirp_.size(); ++i) padded_[i] = values[i] * chirp_[i];
    fft_.fwd(spectrum_.data(), padded_.data(), std::ssize(padded_));
    for (size_t i = 0; i < spectrum_.size(); ++i) spectrum_[i] *= filter_spectrum_[i];
    fft_.inv(padded_.data(), spectrum_.data(), std::ssize(padded_));
    for (size_t i = 0; i < chirp_.size(); ++i) values[i] = padded_[i] * chirp_[i];
  }

  Eigen::FFT<double> fft_;
  std::vector<complex128> spectrum_;

  // Empty unless the transform is a convolution.
  std::vector<complex128> chirp_;
  std::vector<complex128> filter_spectrum_;
  std::vector<complex128> padded_;
};

FourierTransform::FourierTransform(int64_t length)
    : length_(length), plan_(std::make_unique<Plan>(length)) {}

FourierTransform::~FourierTransform() = default;

void FourierTransform::Forward(complex128* values) { plan_->Run(values); }

void FourierTransform::Inverse(complex128* values) {
  plan_->Run(values);
  std::reverse(values + 1, values + length_);
  for (int64_t i = 0; i < length_; ++i) values[i] /= static_cast<double>(length_);
}

double FourierTransform::Cycles(int64_t length) {
  const auto n = static_cast<double>(length);
  return 6 * n * std::log2(n + 1);
}

}  // namespace graphrun
