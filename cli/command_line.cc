// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help_text.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun::cli {
namespace {

constexpr int kMaxThreads = 1024;
constexpr char kUsageMark[] = "graphrun/usage";

// Each check returns what is wrong with an argument, or nothing.

std::string CheckShape(const std::string& argument) {
  const size_t equals = argument.rfind('=');
  if (equals == std::string::npos) return "expected TENSOR=SIZES, such as x=1,224,224,3";
  const Status status = ParseShapeLiteral(argument.substr(equals + 1)).status();
  return status.ok() ? "" : StrCat("in the sizes of '", argument, "': ", status.message());
}

std::string CheckFetch(const std::string& argument) {
  if (argument.ends_with('=')) return StrCat("expected a file after '", argument, "'");
  const bool names_archive = argument.find('=') != std::string::npos && argument.ends_with(".npz");
  return names_archive ? "each result is written as a .npy file of its own, not as .npz" : "";
}

std::string CheckSeconds(const std::string& argument) {
  double seconds = 0;
  const bool is_valid =
      absl::SimpleAtod(argument, &seconds) && std::isfinite(seconds) && seconds >= 0;
  return is_valid ? "" : StrCat("expected a number of seconds, found '", argument, "'");
}

// CLI11 by itself would read "010" as octal, and clamp a number that is too large.
CLI::Validator WholeNumber(int64_t max, int64_t min = 0) {
  const auto normalize = [min, max](std::string& argument) -> std::string {
    int64_t value = 0;
    if (!absl::SimpleAtoi(argument, &value) || value < min || value > max) {
      return StrCat("expected a whole number from ", min, " to ", max, ", found '", argument, "'");
    }
    argument = StrCat(value);
    return "";
  };
  return {normalize, ""};
}

// A flag that takes one value each time it is given, so that it never swallows MODEL.
CLI::Option* AddRepeated(CLI::App& command, const std::string& name, const std::string& value_name,
                         std::vector<std::string>& values, const std::string& help) {
  return command.add_option(name, values, help + " (repeatable)")
      ->option_text(value_name)
      ->allow_extra_args(false);
}

void AddModelFlags(CLI::App& command, ModelFlags& flags) {
  command
      .add_option("MODEL", flags.path,
                  "A GraphDef, MetaGraph, SavedModel or checkpoint, or its folder")
      ->type_name("")
      ->required();
  command.add_option("--checkpoint", flags.checkpoint, "Take the variables from this checkpoint")
      ->type_name("PREFIX");
  command.add_option("--tags", flags.tags, "Choose among the graphs of a SavedModel")
      ->type_name("TAG,...");
  command
      .add_option("--signature", flags.signature, "Whose keys to use (default: serving_default)")
      ->type_name("NAME");
  AddRepeated(command, "--plugin", "LIB.so", flags.plugins, "Load custom ops from a library");
  command.add_flag("--strict", flags.strict,
                   "Refuse the model's faults instead of warning of them");
}

void AddTimeoutFlag(CLI::App& command, CallFlags& flags) {
  command.add_option("--timeout", flags.timeout, "Fail once this much time has passed")
      ->type_name("SECONDS")
      ->check(CheckSeconds);
}

void AddCallFlags(CLI::App& command, CallFlags& flags, const std::string& fetch_help,
                  const std::string& steps_help) {
  AddRepeated(command, "--feed", "TENSOR=SOURCE", flags.feeds, "Give a tensor its value");
  AddRepeated(command, "--fetch", "TENSOR[=FILE.npy]", flags.fetches, fetch_help)
      ->check(CheckFetch);
  AddRepeated(command, "--init", "NODE", flags.inits, "Run a node first, without feeds");
  CLI::Option* target =
      AddRepeated(command, "--target", "NODE", flags.targets, "Run a node for its effects");
  command.add_option("--steps", flags.steps, steps_help)
      ->option_text("N")
      ->transform(WholeNumber(std::numeric_limits<int64_t>::max()))
      ->needs(target);
  command.add_option("--threads", flags.threads, "Threads to use (default: 0, one for each core)")
      ->type_name("N")
      ->transform(WholeNumber(kMaxThreads));
  command.add_flag("--no-optimize", flags.no_optimize, "Run the graph as written");
  command.add_option("--device", flags.device, "Where to run; only cpu is implemented")
      ->type_name("cpu|gpu")
      ->check(CLI::IsMember({"cpu", "gpu"}).description(""));
  AddRepeated(command, "--allow-read", "PATH", flags.readable,
              "Let the graph read a file or folder");
  AddRepeated(command, "--allow-write", "PATH", flags.writable,
              "Let the graph write a file or folder");
  AddTimeoutFlag(command, flags);
}

// "127.5", "1/255" or "0.1,0.2,0.3".
std::vector<double> ParseNumbers(const std::string& flag, const std::string& argument) {
  std::vector<double> numbers;
  for (const absl::string_view item : absl::StrSplit(argument, ',')) {
    const size_t slash = item.find('/');
    double above = 0;
    double below = 1;
    if (!absl::SimpleAtod(item.substr(0, slash), &above) ||
        (slash != item.npos && !absl::SimpleAtod(item.substr(slash + 1), &below)) ||
        !std::isfinite(above / below)) {
      throw CLI::ValidationError(
          flag, StrCat("expected numbers such as 127.5, 1/255 or 1,2,3, found '", argument, "'"));
    }
    numbers.push_back(above / below);
  }
  return numbers;
}

void ParseImageSize(const std::string& argument, ImageFeedOptions& options) {
  const size_t cross = argument.find('x');
  if (cross == std::string::npos || !absl::SimpleAtoi(argument.substr(0, cross), &options.width) ||
      !absl::SimpleAtoi(argument.substr(cross + 1), &options.height) || options.width <= 0 ||
      options.height <= 0) {
    throw CLI::ValidationError("--resize", "expected a size such as 640x480");
  }
}

void AddImageFlags(CLI::App& command, RunFlags& flags) {
  ImageFeedOptions& options = flags.image_options;
  CLI::Option* image =
      AddRepeated(command, "--image", "[TENSOR=]FILE", flags.images, "Feed a picture, resized");
  const auto add = [&](const char* name, const char* value_name, const char* help,
                       const std::function<void(const std::string&)>& parse) {
    command.add_option_function(name, parse, help)->option_text(value_name)->needs(image);
  };
  add("--mean", "M[,M,M]", "Subtract this from its pixels, which are 0 to 255",
      [&options](const std::string& text) { options.mean = ParseNumbers("--mean", text); });
  add("--scale", "S[,S,S]", "Then multiply them by this, such as 1/127.5",
      [&options](const std::string& text) { options.scale = ParseNumbers("--scale", text); });
  add("--resize", "WIDTHxHEIGHT", "Its size, where the input leaves that open",
      [&options](const std::string& text) { ParseImageSize(text, options); });
  command.add_flag("--bgr", options.bgr, "Put its blue channel first")
      ->option_text(" ")
      ->needs(image);
}

void AddRunFlags(CLI::App& command, RunFlags& flags) {
  command.add_option("--print-every", flags.print_every, "Print the fetches after every N steps")
      ->option_text("N")
      ->transform(WholeNumber(std::numeric_limits<int64_t>::max()))
      ->needs("--target")
      ->needs("--fetch");
  command.add_option("--batch", flags.batch, "Give each step N shuffled rows of the feeds")
      ->option_text("N")
      ->transform(WholeNumber(std::numeric_limits<int64_t>::max(), 1))
      ->needs("--target");
  command.add_option("--seed", flags.seed, "Choose the order of the rows (default: 0)")
      ->option_text("N")
      ->transform(WholeNumber(std::numeric_limits<int64_t>::max()))
      ->needs("--batch");
  command.add_option("--save", flags.save, "Write a checkpoint after the steps")
      ->type_name("PREFIX");
  AddImageFlags(command, flags);
  command.add_option("--top", flags.top, "Print scores as their K likeliest classes")
      ->type_name("K")
      ->transform(WholeNumber(std::numeric_limits<int64_t>::max()));
  command.add_option("--labels", flags.labels, "Name the classes, by a line each")
      ->type_name("FILE");
}

// For the commands that write a GraphDef, for which they may have to restore the model.
void AddWritingFlags(CLI::App& command, Flags& flags) {
  command.add_option("-o,--out", flags.out, "Where to write the GraphDef")->option_text("FILE.pb");
  AddRepeated(command, "--init", "NODE", flags.call.inits, "Run a node first, without feeds");
  AddRepeated(command, "--allow-read", "PATH", flags.call.readable,
              "Let the graph read a file or folder");
  AddTimeoutFlag(command, flags.call);
}

void AddFreezeFlags(CLI::App& command, Flags& flags) {
  AddRepeated(command, "--fetch", "TENSOR", flags.call.fetches, "Keep a tensor as an output");
  AddRepeated(command, "--input", "TENSOR", flags.inputs, "Make a placeholder of a tensor");
  AddRepeated(command, "--target", "NODE", flags.call.targets, "Keep a node for its effects");
  AddWritingFlags(command, flags);
  command.get_option("--out")->required();
}

CLI::Option* AddShapeFlag(CLI::App& command, Flags& flags, const std::string& help) {
  return AddRepeated(command, "--shape", "TENSOR=SIZES", flags.shapes, help)->check(CheckShape);
}

// A switch that selects a form of `grad`, and heads the group of that form's flags.
CLI::Option* AddForm(CLI::App& command, const std::string& name, bool& is_chosen,
                     const std::string& help, const std::string& group) {
  return command.add_flag(name, is_chosen, help)
      ->option_text(" ")
      ->group(group)
      ->excludes("--initial")
      ->excludes("--zeros");
}

void AddCheckFlags(CLI::App& command, Flags& flags) {
  CLI::Option* check = AddForm(command, "--check", flags.grad.check,
                               "Compare the gradients with finite differences", "Checking");
  check->excludes("--out");
  for (CLI::Option* option :
       {AddRepeated(command, "--feed", "TENSOR=SOURCE", flags.call.feeds,
                    "Give a tensor its value; other inputs are made up"),
        AddShapeFlag(command, flags, "Make up an input of this shape"),
        command.add_option("--order", flags.grad.order, "With 2, check second derivatives too")
            ->option_text("1|2")
            ->transform(WholeNumber(2, 1))}) {
    option->needs(check)->group(check->get_group());
  }
}

void AddMinimizeFlags(CLI::App& command, Flags& flags) {
  MinimizeFlags& training = flags.grad.training;
  CLI::Option* minimize =
      AddForm(command, "--minimize", flags.grad.minimize, "Add a training step", "Training");
  minimize->excludes("--check");
  const auto number = [&command](const char* name, std::optional<double>& value, const char* help) {
    return command.add_option(name, value, help)->option_text("X");
  };
  for (CLI::Option* option :
       {command.add_option("--loss", training.loss, "Add a cross-entropy or squared-error loss")
            ->option_text("KIND")
            ->check(CLI::IsMember({"cross-entropy", "squared-error"})),
        command.add_flag("--one-hot", training.one_hot, "Its labels have a column for each class")
            ->option_text(" "),
        command
            .add_option("--optimizer", training.optimizer, "sgd, momentum or adam (the default)")
            ->option_text("NAME")
            ->check(CLI::IsMember({"sgd", "momentum", "adam"})),
        number("--learning-rate", training.learning_rate, "Default: 0.001 for adam, or else 0.01"),
        number("--momentum", training.momentum, "For momentum (default: 0.9)"),
        command.add_flag("--nesterov", training.nesterov, "For momentum: use Nesterov's form")
            ->option_text(" "),
        number("--beta1", training.beta1, "For adam (default: 0.9)"),
        number("--beta2", training.beta2, "For adam (default: 0.999)"),
        number("--epsilon", training.epsilon, "For adam (default: 1e-7)"),
        AddRepeated(command, "--keep", "TENSOR", flags.call.fetches,
                    "Keep another output of a restored model")}) {
    option->needs(minimize)->group(minimize->get_group());
  }
}

void AddGradFlags(CLI::App& command, Flags& flags) {
  GradFlags& grad = flags.grad;
  AddRepeated(command, "--of", "TENSOR", grad.ys, "Differentiate the sum of this")->required();
  AddRepeated(command, "--wrt", "TENSOR", grad.xs, "Differentiate with respect to this");
  AddRepeated(command, "--initial", "TENSOR", grad.initial_gradients,
              "Weight the elements of an --of");
  command.add_flag("--zeros", grad.zeros, "Give zeros where no gradient reaches a --wrt")
      ->option_text(" ");
  AddWritingFlags(command, flags);
  AddCheckFlags(command, flags);
  AddMinimizeFlags(command, flags);
}

void AddJsonFlag(CLI::App& command, Flags& flags) {
  command.add_flag("--json", flags.json, "Print JSON");
}

using Command = Status (*)(const Flags&);

// Parsing fills in `flags`, and sets `chosen` to the command that was named.
void DefineCommands(CLI::App& app, Flags& flags, Command& chosen) {
  const auto add = [&](const char* name, Command command, const char* summary,
                       const char* footer) -> CLI::App& {
    return *app.add_subcommand(name, summary)
                ->footer(footer)
                ->group("Commands")
                ->preparse_callback([&chosen, command](size_t /*remaining*/) { chosen = command; });
  };

  CLI::App& run = add("run", Run, "Run a model, and print or save its results", kRunFooter);
  AddCallFlags(run, flags.call, "Print a tensor, or save it",
               "Run the targets N times (default: 1)");
  AddRunFlags(run, flags.run);

  CLI::App& inspect = add("inspect", Inspect, "Show how to run a model", kInspectFooter);
  AddJsonFlag(inspect, flags);

  CLI::App& shapes = add("shapes", Shapes, "Infer the shape of every tensor", kShapesFooter);
  AddShapeFlag(shapes, flags, "Assume a shape; '?' is an unknown size");
  AddJsonFlag(shapes, flags);

  CLI::App& bench = add("bench", Bench, "Time a model", kBenchFooter);
  AddCallFlags(bench, flags.call, "Compute a tensor; no file is written",
               "Warm up for at least N runs");
  AddShapeFlag(bench, flags, "Make up an input of this shape");
  bench.add_option("--seconds", flags.seconds, "How long to measure (default: 2)")
      ->type_name("S")
      ->check(CheckSeconds);
  AddJsonFlag(bench, flags);

  CLI::App& freeze = add("freeze", Freeze, "Turn a model into one GraphDef", kFreezeFooter);
  AddFreezeFlags(freeze, flags);

  CLI::App& grad = add("grad", Grad, "Add gradients or a training step to a model", kGradFooter);
  AddGradFlags(grad, flags);
  AddJsonFlag(grad, flags);

  for (CLI::App* command : {&run, &inspect, &shapes, &bench, &freeze, &grad}) {
    AddModelFlags(*command, flags.model);
  }
}

ExitStatus WrongUsage(const CLI::App& app, std::string_view problem) {
  const std::vector<CLI::App*> commands = app.get_subcommands();
  const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
  ReportError(errors::InvalidArgument(problem, "\nSee 'graphrun ", command, "--help'."));
  return kWrongUsage;
}

ExitStatus Finish(const Status& status) {
  if (status.ok()) return kDone;
  ReportError(status);
  return kFailed;
}

}  // namespace

Status UsageError(std::string_view problem) {
  absl::Status status = errors::InvalidArgument(problem);
  status.SetPayload(kUsageMark, {});
  return status;
}

ExitStatus RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Runs TensorFlow graphs without TensorFlow.", "graphrun");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "graphrun " GRAPHRUN_VERSION, "Print the version");
  app.footer(kMainFooter);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(33);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  Flags flags{.program = argv[0]};
  Command command = nullptr;
  DefineCommands(app, flags, command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    std::ostringstream text;
    app.exit(help_or_version, text);
    return Finish(Print(text.str()));
  } catch (const CLI::ParseError& error) {
    if (command != nullptr) return WrongUsage(app, error.what());
  }

  if (command == nullptr) {
    const std::string found = argc > 1 ? StrCat(", found '", argv[1], "'") : "";
    return WrongUsage(app,
                      "expected a command: run, inspect, shapes, bench, freeze or grad" + found);
  }
  const Status status = command(flags);
  const bool is_usage = static_cast<const absl::Status&>(status).GetPayload(kUsageMark).has_value();
  return is_usage ? WrongUsage(app, status.message()) : Finish(status);
}

}  // namespace graphrun::cli
