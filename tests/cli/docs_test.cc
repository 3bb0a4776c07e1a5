// Holds README.md, docs/ and the READMEs of examples/ and testdata/ against the product.
//
// A page's blocks run in order, in a folder that docs_files.sh has stocked:
//   sh             Every command must succeed.
//   console        Each command after "$ " must print the lines below it, errors included. A line
//                  of "..." stands for any number of lines.
//   python, pycon  Left to tests/bindings/python/test_docs.py.
//
// Any other block needs one of these on the line before it, and those above may have one:
//   <!-- file: NAME -->       It is written to the folder, for a later command to use.
//   <!-- tested in: PATH -->  Its lines appear in order in that source, spaces and comments aside.
//   <!-- not run: REASON -->
#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/cli/cli_fixture.h"
#include "tests/support/sanitizers.h"

namespace graphrun::test::docs {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

struct Block {
  std::string place;
  std::string language;
  std::string mark;  // Such as "file".
  std::string mark_argument;
  Strings lines;  // One that ends in a backslash is joined to the next.

  bool is_shell() const { return language == "sh" || language == "console"; }
};

struct Page {
  Strings prose;
  std::vector<Block> blocks;
};

bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string Before(const std::string& text, std::string_view end) {
  return text.substr(0, text.find(end));
}

Strings Between(const std::string& text, std::string_view open, std::string_view close) {
  Strings parts;
  for (size_t start = text.find(open); start != std::string::npos;) {
    start += open.size();
    const size_t end = text.find(close, start);
    if (end == std::string::npos) break;
    parts.push_back(text.substr(start, end - start));
    start = text.find(open, end + close.size());
  }
  return parts;
}

Page ReadPage(const std::string& path) {
  const Strings lines = absl::StrSplit(ReadFile(path), '\n');
  Page page;
  for (size_t i = 0; i < lines.size(); ++i) {
    const size_t indent = lines[i].find_first_not_of(' ');
    if (indent == std::string::npos || lines[i].compare(indent, 3, "```") != 0) {
      page.prose.push_back(lines[i]);
      continue;
    }
    Block block{.place = StrCat(path, ":", i + 1), .language = lines[i].substr(indent + 3)};
    for (const std::string& comment : Between(i > 0 ? lines[i - 1] : "", "<!-- ", " -->")) {
      std::tie(block.mark, block.mark_argument) =
          std::pair<std::string, std::string>(absl::StrSplit(comment, absl::MaxSplits(": ", 1)));
    }
    while (++i < lines.size() && !lines[i].ends_with("```")) {
      const std::string line = lines[i].substr(std::min(indent, lines[i].size()));
      if (!block.lines.empty() && block.lines.back().ends_with('\\')) {
        block.lines.back().replace(block.lines.back().size() - 1, 1, line);
      } else {
        block.lines.push_back(line);
      }
    }
    page.blocks.push_back(std::move(block));
  }
  return page;
}

// As GitHub makes them of headings.
std::set<std::string> AnchorsOf(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string& line : page.prose) {
    if (!line.starts_with('#')) continue;
    std::string anchor = absl::AsciiStrToLower(line.substr(line.find(' ') + 1));
    std::ranges::replace(anchor, ' ', '-');
    std::erase_if(anchor, [](char c) { return absl::ascii_ispunct(c) && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

std::set<std::string> FlagsIn(const std::string& text) {
  std::set<std::string> flags;
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" \n,=`')"))) {
    if (word.size() > 2 && word.substr(0, 2) == "--") flags.emplace(word);
  }
  return flags;
}

// By the name of the command, or "" for those of any.
const std::map<std::string, std::set<std::string>>& KnownFlags() {
  static const auto known = [] {
    const auto listed_in = [](const std::string& help) {
      std::set<std::string> listed;
      for (const absl::string_view line : absl::StrSplit(help, '\n')) {
        // Newer releases of CLI11 line up the long names, in a column after the short ones.
        const std::string close =
            absl::StrReplaceAll(line, {{",      --", ",--"}, {"           --", "  --"}});
        if (close.starts_with("  -")) listed.merge(FlagsIn(close.substr(0, close.find("  ", 2))));
      }
      return listed;
    };
    const std::string help = RunGraphrun({"--help"}).out;
    std::map<std::string, std::set<std::string>> flags = {{"", listed_in(help)}};
    for (const std::string& command :
         Between(Between(help, "Commands:", "\n\n").at(0), "\n  ", " ")) {
      flags[command] = listed_in(RunGraphrun({command, "--help"}).out);
      flags[""].insert(flags[command].begin(), flags[command].end());
    }
    return flags;
  }();
  return known;
}

// `line` is for a shell, and may not run graphrun at all.
void ExpectFlagsOfCommandsExist(const std::string& line) {
  for (const auto& [command, known] : KnownFlags()) {
    const size_t start = line.find(StrCat("graphrun ", command, " "));
    if (start == std::string::npos) continue;
    const std::string call = line.substr(start, line.find_first_of("|;&)#", start) - start);
    for (const std::string& flag : FlagsIn(call)) {
      EXPECT_TRUE(known.contains(flag)) << "'" << command << "' has no " << flag << ": " << line;
    }
  }
}

bool MatchesShown(absl::Span<const std::string> shown, absl::Span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] == "...") {
    return MatchesShown(shown.subspan(1), printed) ||
           (!printed.empty() && MatchesShown(shown, printed.subspan(1)));
  }
  return !printed.empty() && shown[0] == printed[0] &&
         MatchesShown(shown.subspan(1), printed.subspan(1));
}

std::string WithoutSpaces(std::string text) {
  std::erase_if(text, absl::ascii_isspace);
  return text;
}

void ExpectInSource(const Block& block) {
  const std::string& path = block.mark_argument;
  EXPECT_TRUE(path.starts_with("tests/") || path.starts_with("examples/"))
      << "no test runs " << path;
  const std::string source = WithoutSpaces(ReadFile(SourcePath(path)));
  size_t position = 0;
  for (const std::string& line : block.lines) {
    const std::string code = WithoutSpaces(Before(Before(line, "// "), "# "));
    position = source.find(code, position);
    ASSERT_NE(position, std::string::npos) << path << " lacks: " << line;
    position += code.size();
  }
}

// So that a forgotten mark does not have the test install packages.
::testing::AssertionResult IsMeantToRun(const std::string& command) {
  const auto starts_with = [&command](const char* start) { return command.starts_with(start); };
  if (command.empty() || Contains(command, "graphrun ") ||
      std::ranges::any_of(std::array{"#", "./", "cc ", "examples/"}, starts_with)) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "mark its block as 'not run': " << command;
}

// A reader's working folder. Its path has a space and an accent.
class Desk {
 public:
  Desk() {
    fs::create_directory(path_);
    const CommandResult stocking =
        RunCommand({SourcePath("tests/cli/docs_files.sh"), build_folder_, GRAPHRUN_ZERO_OUT_PLUGIN,
                    GRAPHRUN_TENSOR_PAIR_PLUGIN},
                   path_);
    if (stocking.status != 0) throw std::runtime_error(stocking.err);
  }

  void Write(const Block& block) const {
    scratch_.Write(StrCat(kName, "/", block.mark_argument), StrJoin(block.lines, "\n") + "\n");
  }

  void Run(const Block& block) const {
    if (block.language == "sh") {
      for (const std::string& line : block.lines) ASSERT_TRUE(IsMeantToRun(line));
      EXPECT_TRUE(Succeeds(Shell(StrJoin(block.lines, "\n"))));
      return;
    }
    const auto is_command = [](const std::string& line) { return line.starts_with("$ "); };
    for (auto line = block.lines.begin(); line != block.lines.end();) {
      ASSERT_TRUE(is_command(*line)) << *line;
      const std::string command = line->substr(2);
      ASSERT_TRUE(IsMeantToRun(command));
      Strings shown(line + 1, std::find_if(line + 1, block.lines.end(), is_command));
      line += std::ssize(shown) + 1;
      const CommandResult result = Shell("exec 2>&1; " + command);
      // Only a command that is shown with an error may fail.
      if (!Contains(StrJoin(shown, "\n"), "graphrun: ")) {
        EXPECT_TRUE(Succeeds(result)) << command;
      }
      shown.emplace_back();
      EXPECT_TRUE(MatchesShown(shown, Strings(absl::StrSplit(result.out, '\n'))))
          << command << " printed:\n"
          << result.out;
    }
  }

 private:
  static constexpr std::string_view kName = "café notes";

  CommandResult Shell(const std::string& script) const {
    return RunCommand({"bash", "-e", "-o", "pipefail", "-c",
                       StrCat("PATH=", ShellWord(build_folder_), ":$PATH\n", script)},
                      path_);
  }

  ScratchFolder scratch_;
  std::string path_ = scratch_.PathOf(kName);
  std::string build_folder_ = fs::path(GraphrunBinary()).parent_path();
};

class DocsTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::string path_ = SourcePath(GetParam());
  Page page_ = ReadPage(path_);
  std::string prose_ = StrJoin(page_.prose, " ");
};

TEST_P(DocsTest, BlocksWork) {
  std::optional<Desk> desk;
  std::set<std::string> unused_files;
  for (const Block& block : page_.blocks) {
    SCOPED_TRACE(block.place);
    const std::string text = StrJoin(block.lines, "\n");
    if (block.mark == "not run") {
      EXPECT_NE(block.mark_argument, "") << "give the reason";
    } else if (block.mark == "tested in") {
      ExpectInSource(block);
    } else if (block.mark == "file") {
      (desk ? *desk : desk.emplace()).Write(block);
      unused_files.insert(block.mark_argument);
    } else if (block.mark.empty() && block.is_shell()) {
      std::erase_if(unused_files,
                    [&text](const std::string& name) { return Contains(text, name); });
      // A plain program cannot link a library that has a sanitizer.
      if (kIsSanitized && Contains(text, "pkg-config")) continue;
      (desk ? *desk : desk.emplace()).Run(block);
    } else {
      EXPECT_TRUE(block.mark.empty() && (block.language == "python" || block.language == "pycon"))
          << "nothing tests this block; see the top of " << __FILE__;
    }
  }
  EXPECT_EQ(unused_files, std::set<std::string>());
}

TEST_P(DocsTest, LinksAndFlagsExist) {
  for (const std::string& link : Between(prose_, "](", ")")) {
    if (Contains(link, "://")) continue;
    const std::string file = Before(link, "#");
    const fs::path target = file.empty() ? fs::path(path_) : fs::path(path_).parent_path() / file;
    EXPECT_TRUE(
        fs::exists(target) &&
        (file == link || AnchorsOf(ReadPage(target)).contains(link.substr(file.size() + 1))))
        << "broken link: " << link;
  }

  const Strings spans = Between(prose_, "`", "`");
  Strings commands = spans;
  for (const Block& block : page_.blocks) {
    if (block.is_shell()) commands.insert(commands.end(), block.lines.begin(), block.lines.end());
  }
  // A flag that stands alone is graphrun's, unless the page gives it to another program.
  std::set<std::string> known = KnownFlags().at("");
  if (Contains(prose_, "graphrun_server")) {
    // From its source, since it is not always built.
    std::string declarations = ReadFile(SourcePath("server/flags.cc"));
    std::ranges::replace(declarations, '"', ' ');
    known.merge(FlagsIn(declarations));
  }
  for (const std::string& command : commands) {
    ExpectFlagsOfCommandsExist(command);
    if (!command.starts_with("--")) known.merge(FlagsIn(command));
  }
  for (const std::string& span : spans) {
    for (const std::string& flag : FlagsIn(span))
      EXPECT_TRUE(known.contains(flag)) << "no " << flag;
  }
}

Strings PagePaths() {
  Strings paths = {"README.md", "testdata/README.md"};
  for (const auto& entry : fs::directory_iterator(SourcePath("docs"))) {
    if (entry.path().extension() == ".md") paths.push_back("docs" / entry.path().filename());
  }
  for (const auto& entry : fs::directory_iterator(SourcePath("examples"))) {
    paths.push_back("examples" / entry.path().filename() / "README.md");
  }
  return paths;
}

INSTANTIATE_TEST_SUITE_P(Pages, DocsTest, ::testing::ValuesIn(PagePaths()), [](const auto& page) {
  std::string name = Before(page.param, ".md");
  std::ranges::replace_if(name, std::not_fn(absl::ascii_isalnum), '_');
  return name;
});

TEST(DocsCoverageTest, ThePageOfTheCommandLineHasEveryFlag) {
  // A command may have a page of its own, to which the table at the top links.
  const std::string manual = ReadFile(SourcePath("docs/cli.md"));
  std::set<std::string> mentioned = FlagsIn(manual);
  for (const std::string& link : Between(Before(manual, "\n\n`MODEL`"), "](", ")")) {
    if (link.ends_with(".md")) mentioned.merge(FlagsIn(ReadFile(SourcePath("docs/" + link))));
  }
  ASSERT_TRUE(KnownFlags().at("run").contains("--feed"));
  for (const std::string& flag : KnownFlags().at("")) EXPECT_TRUE(mentioned.contains(flag)) << flag;
}

TEST(DocsCoverageTest, TheReadmeListsEveryPage) {
  const std::string readme = ReadFile(SourcePath("README.md"));
  for (const std::string& path : PagePaths()) {
    const bool is_listed = path.starts_with("docs/") || path.starts_with("examples/");
    EXPECT_TRUE(!is_listed || Contains(readme, StrCat("](", path, ") |"))) << path;
  }
}

using DocumentedPluginTest = CliTest;

TEST_F(DocumentedPluginTest, ItsGradientIsRightAndItsTypeFlows) {
  WriteModel(PlaceholderText("x", "[2]") + R"(
      node { name: 'n' op: 'Placeholder' attr { key: 'dtype' value { type: DT_INT32 } } }
      node { name: 'y' op: 'IntegerPower' input: ['x', 'n'] }
      node { name: 'sum' op: 'Checksum' input: 'x' }
      node { name: 'range' op: 'RangeAt' input: 'x' }
      node { name: 'wide' op: 'Widen' input: ['range', 'sum'] }
      node { name: 'width' op: 'WidthOf' input: 'wide' })");
  const std::string model =
      StrCat(" m --feed x=[1,2] --plugin ", ShellWord(GRAPHRUN_DOCUMENTED_PLUGIN));
  EXPECT_TRUE(Succeeds(Graphrun("grad --feed n=3 --of y --wrt x --check --order 2" + model)));
  EXPECT_TRUE(Succeeds(Graphrun("run --fetch width" + model), "[6, 6]"));
  EXPECT_TRUE(
      Succeeds(Graphrun("ops Checksum --json --plugin " + ShellWord(GRAPHRUN_DOCUMENTED_PLUGIN)),
               "not-differentiable"));
}

}  // namespace
}  // namespace graphrun::test::docs
