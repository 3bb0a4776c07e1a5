#include "compat/verify.h"

#include <sys/stat.h>

#include <cmath>

#include "compat/case_file.h"
#include "runtime/io/npy.h"
#include "tests/compat/model_fixture.h"

namespace graphrun::compat {
namespace {

template <typename T>
bool AgreesWith(std::vector<T> result, std::vector<T> stored, std::optional<double> rtol = {}) {
  const auto tensor = [](const std::vector<T>& values) {
    return Tensor::FromValues<T>({std::ssize(values)}, values);
  };
  return CompareWithStored(tensor(result), tensor(stored), rtol).empty();
}

TEST(CompareWithStoredTest, TolerancesFollowTheDtypeAndTheLargestValue) {
  EXPECT_TRUE(AgreesWith<float>({1.00009F}, {1}));
  EXPECT_FALSE(AgreesWith<float>({1.0002F}, {1}));
  EXPECT_TRUE(AgreesWith<float>({1.0002F}, {1}, 1e-3));
  EXPECT_FALSE(AgreesWith<double>({1 + 1e-8}, {1}));
  EXPECT_TRUE(AgreesWith<float>({0.009F, 1000}, {0, 1000}));
  EXPECT_FALSE(AgreesWith<float>({0.009F, INFINITY}, {0, INFINITY}));
  EXPECT_FALSE(AgreesWith<int64>({INT64_MAX - 1}, {INT64_MAX}, 0.5));
}

TEST(CompareWithStoredTest, SpecialValuesEqualOnlyThemselves) {
  EXPECT_TRUE(AgreesWith<float>({NAN, INFINITY}, {NAN, INFINITY}));
  EXPECT_FALSE(AgreesWith<float>({NAN}, {0}));
  EXPECT_FALSE(AgreesWith<float>({0}, {NAN}));
  EXPECT_FALSE(AgreesWith<float>({-INFINITY}, {INFINITY}));
  EXPECT_TRUE(AgreesWith<tstring>({std::string("a\0", 2)}, {"a"}));
  EXPECT_FALSE(AgreesWith<tstring>({"ab"}, {"a"}));
  EXPECT_FALSE(AgreesWith<float>({1, 1}, {1}));
  EXPECT_NE(CompareWithStored(Tensor::Scalar(1), Tensor::Scalar(1.0F)), "");
}

// y = x * x, with files for x = [3], for y and for its gradient.
class VerifyTest : public ModelTextTest {
 protected:
  VerifyTest() {
    Write(PlaceholderText("x", "[?]") + NodeText("y", "Mul", {"x", "x"}));
    for (const float value : {3.0F, 6.0F, 9.0F}) {
      EXPECT_TRUE(
          WriteNpy(folder_.PathOf(StrCat(value, ".npy")), Tensor::FromValues<float>({1}, {value}))
              .ok());
    }
  }

  // The checks that fail.
  std::string Failures(const std::string& keys,
                       const std::string& feeds = R"({"x": "3.npy"})") const {
    folder_.Write("case.json",
                  StrCat(R"({"model": "model.pbtxt", "feeds": )", feeds, ", ", keys, "}"));
    std::vector<std::string> failed;
    for (const Verdict& verdict : VerifyCase(folder_.path(), {})) {
      if (!verdict.passed()) failed.push_back(verdict.check);
    }
    return StrJoin(failed, " ");
  }
};

TEST_F(VerifyTest, EachCheckCanFail) {
  EXPECT_EQ(
      Failures(
          R"("fetches": {"y": "9.npy"}, "shapes": {"y": [null]}, "gradient": {"of": "y", "wrt": {"x": "6.npy"}})"),
      "");
  EXPECT_EQ(
      Failures(
          R"("fetches": {"y": "6.npy"}, "shapes": {"y": [1]}, "gradient": {"of": "y", "wrt": {"x": "9.npy"}})"),
      "run shapes gradient");
}

TEST_F(VerifyTest, AnErrorCaseNeedsItsError) {
  EXPECT_EQ(Failures(R"("fetches": {"y": null}, "error": "INVALID_ARGUMENT")", "{}"), "");
  EXPECT_EQ(Failures(R"("fetches": {"y": null}, "error": "OUT_OF_RANGE")", "{}"), "run");
  EXPECT_EQ(Failures(R"("fetches": {"y": null}, "error": "INVALID_ARGUMENT")"), "run");
  EXPECT_EQ(
      Failures(R"("fetches": {"y": null}, "error": "INVALID_ARGUMENT")", R"({"x": "case.json"})"),
      "run");
}

TEST_F(VerifyTest, AMalformedCaseFails) {
  for (const char* keys :
       {R"("fetches": {})", R"("fetches": ["y"])", R"("fetches": {"y": null})",
        R"("fetches": {"y": "gone.npy"})", R"("fetches": {"y": "9.npy"}, "steps": 1.5)",
        R"("fetches": {"y": "9.npy"}, "gradient": 1)", "oops"}) {
    EXPECT_EQ(Failures(keys), "run") << keys;
  }
  EXPECT_EQ(Failures("\"about\": " + std::string(100000, '[') + std::string(100000, ']')), "run");
}

TEST_F(VerifyTest, OddSizesAndEndlessListsAreMalformed) {
  const std::string fetches = R"("fetches": {"y": "9.npy"}, )";
  EXPECT_EQ(Failures(fetches + R"("shapes": {"y": [-5]})"), "run");
  EXPECT_EQ(Failures(fetches + R"("shapes": {"y": [1e300]})"), "run");
  EXPECT_EQ(Failures(StrCat(fetches, "\"about\": [", StrJoin(std::vector(60000, 0), ","), "]")),
            "run");
}

TEST_F(VerifyTest, ACaseMayComeFromAWindowsEditor) {
  folder_.Write("case.json", "\xef\xbb\xbf{\"model\": \"m\",\r\n\"targets\": [\"y\"]}\r\n");
  EXPECT_EQ(ValueOf(ReadCase(folder_.path())).model, "m");
}

TEST_F(VerifyTest, DoesNotWaitForAPipe) {
  ASSERT_EQ(mkfifo(folder_.PathOf("pipe").c_str(), 0600), 0);
  EXPECT_EQ(Failures(R"("fetches": {"y": "pipe"})"), "run");
}

TEST(JUnitReportTest, SpellsOutWhatXmlCannotHold) {
  EXPECT_NE(JUnitReport({{"a", "run", "]]>\xef\xbf\xbf\xff"}}).find(R"(]]&gt;\xef\xbf\xbf\xff)"),
            std::string::npos);
}

TEST(JUnitReportTest, CountsAndEscapes) {
  EXPECT_EQ(JUnitReport({{"s/a", "run", "", 1}, {"s/b", "shapes", "<\"&\x01", 0.5}}),
            R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1" time="1.500">
  <testsuite name="s" tests="2" failures="1" time="1.500">
    <testcase classname="a" name="run" time="1.000"/>
    <testcase classname="b" name="shapes" time="0.500"><failure message="&lt;&quot;&amp;\x01"/></testcase>
  </testsuite>
</testsuites>
)");
}

}  // namespace
}  // namespace graphrun::compat
