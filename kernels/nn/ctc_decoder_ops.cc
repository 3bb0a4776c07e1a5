// Decoders for connectionist temporal classification, of logits that are [time, batch, classes].
#include "absl/algorithm/container.h"
#include "kernels/function_kernel.h"
#include "kernels/nn/old_ctc_beams.h"
#include "kernels/scalars.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// For each member of the batch, its paths.
using BatchPaths = std::vector<std::vector<CtcPath>>;

struct Sequences {
  int64_t classes() const { return logits.dim_size(2); }

  absl::Span<const double> Step(int64_t member, int64_t time) const {
    return logits.values<double>().subspan((time * logits.dim_size(1) + member) * classes(),
                                           classes());
  }

  Tensor logits;
  Dims lengths;
};

StatusOr<Sequences> ReadSequences(OpKernelContext* context) {
  const Tensor& logits = context->input(0);
  const Tensor& lengths = context->input(1);
  TF_RETURN_IF_ERROR(SymbolicShape(logits.shape()).WithRank("inputs", 3).status());
  TF_RETURN_IF_ERROR(
      SymbolicShape(lengths.shape()).Expect("sequence_length", {logits.dim_size(1)}));
  if (logits.dim_size(0) == 0 || logits.dim_size(2) == 0) {
    return errors::InvalidArgument("inputs ", logits.shape(), " need a time step and a class");
  }
  for (const int32 length : lengths.values<int32>()) {
    if (length > logits.dim_size(0)) {
      return errors::FailedPrecondition("sequence_length holds ", length, ", but there are only ",
                                        logits.dim_size(0), " time steps");
    }
  }
  TF_ASSIGN_OR_RETURN(Tensor widened, ConvertedTo(context, logits, DT_DOUBLE));
  return Sequences{std::move(widened), IntegerValues(lengths)};
}

Status SetPaths(OpKernelContext* context, const BatchPaths& batch) {
  const int count = context->num_outputs() / 3;
  Tensor scores;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_DOUBLE, {std::ssize(batch), count}, &scores));
  for (int rank = 0; rank < count; ++rank) {
    Dims indices;
    Dims labels;
    int64_t longest = 0;
    for (int64_t member = 0; member < std::ssize(batch); ++member) {
      const CtcPath& path = batch[member][rank];
      for (int64_t i = 0; i < std::ssize(path.labels); ++i)
        indices.insert(indices.end(), {member, i});
      labels.insert(labels.end(), path.labels.begin(), path.labels.end());
      longest = std::max<int64_t>(longest, std::ssize(path.labels));
      scores.data<double>()[member * count + rank] = path.score;
    }
    TF_RETURN_IF_ERROR(SetIndexOutput(context, rank, Dims{std::ssize(labels), 2}, indices));
    TF_RETURN_IF_ERROR(SetIndexOutput(context, count + rank, labels));
    TF_RETURN_IF_ERROR(SetIndexOutput(context, 2 * count + rank, {std::ssize(batch), longest}));
  }
  return SetConvertedOutput(context, 3 * count, scores);
}

void MergeRepeats(std::vector<int64_t>* labels) {
  labels->erase(std::unique(labels->begin(), labels->end()), labels->end());
}

// The score is minus the sum of the chosen logits.
Status DecodeGreedily(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Sequences sequences, ReadSequences(context));
  const int64_t blank = AttrOf(*context, "blank_index").i();
  if (blank < -sequences.classes() || blank >= sequences.classes()) {
    return errors::InvalidArgument("blank_index ", blank, " is not among ", sequences.classes(),
                                   " classes");
  }
  BatchPaths batch(sequences.lengths.size(), {CtcPath()});
  for (int64_t member = 0; member < std::ssize(batch); ++member) {
    CtcPath& path = batch[member][0];
    for (int64_t time = 0; time < sequences.lengths[member]; ++time) {
      const absl::Span<const double> logits = sequences.Step(member, time);
      path.labels.push_back(absl::c_max_element(logits) - logits.begin());
      path.score -= logits[path.labels.back()];
    }
    if (AttrOf(*context, "merge_repeated").b()) MergeRepeats(&path.labels);
    std::erase(path.labels, blank < 0 ? blank + sequences.classes() : blank);
  }
  return SetPaths(context, batch);
}

template <typename Beam>
StatusOr<std::vector<CtcPath>> SearchPaths(const Sequences& sequences, int64_t member,
                                           int64_t width, int64_t count) {
  Beam beam(width);
  for (int64_t time = 0; time < sequences.lengths[member]; ++time) {
    TF_RETURN_IF_ERROR(beam.Advance(sequences.Step(member, time)));
  }
  std::vector<CtcPath> paths = beam.BestPaths(count);
  if (std::ssize(paths) == count) return paths;
  return errors::InvalidArgument("top_paths is ", count, ", but a sequence has only ",
                                 paths.size());
}

// Here merge_repeated acts after the blanks have gone, so it merges real repeats too.
template <typename Beam>
Status DecodeWithBeam(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Sequences sequences, ReadSequences(context));
  const int64_t width = AttrOf(*context, "beam_width").i();
  const int64_t count = AttrOf(*context, "top_paths").i();
  if (count > width)
    return errors::InvalidArgument("top_paths ", count, " is above beam_width ", width);
  std::vector<StatusOr<std::vector<CtcPath>>> found(sequences.lengths.size(),
                                                    std::vector<CtcPath>());
  const double cycles = 20 * static_cast<double>(width) *
                        static_cast<double>(sequences.logits.dim_size(0) * sequences.classes());
  ParallelFor(std::ssize(found), cycles, [&](int64_t begin, int64_t end) {
    for (int64_t member = begin; member < end; ++member) {
      found[member] = SearchPaths<Beam>(sequences, member, width, count);
      if (!found[member].ok()) return;
    }
  });
  BatchPaths batch;
  for (StatusOr<std::vector<CtcPath>>& paths : found) {
    TF_RETURN_IF_ERROR(paths.status());
    batch.push_back(*std::move(paths));
    if (!AttrOf(*context, "merge_repeated").b()) continue;
    for (CtcPath& path : batch.back()) MergeRepeats(&path.labels);
  }
  return SetPaths(context, batch);
}

REGISTER_CPU_FUNCTION(DecodeGreedily, "CTCGreedyDecoder");
REGISTER_CPU_FUNCTION(DecodeWithBeam<CtcBeam>, "CTCBeamSearchDecoder");
REGISTER_CPU_FUNCTION(DecodeWithBeam<UnnormalizedCtcBeam>, "_CTCBeamSearchDecoderUpTo1_10");
REGISTER_CPU_FUNCTION(DecodeWithBeam<LeakyCtcBeam>, "_CTCBeamSearchDecoderUpTo1_2");

}  // namespace
}  // namespace graphrun
