// Whatever bytes a model has for names, each command shows them as text.
#include <nlohmann/json.hpp>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

constexpr char kHostileName[] = "evil\"'\\<&\x1b[2J\xff\nforged";

// A graph's own nodes must have plain names, but those of a function need not, nor need ops and
// devices. "y" runs, and "z" needs an unknown op.
constexpr char kHostileModel[] = R"(
  node { name: "y" op: NAME input: "x" device: NAME }
  library {
    function {
      signature {
        name: NAME
        input_arg { name: "x" type: DT_FLOAT }
        output_arg { name: "y" type: DT_FLOAT }
      }
      node_def { name: NAME op: "Neg" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
      ret { key: "y" value: NAME ":y:0" }
    }
  })";

class HostileNamesTest : public CliTest {
 protected:
  HostileNamesTest() {
    WriteModel(PlaceholderText("x", "[2]") + NodeText("u", StrCat(kHostileName, "Op"), {"x"}) +
               NodeText("z", "Identity", {"u"}) +
               absl::StrReplaceAll(kHostileModel, {{"NAME", Quoted(kHostileName)}}));
    folder_.Write("ops.pbtxt", "op { name: " + Quoted(kHostileName) + " }");
  }

  static void ExpectOnlyText(const std::string& text) {
    const std::vector<std::string> lines = absl::StrSplit(text, '\n');
    for (const std::string& line : lines) {
      EXPECT_EQ(line, Printable(line));
      EXPECT_FALSE(line.starts_with("forged")) << text;
    }
  }

  // What the command prints, which must show the name.
  CommandResult Showing(const std::string& command) const {
    SCOPED_TRACE(command);
    const CommandResult result = Graphrun(command);
    EXPECT_LE(result.status, 1) << result.err;
    EXPECT_NE((result.out + result.err).find("evil"), std::string::npos);
    ExpectOnlyText(result.out);
    ExpectOnlyText(result.err);
    return result;
  }
};

TEST_F(HostileNamesTest, ReportsAreTextAndValidJson) {
  for (const std::string command :
       {"inspect m", "shapes m", "check m", "plan m --fetch y",
        "bench m --fetch y --seconds 0 --profile", "grad m --of y --wrt x --check",
        "ops --from ops.pbtxt", "compat ops.pbtxt"}) {
    Showing(command);
    EXPECT_TRUE(nlohmann::json::accept(Showing(command + " --json").out)) << command;
  }
}

TEST_F(HostileNamesTest, ErrorsAreText) {
  for (const char* command :
       {"run m --feed x=[1,2] --fetch z", "freeze m --fetch z -o f.pb",
        "grad m --of z --wrt x -o g.pb", "record m --feed x=[1,2] --fetch z -o case"}) {
    Showing(command);
  }
}

TEST_F(HostileNamesTest, ATraceIsValidJson) {
  Showing("bench m --fetch y --seconds 0 --trace t.json");
  const auto trace = nlohmann::json::parse(ReadFile(folder_.PathOf("t.json")));
  EXPECT_EQ(trace["traceEvents"][0]["args"]["node"], "y/" + Escaped(kHostileName));
}

TEST_F(HostileNamesTest, ANameStaysWithinItsDotLabel) {
  const std::string dot = Showing("plan m --fetch y --dot").out;
  EXPECT_NE(dot.find(R"(y/evil\"'\\<&amp;\\x1b[2J\\xff\\nforged", )"), std::string::npos) << dot;
}

TEST_F(HostileNamesTest, ANameStaysWithinItsJUnitAttribute) {
  ASSERT_TRUE(Succeeds(Graphrun("record m --feed x=[1,2] --fetch y -o case")));
  ASSERT_TRUE(Succeeds(Shell("mkdir cases && mv case cases/" + ShellWord(kHostileName))));
  EXPECT_TRUE(nlohmann::json::accept(Showing("verify cases --junit report.xml --json").out));
  const std::string xml = ReadFile(folder_.PathOf("report.xml"));
  ExpectOnlyText(xml);
  EXPECT_NE(xml.find("evil&quot;"), std::string::npos) << xml;
  EXPECT_NE(xml.find("&lt;&amp;"), std::string::npos) << xml;
}

TEST_F(HostileNamesTest, AGraphThatWouldNotLoadIsNotWritten) {
  EXPECT_TRUE(ExitsWith(Showing("grad m --of y --wrt x -o g.pb"), 1, "cannot be saved"));
}

}  // namespace
}  // namespace graphrun::test
