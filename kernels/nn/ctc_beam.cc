#include "kernels/nn/ctc_beam.h"

#include <algorithm>
#include <cmath>

namespace graphrun {
namespace {

double LogOfSum(double a, double b) {
  const double larger = std::max(a, b);
  if (std::isinf(larger)) return larger;
  return larger + std::log1p(std::exp(-std::abs(a - b)));
}

}  // namespace

CtcBeam::CtcBeam(int64_t width, int64_t max_prefixes)
    : width_(width), max_prefixes_(max_prefixes), prefixes_(1), beam_{0} {
  prefixes_[0].now = {.blank = 0, .total = 0};
  prefixes_[0].is_in_beam = true;
}

Status CtcBeam::Advance(absl::Span<const double> logits) {
  const std::vector<double> log_probabilities = ScoresOf(logits);
  std::vector<int64_t> previous = beam_;
  std::ranges::stable_sort(previous, ByProbability());
  for (const int64_t i : previous) prefixes_[i].before = prefixes_[i].now;
  for (const int64_t i : previous) Prolong(prefixes_[i], log_probabilities);
  std::ranges::make_heap(beam_, ByProbability());
  for (const int64_t i : previous) {
    if (!HasRoomFor(prefixes_[i].before.total)) continue;
    for (int64_t label = 0; label < std::ssize(logits) - 1; ++label) {
      Extend(i, label, log_probabilities[label]);
    }
    if (std::ssize(prefixes_) > max_prefixes_) {
      return errors::ResourceExhausted("the search may visit ", max_prefixes_,
                                       " label sequences, but needs more; lower the beam_width of ",
                                       width_);
    }
  }
  return OkStatus();
}

std::vector<CtcPath> CtcBeam::BestPaths(int64_t count) const {
  std::vector<int64_t> best = beam_;
  std::ranges::stable_sort(best, ByProbability());
  std::vector<CtcPath> paths(std::min<int64_t>(count, std::ssize(best)));
  for (size_t rank = 0; rank < paths.size(); ++rank) {
    paths[rank].score = prefixes_[best[rank]].now.total;
    for (int64_t i = best[rank]; prefixes_[i].parent != kNone; i = prefixes_[i].parent) {
      paths[rank].labels.push_back(prefixes_[i].label);
    }
    std::ranges::reverse(paths[rank].labels);
  }
  return paths;
}

// The log-softmax. NaN becomes minus infinity, so that prefixes can always be ordered.
std::vector<double> CtcBeam::ScoresOf(absl::Span<const double> logits) const {
  const double largest = *std::ranges::max_element(logits);
  double sum = 0;
  for (const double logit : logits) sum += std::exp(logit - largest);
  const double offset = largest + std::log(sum);
  std::vector<double> result(logits.size());
  std::ranges::transform(logits, result.begin(), [&](double logit) {
    return std::fmax(logit - offset, -std::numeric_limits<double>::infinity());
  });
  return result;
}

bool CtcBeam::HasRoomFor(double total) const {
  return total > (std::ssize(beam_) < width_ ? kImpossible : prefixes_[beam_.front()].now.total);
}

// The ways in which a prefix is still, or again, the same after one more step.
void CtcBeam::Prolong(Prefix& prefix, absl::Span<const double> log_probabilities) {
  LogProbabilities& now = prefix.now;
  if (prefix.parent != kNone) {
    const Prefix& parent = prefixes_[prefix.parent];
    if (parent.now.total > kImpossible)
      now.label = LogOfSum(now.label, parent.Before(prefix.label));
    now.label += log_probabilities[prefix.label];
  }
  now.blank = prefix.before.total + log_probabilities.back();
  now.total = LogOfSum(now.blank, now.label);
}

void CtcBeam::Extend(int64_t parent, int64_t label, double log_probability) {
  const auto known = children_.find({parent, label});
  const bool is_known = known != children_.end();
  const int64_t child = is_known ? known->second : std::ssize(prefixes_);
  if (is_known && prefixes_[child].now.total > kImpossible) return;
  const double total = prefixes_[parent].Before(label) + log_probability;
  if (!HasRoomFor(total)) {
    // As in TensorFlow, a prefix that left the beam in this step then gets no children either.
    if (is_known) prefixes_[child].before = {};
    return;
  }
  if (!is_known) {
    prefixes_.push_back({.parent = parent, .label = label});
    children_[{parent, label}] = child;
  }
  Admit(child, total);
}

void CtcBeam::Admit(int64_t child, double total) {
  // A prefix that became impossible keeps its place in the beam until it is pushed out.
  const bool is_in_beam = std::exchange(prefixes_[child].is_in_beam, true);
  if (!is_in_beam && std::ssize(beam_) == width_) {
    std::ranges::pop_heap(beam_, ByProbability());
    prefixes_[beam_.back()].now = {};
    prefixes_[beam_.back()].is_in_beam = false;
    beam_.pop_back();
  }
  prefixes_[child].now = {.label = total, .total = total};
  if (is_in_beam) {
    std::ranges::make_heap(beam_, ByProbability());
    return;
  }
  beam_.push_back(child);
  std::ranges::push_heap(beam_, ByProbability());
}

}  // namespace graphrun
