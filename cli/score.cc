// graphrun score
#include "runtime/scoring/score.h"

#include <unistd.h>

#include "absl/strings/numbers.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/progress.h"
#include "cli/row_flags.h"
#include "cli/score_output.h"
#include "runtime/inspect/model_summary.h"
#include "runtime/io/top_classes.h"

namespace graphrun::cli {
namespace {

constexpr char kScoreFooter[] =
    R"(An INPUT is a file, a folder, a pattern in quotes, or - for a pipe:
  photos/, 'clips/*.wav'   each picture or recording is a row, with a column 'file'
  .csv, .tsv, .jsonl       columns go to the inputs, or the features, of their names
  .txt                     each line is a row
  TFRecords, .npy, .npz    each record, or each index of the first axis, is a row
Any but the first may be compressed with gzip.

There is a row of results for each row of input, in order: the kept columns, then the outputs.
Without -o they go to standard output, as JSON Lines.

Examples:
  graphrun score exported/ table.csv --keep id -o scores.csv
  graphrun score mobilenet.pb photos/ --mean 127.5 --scale 1/127.5 --labels labels.txt
  graphrun score exported/ 'data/*.tfrecord.gz' --shard 0/4 --on-error continue -o part-0.jsonl)";

struct ScoreFlags {
  Flags common;
  std::vector<std::string> inputs;
  FeedOptions feeds;
  std::optional<std::string> output_format;
  std::string on_error = "stop";
  bool allows_formulas = false;
};

StatusOr<ResultOptions> ResultOptionsOf(const ScoreFlags& flags) {
  constexpr int64_t kTopWithLabels = 5;
  const RunFlags& run = flags.common.run;
  ResultOptions options = {.has_error_column = flags.on_error == "continue",
                           .allows_formulas = flags.allows_formulas,
                           .top = run.top == 0 && run.labels ? kTopWithLabels : run.top};
  TF_ASSIGN_OR_RETURN(
      options.format,
      ResultFormatOf(flags.output_format ? "file." + *flags.output_format : flags.common.out));
  if (run.labels) {
    TF_ASSIGN_OR_RETURN(options.labels, ReadLabels(*run.labels));
  }
  return options;
}

// Without the signature's defaults among its feeds, since a column comes before those.
StatusOr<Call> LoadForRows(const Flags& flags, const RunOptions& run_options) {
  Flags without_feeds = flags;
  without_feeds.call.feeds.clear();
  TF_ASSIGN_OR_RETURN(Call call, Call::Load(without_feeds, run_options));
  TF_ASSIGN_OR_RETURN(call.feeds, ResolveFeeds(call.names, flags.call.feeds, call.options.files));
  for (const Fetch& fetch : call.fetches) {
    if (fetch.path) return UsageError("--fetch takes no file here: all outputs go to --out");
  }
  return call;
}

Status DescribeCall(Call& call, ScoreJob& job) {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*call.model.graph));
  TF_ASSIGN_OR_RETURN(const Endpoints endpoints, call.ChooseEndpoints(view, {}));
  TF_RETURN_IF_ERROR(call.Initialize());
  const Signature* const signature = call.names.signature() ? &*call.names.signature() : nullptr;
  TF_ASSIGN_OR_RETURN(job.inputs,
                      FindRowInputs(view, signature, call.session, endpoints, call.feeds));
  for (const Fetch& fetch : call.fetches) {
    job.outputs.push_back(DescribeRowOutput(view, signature, fetch.tensor, fetch.name));
  }
  job.feeds.parameter_count =
      SummarizeCall(call.model, view, {}, endpoints.fetches).parameter_count;
  return OkStatus();
}

void ReportCounts(const ScoreCounts& counts) {
  if (counts.rows == 0) ReportWarning("there were no rows to score");
  if (counts.bad_rows == 0) return;
  ReportWarning(StrCat(counts.bad_rows, " of ", counts.rows,
                       " rows could not be scored, and have an error instead. The first:\n",
                       counts.first_fault.message()));
}

Status DoScore(const ScoreFlags& flags) {
  const std::string& out = flags.common.out;
  Deadline deadline(flags.common.call.timeout);
  ScoreJob job = {
      .feeds = flags.feeds, .run_options = deadline.run_options(), .warn = ReportWarning};
  job.feeds.note = ReportNote;
  TF_ASSIGN_OR_RETURN(job.results, ResultOptionsOf(flags));
  TF_ASSIGN_OR_RETURN(job.paths, FindInputPaths(flags.inputs, ReportNote));
  TF_ASSIGN_OR_RETURN(Call call, LoadForRows(flags.common, job.run_options));

  const bool is_printed = out.empty() || out == "-";
  {
    CommandFiles files = call.InputFiles(flags.common);
    AddRowFiles(job.paths, files);
    TF_RETURN_IF_ERROR(files.AddOutput(is_printed ? "/dev/stdout" : out, "the rows"));
  }
  TF_ASSIGN_OR_RETURN(const std::unique_ptr<ScoreOutput> output, ScoreOutput::Open(out));
  TF_RETURN_IF_ERROR(call.Restore());
  TF_RETURN_IF_ERROR(DescribeCall(call, job));

  Progress progress;
  const bool shows_progress = !is_printed || isatty(STDOUT_FILENO) == 0;
  job.write = [&](std::string_view text, const ScoreCounts& counts) {
    if (shows_progress) progress.ShowRows(counts.rows, counts.share_read);
    return output->Write(text);
  };
  TF_ASSIGN_OR_RETURN(const ScoreCounts counts, Score(call.session, std::move(job)));
  progress.Erase();
  deadline.Lift();
  TF_RETURN_IF_ERROR(output->Finish());
  ReportCounts(counts);
  return OkStatus();
}

ArgumentHandler ShardParser(FeedOptions& options) {
  return [&options](const std::string& argument) -> std::string {
    const size_t slash = argument.find('/');
    const bool is_valid = slash != std::string::npos &&
                          absl::SimpleAtoi(argument.substr(0, slash), &options.shard) &&
                          absl::SimpleAtoi(argument.substr(slash + 1), &options.shards) &&
                          options.shard >= 0 && options.shard < options.shards;
    return is_valid ? "" : StrCat("expected I/N with I from 0 to N - 1, found '", argument, "'");
  };
}

void DeclareScore(FlagSet& set, ScoreFlags& flags) {
  Flags& common = flags.common;
  set.Text("-o,--out", "FILE", common.out, "Write .csv, .tsv or .jsonl, and not standard output");
  set.Text("--output-format", "FORMAT", flags.output_format, "csv, tsv or jsonl, whatever the name")
      .OneOf({"csv", "tsv", "jsonl"});
  set.Repeated("--keep", "COLUMN", flags.feeds.columns.kept, "Copy a column to the result");
  set.Repeated("--fetch", "TENSOR", common.call.fetches, "Write this output, and not all");
  set.WholeNumber("--top", "K", common.run.top, "Write scores as their K likeliest classes");
  set.Text("--labels", "FILE", common.run.labels, "Name the classes, by a line each");
  set.Switch("--allow-formulas", flags.allows_formulas, "In CSV, write text such as =1+1 as it is");
  AddRowFlags(set, flags.feeds);
  set.Repeated("--feed", "TENSOR=SOURCE", common.call.feeds,
               "Give a tensor one value for all rows");
  set.Text("--on-error", "stop|continue", flags.on_error, "At a bad row (default: stop)")
      .OneOf({"stop", "continue"});
  set.Custom("--shard", "I/N", ShardParser(flags.feeds), "Take every Nth row, from row I >= 0 on");
  set.WholeNumber("--batch", "N", flags.feeds.batch_rows, "Run N rows together (default: chosen)",
                  1);
  AddInitFlag(set, common.call);
  AddEngineFlags(set, common.call);
  AddPrecisionFlag(set, common.call);
  AddAllowReadFlag(set, common.call);
  AddTimeoutFlag(set, common.call);
  AddModelFlags(set, common);
  set.Repeated("INPUT", "", flags.inputs, "The rows: files, folders, patterns or -").Required();
}

}  // namespace

const Command kScore = {"score", "Run a model on each row of files, and write the results",
                        kScoreFooter, Bind<ScoreFlags, DeclareScore, DoScore>};

}  // namespace graphrun::cli
