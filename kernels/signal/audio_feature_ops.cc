// Spectrograms, and their mel-frequency cepstral coefficients.
#include <cmath>
#include <numbers>
#include <numeric>

#include "absl/algorithm/container.h"
#include "kernels/cpu/fourier.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/working_memory.h"
#include "ops/signal/signal_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

std::vector<double> PeriodicHannWindow(int64_t size) {
  std::vector<double> window(size);
  for (int64_t i = 0; i < size; ++i) {
    window[i] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * static_cast<double>(i) /
                                     static_cast<double>(size));
  }
  return window;
}

Status AudioSpectrogram(OpKernelContext* context) {
  const Tensor& audio = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      SpectrogramShape(context->op_kernel().node().attrs, audio.shape()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context, 0, shape));
  if (output->NumElements() == 0) return OkStatus();
  const int64_t channels = shape[0];
  const int64_t windows = shape[1];
  const int64_t frequencies = shape[2];
  const int64_t length = 2 * (frequencies - 1);
  if (length > FourierLines::kMaxLength) {
    return errors::InvalidArgument("window_size is above the limit of ", FourierLines::kMaxLength);
  }
  const int64_t stride = AttrOf(*context, "stride").i();
  const bool is_squared = AttrOf(*context, "magnitude_squared").b();
  const std::vector<double> window = PeriodicHannWindow(AttrOf(*context, "window_size").i());
  const int64_t size = std::ssize(window);
  const int64_t most_rows = std::clamp<int64_t>(32768 / length, 1, 64);
  TF_RETURN_IF_ERROR(CheckWorkingMemory(length, "values in one transform", 2 * sizeof(double)));
  const auto transform_rows = [&](int64_t begin, int64_t end) {
    std::vector<double> frames;
    std::vector<complex128> spectra;
    for (int64_t first = begin; first < end; first += most_rows) {
      const int64_t rows = std::min(most_rows, end - first);
      frames.resize(rows * size);
      spectra.resize(rows * frequencies);
      for (int64_t row = first; row < first + rows; ++row) {
        const float* const samples =
            audio.data<float>() + row % windows * stride * channels + row / windows;
        double* const frame = &frames[(row - first) * size];
        for (int64_t i = 0; i < size; ++i) frame[i] = samples[i * channels] * window[i];
      }
      TransformLines({.length = length, .is_real = true, .outer = rows, .input_size = size},
                     frames.data(), reinterpret_cast<double*>(spectra.data()));
      std::ranges::transform(spectra, output->data<float>() + first * frequencies,
                             [=](complex128 z) {
                               const auto power = static_cast<float>(std::norm(z));
                               return is_squared ? power : std::sqrt(power);
                             });
    }
  };
  ParallelFor(channels * windows, 2 * FourierCycles(length), transform_rows);
  return OkStatus();
}

double Mels(double hertz) { return 1127 * std::log1p(hertz / 700); }

// Triangular filters, evenly spaced in mels, each reaching to its neighbours' peaks.
class MelFilterbank {
 public:
  // Peak 0 is at `lowest`, and peak `bands + 1` at `highest`. Neither has a filter.
  MelFilterbank(int64_t bands, double lowest, double highest, double hertz_per_bin)
      : bands_(bands), first_bin_(static_cast<int64_t>(1.5 + lowest / hertz_per_bin)) {
    const double spacing = (Mels(highest) - Mels(lowest)) / static_cast<double>(bands + 1);
    const auto last_bin = static_cast<int64_t>(highest / hertz_per_bin);
    for (int64_t bin = first_bin_; bin <= last_bin; ++bin) {
      const double position =
          (Mels(static_cast<double>(bin) * hertz_per_bin) - Mels(lowest)) / spacing;
      const double peak = std::clamp(std::ceil(position) - 1, 0.0, static_cast<double>(bands));
      shares_.push_back({static_cast<int64_t>(peak), peak + 1 - position});
    }
  }

  std::vector<double> LogMagnitudes(const float* powers) const {
    std::vector<double> peaks(bands_ + 2);
    for (int64_t i = 0; i < std::ssize(shares_); ++i) {
      const double magnitude = std::sqrt(static_cast<double>(powers[first_bin_ + i]));
      const double share = magnitude * shares_[i].weight;
      peaks[shares_[i].peak] += share;
      peaks[shares_[i].peak + 1] += magnitude - share;
    }
    constexpr double kFloor = 1e-12;
    std::vector<double> logs(bands_);
    for (int64_t i = 0; i < bands_; ++i) logs[i] = std::log(std::max(peaks[i + 1], kFloor));
    return logs;
  }

 private:
  // A bin gives `weight` to the peak below it, and the rest to the next.
  struct Share {
    int64_t peak;
    double weight;
  };

  int64_t bands_;
  int64_t first_bin_;
  std::vector<Share> shares_;
};

// The first rows of the DCT-II. Row 0 is scaled like the others, so it is not quite orthonormal.
StatusOr<Tensor> CosineBasis(OpKernelContext* context, int64_t rows, int64_t columns) {
  Tensor basis;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, {rows, columns}, &basis));
  const auto n = static_cast<double>(columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      const double angle =
          std::numbers::pi / n * static_cast<double>(i) * (static_cast<double>(j) + 0.5);
      basis.data<double>()[i * columns + j] = std::sqrt(2 / n) * std::cos(angle);
    }
  }
  return basis;
}

Status Mfcc(OpKernelContext* context) {
  const Tensor& spectrogram = context->input(0);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      MfccShape(context->op_kernel().node().attrs, spectrogram.shape()));
  TF_ASSIGN_OR_RETURN(const int32 sample_rate, ScalarInput<int32>(context, 1, "sample_rate"));
  const int64_t bins = spectrogram.dim_size(2);
  const int64_t bands = AttrOf(*context, "filterbank_channel_count").i();
  const double lowest = AttrOf(*context, "lower_frequency_limit").f();
  const double highest = AttrOf(*context, "upper_frequency_limit").f();
  if (sample_rate <= 0)
    return errors::InvalidArgument("sample_rate must be positive, not ", sample_rate);
  if (bins < 2)
    return errors::InvalidArgument("spectrogram ", spectrogram.shape(),
                                   " needs at least 2 frequencies");
  const bool are_ordered = lowest >= 0 && lowest < highest;
  if (!are_ordered) {
    return errors::InvalidArgument("the frequency limits must rise from 0 or more, not from ",
                                   lowest, " to ", highest);
  }
  TF_ASSIGN_OR_RETURN(Tensor * output, NewFilledOutput(context, 0, shape));
  const double hertz_per_bin = 0.5 * sample_rate / static_cast<double>(bins - 1);
  // TensorFlow gives zeros for an upper limit beyond the spectrogram.
  if (output->NumElements() == 0 || highest / hertz_per_bin >= static_cast<double>(bins))
    return OkStatus();
  const MelFilterbank filterbank(bands, lowest, highest, hertz_per_bin);
  TF_ASSIGN_OR_RETURN(const Tensor basis, CosineBasis(context, shape[2], bands));
  for (int64_t row = 0; row < shape[0] * shape[1]; ++row) {
    const std::vector<double> logs =
        filterbank.LogMagnitudes(spectrogram.data<float>() + row * bins);
    for (int64_t i = 0; i < shape[2]; ++i) {
      output->data<float>()[row * shape[2] + i] = static_cast<float>(
          std::inner_product(logs.begin(), logs.end(), basis.data<double>() + i * bands, 0.0));
    }
  }
  return OkStatus();
}

REGISTER_CPU_FUNCTION(AudioSpectrogram, "AudioSpectrogram");
REGISTER_CPU_FUNCTION(Mfcc, "Mfcc");

}  // namespace
}  // namespace graphrun
