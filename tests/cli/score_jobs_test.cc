// `graphrun score` as a whole job: its batches, shards, memory and output file.
#include "tests/cli/score_fixture.h"
#include "tests/support/sanitizers.h"

namespace graphrun::test {
namespace {

class ScoreJobsTest : public ScoreTest {
 protected:
  // A header, and every `step`th number from `first` up to `end`.
  static std::string Numbers(std::string header, int first, int end, int step = 1) {
    for (int i = first; i < end; i += step) StrAppend(&header, "\n", i);
    return header + "\n";
  }
};

TEST_F(ScoreJobsTest, RowsStayInOrderWhateverTheBatches) {
  folder_.Write("t.csv", Numbers("x", 0, 2500));
  for (const char* shape : {"[?]", "[?,1]", "[1]", "[7]", "[]", "?"}) {
    WriteEcho(shape, "DT_INT32");
    for (const char* flags : {"", "--threads 1", "--threads 3 --batch 10"}) {
      EXPECT_TRUE(Csv(StrCat("m t.csv ", flags)) == Numbers("y", 0, 2500)) << shape << flags;
    }
  }
}

TEST_F(ScoreJobsTest, ShardsShareOutTheRowsOfAllFiles) {
  folder_.Write("a.csv", Numbers("x", 0, 1000));
  folder_.Write("b.csv", Numbers("x", 1000, 5000));
  WriteEcho("[?]");
  for (int shard = 0; shard < 3; ++shard) {
    EXPECT_TRUE(Csv(StrCat("m a.csv b.csv --shard ", shard, "/3")) == Numbers("y", shard, 5000, 3));
  }
  EXPECT_TRUE(ExitsWith(Score("m a.csv --shard 3/3"), 2, "from 0 to N - 1"));
}

TEST_F(ScoreJobsTest, RowsOfOtherShapesAreNotPadded) {
  folder_.Write("t.jsonl", "[1, 2]\n[3, 4]\n[5]\n[6, 7]\n");
  for (const char* shape : {"[?,?]", "[?]"}) {
    WriteEcho(shape, "DT_INT32");
    EXPECT_EQ(Csv("m t.jsonl"), "y\n\"[1, 2]\"\n\"[3, 4]\"\n[5]\n\"[6, 7]\"\n") << shape;
  }
}

TEST_F(ScoreJobsTest, AResultOfAWholeBatchIsComputedForEachRow) {
  folder_.Write("t.csv", "1,2\n3,4\n");
  const std::string sum =
      ConstText("axis", "[]", "int_val: 0", "DT_INT32") + NodeText("y", "Sum", {"x", "axis"});
  WriteModel(PlaceholderText("x", "[?,2]") + sum);
  EXPECT_EQ(Csv("m t.csv"), "y_0,y_1\n1,2\n3,4\n");
  WriteModel(PlaceholderText("x", "[4,2]") + sum);
  EXPECT_TRUE(ExitsWith(Score("m t.csv"), 1, "the output 'y' has no batch axis"));

  // Here only the run shows it.
  WriteModel(PlaceholderText("x", "[?,2]") + ConstText("flat", "[1]", "int_val: -1", "DT_INT32") +
             NodeText("y", "Reshape", {"x", "flat"}));
  EXPECT_EQ(Rows("m t.csv"), "{\"y\": [1.0, 2.0]}\n{\"y\": [3.0, 4.0]}\n");
}

TEST_F(ScoreJobsTest, TheRowThatMakesTheModelFailIsFound) {
  WriteModel(PlaceholderText("x", "[?]", "DT_INT32") + ConstText("t", "[2]", "float_val: [5, 6]") +
             NodeText("y", "Gather", {"t", "x"}, "Tparams=DT_FLOAT Tindices=DT_INT32"));
  folder_.Write("t.csv", "x\n0\n1\n0\n9\n1\n");
  const CommandResult stopped = Score("m t.csv --output-format csv");
  EXPECT_TRUE(ExitsWith(stopped, 1, "'t.csv', line 5: node 'y'"));
  EXPECT_EQ(stopped.out, "y\n5\n6\n5\n");
  const std::string rows = Csv("m t.csv --on-error continue");
  EXPECT_TRUE(rows.starts_with("y,error\n5,\n6,\n5,\n,\"'t.csv', line 5: ")) << rows;
  EXPECT_TRUE(rows.ends_with("\"\n6,\n")) << rows;
}

TEST_F(ScoreJobsTest, AFailedJobLeavesTheOldFile) {
  WriteEcho("[?]");
  folder_.Write("t.csv", Numbers("x", 0, 5000) + "bad\n");
  folder_.Write("out.csv", "old");
  const std::vector<std::string> before = folder_.List();
  EXPECT_TRUE(ExitsWith(Score("m t.csv -o out.csv"), 1, "line 5002"));
  EXPECT_TRUE(ExitsWith(Score("m t.csv -o new.csv"), 1, "line 5002"));
  EXPECT_TRUE(ExitsWith(Script("ulimit -f 4; score m t.csv -o out.csv"), 1, "File too large"));
  EXPECT_EQ(ReadFile(folder_.PathOf("out.csv")), "old");
  EXPECT_EQ(folder_.List(), before);
}

// Once the pipe has taken all those rows, most of them have been scored and written.
TEST_F(ScoreJobsTest, ASignalLeavesNoFile) {
  WriteEcho("[?]");
  ASSERT_TRUE(Succeeds(Shell("mkfifo pipe")));
  const std::vector<std::string> before = folder_.List();
  const CommandResult result =
      Script("score m pipe -o out.csv & exec 3>pipe; (echo x; seq 100000) >&3; kill $!; wait $!");
  EXPECT_EQ(result.status, 128 + SIGTERM);
  EXPECT_EQ(folder_.List(), before);
}

TEST_F(ScoreJobsTest, AnErrorDoesNotWaitForThePipeToEnd) {
  WriteEcho("[?]");
  const CommandResult result = Script(
      "mkfifo pipe; score m pipe --threads 2 --batch 10000 >/dev/null & exec 3>pipe\n"
      "(echo x; echo bad; seq 12000) >&3; wait $!");
  EXPECT_TRUE(ExitsWith(result, 1, "line 2"));
}

TEST_F(ScoreJobsTest, TheOutputIsCheckedFirst) {
  EXPECT_TRUE(ExitsWith(Score("shop in.csv -o ./in.csv"), 1, "would overwrite an input"));
  EXPECT_TRUE(ExitsWith(Score("shop - -o in.csv <in.csv"), 1, "would overwrite an input"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv >>in.csv"), 1, "would overwrite an input"));
  EXPECT_EQ(ReadFile(folder_.PathOf("in.csv")), kTable);
  EXPECT_TRUE(ExitsWith(Score("shop in.csv -o out.xlsx"), 2, ".csv, .tsv or .jsonl"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv -o absent/out.csv"), 1, "cannot write"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv >/dev/full"), 1, "No space left"));
}

// The peak is read while the pipe is still open.
TEST_F(ScoreJobsTest, MemoryDoesNotGrowWithTheRows) {
  if (kIsSanitized) GTEST_SKIP() << "a sanitizer holds on to freed memory";
  const CommandResult result = Script(R"(
      mkfifo pipe; score shop pipe --keep id -o /dev/null & exec 3>pipe
      echo id,age,city,visits >&3
      for rows in 100000 1000000; do
        yes 007,40,Paris,2 | head -$rows >&3
        awk '/VmHWM/ { print $2 }' /proc/$!/status
      done
      exec 3>&-; wait $!)");
  ASSERT_TRUE(Succeeds(result));
  const double early = std::stod(result.out);
  EXPECT_LT(std::stod(result.out.substr(result.out.find('\n'))), 1.1 * early);
}

}  // namespace
}  // namespace graphrun::test
