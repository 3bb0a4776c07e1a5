// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/limit_flags.h"
#include "runtime/core/limit_errors.h"

namespace graphrun::cli {
namespace {

constexpr char kMainFooter[] = R"(Start with:
  graphrun inspect model.pb

'graphrun COMMAND --help' has the flags of a command, and examples.
Exit status: 0 done; 1 the model, an input or the run is at fault, or a check found something;
2 wrong usage.)";

CLI::Option* AddOption(CLI::App& command, const Flag& flag) {
  const bool is_positional = !flag.name.starts_with('-');
  const auto store = [flag](const std::string& argument) {
    const std::string problem = flag.store(argument);
    if (problem.empty()) return;
    throw CLI::ValidationError(flag.name.substr(flag.name.find(',') + 1), problem);
  };
  if (flag.arity == Flag::Arity::kNone) {
    return command.add_flag_callback(
        flag.name, [store] { store(""); }, flag.help);
  }
  if (flag.arity == Flag::Arity::kOne) {
    return command.add_option_function<std::string>(flag.name, store, flag.help);
  }
  const auto store_all = [store](const std::vector<std::string>& arguments) {
    std::ranges::for_each(arguments, store);
  };
  // Without extra arguments, a flag never swallows MODEL.
  return command
      .add_option_function<std::vector<std::string>>(
          flag.name, store_all, is_positional ? flag.help : flag.help + " (repeatable)")
      ->allow_extra_args(is_positional);
}

void AddFlag(CLI::App& command, const Flag& flag) {
  CLI::Option* option = AddOption(command, flag)->required(flag.is_required);
  if (flag.name.starts_with('-')) {
    // Any text keeps the constraints out of the help.
    option->option_text(flag.value_name.empty() ? " " : flag.value_name);
  } else {
    option->type_name("");
  }
  for (const std::string& other : flag.needs) option->needs(other);
  for (const std::string& other : flag.excludes) option->excludes(other);
  if (!flag.group.empty()) option->group(flag.group);
}

// Parsing sets `chosen` if it finds the command's name.
void AddCommand(CLI::App& app, const Command& command, const char* program,
                Command::Action& chosen) {
  FlagSet set(program);
  const Command::Action action = command.declare(set);
  AddLimitFlags(set);
  CLI::App& parser =
      *app.add_subcommand(command.name, command.summary)
           ->footer(command.footer)
           ->group("Commands")
           ->preparse_callback([&chosen, action](size_t /*remaining*/) { chosen = action; });
  for (const Flag& flag : set.flags()) AddFlag(parser, flag);
}

std::string ExpectedCommand() {
  std::vector<std::string> names;
  for (const Command* command : kCommands) names.emplace_back(command->name);
  const std::string last = names.back();
  names.pop_back();
  return StrCat("expected a command: ", StrJoin(names, ", "), " or ", last);
}

ExitStatus WrongUsage(const CLI::App& app, std::string_view problem) {
  const std::vector<CLI::App*> commands = app.get_subcommands();
  const std::string command = commands.empty() ? "" : commands.front()->get_name() + " ";
  ReportError(errors::InvalidArgument(problem, "\nSee 'graphrun ", command, "--help'."));
  return kWrongUsage;
}

ExitStatus Finish(const Status& status) {
  if (status.ok()) return kDone;
  if (!IsCheckFailed(status)) ReportError(status);
  return kFailed;
}

}  // namespace

ExitStatus RunCommandLine(int argc, const char* const* argv) {
  CLI::App app("Runs TensorFlow graphs without TensorFlow.", "graphrun");
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", "graphrun " GRAPHRUN_VERSION, "Print the version");
  app.footer(kMainFooter);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(33);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  app.get_formatter()->enable_footer_formatting(false);
#endif

  Command::Action action;
  // Declaring every command's flags would take longer than a small model does to run.
  const auto is_named = [&](const Command* command) {
    return argc > 1 && std::string_view(argv[1]) == command->name;
  };
  const bool one_is_named = std::ranges::any_of(kCommands, is_named);
  for (const Command* command : kCommands) {
    if (!one_is_named || is_named(command)) AddCommand(app, *command, argv[0], action);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    std::ostringstream text;
    app.exit(help_or_version, text);
    return Finish(Print(text.str()));
  } catch (const CLI::ParseError& error) {
    if (action) return WrongUsage(app, error.what());
  }

  if (!action) {
    return WrongUsage(app, ExpectedCommand() + (argc > 1 ? StrCat(", found '", argv[1], "'") : ""));
  }
  if (const Status status = CheckLimitVariables(); !status.ok()) {
    return WrongUsage(app, status.message());
  }
  CapMemoryOfProcess();
  const Status status = action();
  return IsUsageError(status) ? WrongUsage(app, status.message()) : Finish(status);
}

}  // namespace graphrun::cli
