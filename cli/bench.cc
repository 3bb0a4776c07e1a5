// graphrun bench
#include "absl/strings/str_format.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/json_reports.h"
#include "runtime/inspect/profile.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

constexpr char kBenchFooter[] =
    R"(Times the targets and fetches together, after a warm-up. Without any, it times the signature's
outputs, or else the likeliest output. Inputs without a --feed are made up.
'graphrun run --help' describes feeds.

Examples:
  graphrun bench model.pb
  graphrun bench model.pb --shape x=8,224,224,3 --fetch y --threads 1 --json
  graphrun bench model.pb --profile --trace trace.json)";

std::string Milliseconds(double time) {
  const int decimals = time < 0.1 ? 4 : time < 10 ? 3 : 1;
  return absl::StrFormat("%.*f ms", decimals, time);
}

std::string BenchText(const Timings& timings, int threads) {
  return FormatTable({
      {"median", Milliseconds(timings.median_ms)},
      {"mean", Milliseconds(timings.mean_ms)},
      {"fastest", Milliseconds(timings.min_ms)},
      {"90% within", Milliseconds(timings.p90_ms)},
      {"slowest", Milliseconds(timings.max_ms)},
      {"first run", Milliseconds(timings.first_ms)},
      {"runs", StrCat(timings.runs)},
      {"threads", StrCat(threads)},
  });
}

std::string DeviationText(const std::vector<Deviation>& deviations) {
  std::vector<std::vector<std::string>> rows = {{"output", "against float32"}};
  for (const Deviation& deviation : deviations) {
    const char* const unit =
        deviation.counts_elements ? "of its elements differ" : "relative error";
    rows.push_back(
        {Escaped(deviation.output), absl::StrFormat("%.2f%% %s", 100 * deviation.amount, unit)});
  }
  return FormatTable(rows);
}

std::string ProfileTable(const std::vector<ProfileEntry>& entries, bool are_steps) {
  double total_ms = 0;
  for (const ProfileEntry& entry : entries) total_ms += entry.ms;
  const auto rate = [](double value) { return value > 0 ? absl::StrFormat("%.1f", value) : ""; };
  std::vector<std::vector<std::string>> rows = {
      {"op", "calls", "time", "share", "GFLOP/s", "GB/s"}};
  if (are_steps) rows[0].insert(rows[0].end(), {"output", "node"});
  for (const ProfileEntry& entry : entries) {
    rows.push_back({Escaped(entry.op), absl::StrFormat("%g", entry.calls), Milliseconds(entry.ms),
                    absl::StrFormat("%.1f%%", total_ms > 0 ? 100 * entry.ms / total_ms : 0),
                    rate(entry.GigaflopsPerSecond()), rate(entry.GigabytesPerSecond())});
    if (are_steps) rows.back().insert(rows.back().end(), {entry.shape, Escaped(entry.name)});
  }
  return FormatTable(rows);
}

Status DoBench(const Flags& flags) {
  const Deadline deadline(flags.call.timeout);
  TF_ASSIGN_OR_RETURN(Call call, Call::Load(flags, deadline.run_options()));
  if (flags.trace) {
    TF_RETURN_IF_ERROR(call.InputFiles(flags).AddOutput(*flags.trace, "--trace"));
    TF_RETURN_IF_ERROR(CheckWritable(*flags.trace));
  }
  TF_RETURN_IF_ERROR(call.Restore());
  TF_ASSIGN_OR_RETURN(const Feeds made_up, call.Complete(flags));
  TF_ASSIGN_OR_RETURN(const auto callable, call.Prepare(call.fetches, flags.call.targets));
  TF_RETURN_IF_ERROR(call.Initialize());

  const BenchmarkOptions options{.seconds = flags.seconds.value_or(2),
                                 .warm_up_runs = flags.call.steps,
                                 .run = call.run_options};
  const StatusOr<Timings> timings = Benchmark(*callable, call.FeedValues(), options);
  if (!timings.ok()) {
    if (!made_up.empty())
      ReportNote("if a made-up input is at fault, give it a --shape or a --feed");
    return timings.status();
  }
  const int threads = call.session.threads();
  Profile profile;
  if (flags.profile || flags.trace) {
    TF_ASSIGN_OR_RETURN(profile, ProfileCall(*callable, call.FeedValues(), options));
  }
  if (flags.trace) TF_RETURN_IF_ERROR(WriteFileAtomically(*flags.trace, {TraceJson(profile)}));
  std::vector<Deviation> deviations;
  if (call.options.precision != Precision::kFloat32) {
    TF_ASSIGN_OR_RETURN(
        deviations,
        DeviationsFromFloat32(call.session, call.SignatureFor(call.fetches, flags.call.targets),
                              call.FeedValues(), call.run_options));
  }
  if (flags.json) {
    return Print(
        BenchJson(*timings, threads, made_up, flags.profile ? &profile : nullptr, deviations));
  }
  std::string text = BenchText(*timings, threads);
  if (!deviations.empty()) text += StrCat("\n", DeviationText(deviations));
  if (flags.profile) {
    text = StrCat(ProfileTable(profile.steps, /*are_steps=*/true), "\n",
                  ProfileTable(profile.ops, /*are_steps=*/false), "\n", text);
  }
  return Print(text);
}

void DeclareBench(FlagSet& set, Flags& flags) {
  AddCallFlags(set, flags.call, "Compute a tensor; no file is written",
               "Warm up for at least N runs");
  AddPrecisionFlag(set, flags.call);
  AddShapeFlag(set, flags, "Make up an input of this shape");
  set.Seconds("--seconds", "S", flags.seconds, "How long to measure (default: 2)");
  set.Switch("--profile", flags.profile, "Also time each step and each op");
  set.Text("--trace", "FILE.json", flags.trace, "Write the steps of one run as a Chrome trace");
  AddJsonFlag(set, flags.json);
  AddModelFlags(set, flags);
}

}  // namespace

const Command kBench = {"bench", "Time a model", kBenchFooter, Bind<Flags, DeclareBench, DoBench>};

}  // namespace graphrun::cli
