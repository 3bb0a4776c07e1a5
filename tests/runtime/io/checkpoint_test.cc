#include "runtime/io/checkpoint/checkpoint.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/io/checkpoint/sorted_table.h"
#include "runtime/io/little_endian.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using Names = std::vector<std::string>;

FileAccess Anywhere() { return {.writable = {"/"}}; }

StatusOr<Checkpoint> Open(const std::string& prefix) {
  return Checkpoint::Open(prefix, Anywhere());
}

Status ReadAll(const std::string& prefix) {
  TF_ASSIGN_OR_RETURN(const Checkpoint checkpoint, Open(prefix));
  return checkpoint.ReadAll().status();
}

TensorSlice Slice(std::string_view text) { return ValueOf(TensorSlice::Parse(text)).value(); }

SavedSlice Whole(const std::string& name, const Tensor& value) {
  return {name, TensorSlice(value.shape()), value};
}

void ExpectTheFixtureTensors(const Checkpoint& checkpoint) {
  EXPECT_EQ(checkpoint.entries.size(), 6);
  EXPECT_TENSOR(ValueOf(checkpoint.Read("matrix")), Iota({70, 2}));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("matrix", Slice("70 2 64,2:1,1"))),
                Values<float>({2, 1}, {129, 131}));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("words")),
                Vector<tstring>({"", "one", std::string(200, 'x')}));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("step")), Scalar(int64{1} << 40));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("flags")), Vector({true, false}));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("halves")), Numbers(DT_HALF, {2}, {0.5, -2}));
  EXPECT_TENSOR(ValueOf(checkpoint.Read("complex")), Vector<complex64>({{1, 2}}));
}

// The folder starts with TensorFlow's checkpoints `v1` and `v2`, of two shards each.
class CheckpointTest : public ::testing::Test {
 protected:
  CheckpointTest() { std::filesystem::copy(SourcePath("testdata/models"), folder_.path()); }

  ScratchFolder folder_;
  const std::string v1_ = ShardPattern(folder_.PathOf("v1"), 2);
  const std::string v2_ = folder_.PathOf("v2");
};

TEST(Crc32cTest, MatchesTheCheckValueHoweverTheBytesAreCut) {
  EXPECT_EQ(Crc32c("123456789"), 0xe3069283);
  const std::string bytes(Iota({25}).tensor_data());
  for (size_t cut = 0; cut <= bytes.size(); ++cut) {
    EXPECT_EQ(Crc32c(bytes.substr(cut), Crc32c(bytes.substr(0, cut))), PortableCrc32c(bytes));
  }
}

TEST(TensorSliceTest, RefusesMalformedAndOutlyingSlices) {
  EXPECT_EQ(Slice("10 4 6,2:-").shape(), TensorShape({2, 4}));
  for (const char* text : {"10", "x 0,1", "10 0;1", "10 0,-1"}) {
    EXPECT_ERROR(TensorSlice::Parse(text).status(), InvalidArgument, "such as");
  }
  for (const char* text : {"10 9,2", "10 -1,2", "10 4 0,1", "10 9223372036854775807,2"}) {
    EXPECT_ERROR(TensorSlice::Parse(text).status(), InvalidArgument, "does not lie within");
  }
}

TEST_F(CheckpointTest, ReadsWhatTensorFlowWrote) {
  folder_.Write("v2.data-00000-of-00001", "a stale shard");
  folder_.Write("v1-00000-of-00001", "a stale shard");
  ExpectTheFixtureTensors(ValueOf(Open(v1_)));
  ExpectTheFixtureTensors(ValueOf(Open(v2_)));
  ExpectTheFixtureTensors(ValueOf(Open(folder_.PathOf("v1-*-of-00002"))));
}

TEST_F(CheckpointTest, ReadsWhatItWrote) {
  const std::vector<SavedSlice> slices = ValueOf(ValueOf(Open(v2_)).ReadAll());
  ASSERT_OK(WriteV1Checkpoint(folder_.PathOf("old"), slices, Anywhere()));
  ASSERT_OK(WriteCheckpoint(folder_.PathOf("a/b/new"), slices, Anywhere()));
  ExpectTheFixtureTensors(ValueOf(Open(folder_.PathOf("old"))));
  ExpectTheFixtureTensors(ValueOf(Open(folder_.PathOf("a/b/new"))));
}

TEST_F(CheckpointTest, AnIndexMayTakeManyBlocks) {
  std::vector<SavedSlice> slices;
  for (int i = 0; i < 300; ++i)
    slices.push_back(Whole(StrCat(i, std::string(500, 'k')), Scalar(i)));
  ASSERT_OK(WriteCheckpoint(v2_, slices, Anywhere()));
  const Checkpoint checkpoint = ValueOf(Open(v2_));
  for (const SavedSlice& saved : slices) {
    EXPECT_TENSOR(ValueOf(checkpoint.Read(saved.name)), saved.value);
  }
}

TEST_F(CheckpointTest, ReadsCompressedBlocks) {
  const auto stored = [](const std::string& block, char compression) {
    return block + compression + FixedBytes(MaskCrc(Crc32c(block + compression)));
  };
  const std::string ending = FixedBytes<uint32_t>(0) + FixedBytes<uint32_t>(1);
  // 21 bytes: a literal of 5, a copy of 8 from 1 back, and a literal of 8.
  const std::string data = std::string{21, 4 << 2, 0, 1, 9, 'k', 'v', 17, 1, 7 << 2} + ending;
  const std::string index = std::string{0, 1, 2, 'k', 0, static_cast<char>(data.size())} + ending;
  std::string footer{0, 0, static_cast<char>(data.size() + 5), static_cast<char>(index.size())};
  footer.resize(40);
  const std::string path = folder_.Write(
      "table", stored(data, 1) + stored(index, 0) + footer + FixedBytes(0xdb4775248b80fb57));
  EXPECT_EQ(ValueOf(SortedTable::Read(path))->entries().at("k"), "vvvvvvvvv");
}

TEST_F(CheckpointTest, SaysWhatIsMissing) {
  const Checkpoint checkpoint = ValueOf(Open(v2_));
  EXPECT_ERROR(checkpoint.Read("nope").status(), NotFound, "has no tensor 'nope'");
  EXPECT_ERROR(checkpoint.Read("matrix", Slice("7 2 -:-")).status(), InvalidArgument, "[70,2]");
  EXPECT_ERROR(ReadAll(folder_.PathOf("v3")), NotFound, "v3.index");
  EXPECT_ERROR(ValueOf(Open(folder_.PathOf("v1-00000-of-00002"))).Read("matrix").status(), NotFound,
               "is a shard missing?");
  std::filesystem::remove(folder_.PathOf("v1-00001-of-00002"));
  std::filesystem::remove(folder_.PathOf("v2.data-00001-of-00002"));
  EXPECT_ERROR(ReadAll(v1_), NotFound, "v1-00001-of-00002' is missing");
  EXPECT_ERROR(ReadAll(v2_), NotFound, "v2.data-00001-of-00002' is missing");
}

TEST_F(CheckpointTest, SaysWhatIsDamaged) {
  for (const std::string name : {"v1-00001-of-00002", "v2.index", "v2.data-00000-of-00002"}) {
    const std::string& prefix = name.starts_with("v1") ? v1_ : v2_;
    const std::string bytes = ReadFile(folder_.PathOf(name));
    folder_.Write(name, bytes.substr(0, bytes.size() - 1));
    EXPECT_ERROR(ReadAll(prefix), DataLoss, "truncated");
    folder_.Write(name, "version https://git-lfs.github.com/spec/v1\nsize 5\n");
    EXPECT_ERROR(ReadAll(prefix), DataLoss, "Git LFS");
    // The end of a table has parts that nothing reads.
    const size_t checked = name.starts_with("v2.data") ? bytes.size() : bytes.size() - 100;
    for (size_t i = 0; i < checked; i += 3) {
      std::string damaged = bytes;
      damaged[i] ^= 0x10;
      folder_.Write(name, damaged);
      ASSERT_TRUE(IsError(ReadAll(prefix), StatusCode::kDataLoss, "corrupt")) << name << " " << i;
    }
    folder_.Write(name, bytes);
  }
}

TEST_F(CheckpointTest, RefusesToSaveContradictions) {
  const auto write = [&](const std::vector<SavedSlice>& slices) {
    return WriteCheckpoint(v2_, slices, Anywhere());
  };
  const SavedSlice first{"a", Slice("4 0,2"), Iota({2})};
  EXPECT_ERROR(write({Whole("a", Scalar(1)), Whole("a", Scalar(1))}), InvalidArgument, "twice");
  EXPECT_ERROR(write({first, {"a", Slice("4 1,2"), Iota({2})}}), InvalidArgument, "twice");
  EXPECT_ERROR(write({first, {"a", Slice("5 2,2"), Iota({2})}}), InvalidArgument, "disagree");
  EXPECT_ERROR(write({{"a", Slice("4 0,2"), Iota({3})}}), InvalidArgument, "[3]");
  EXPECT_ERROR(write({Whole("", Scalar(1))}), InvalidArgument, "cannot name");
  ExpectTheFixtureTensors(ValueOf(Open(v2_)));
}

TEST(CheckpointReplacementTest, LeavesOnlyTheNewFilesAndSparesOpenTensors) {
  const ScratchFolder folder;
  for (const char* name : {"v2.index", "v2.data-00000-of-00002", "v2.data-00001-of-00002"}) {
    folder.Write(name, ReadFile(SourcePath(StrCat("testdata/models/", name))));
  }
  const std::string prefix = folder.PathOf("v2");
  std::vector<Tensor> values;
  for (int i = 0; i < 3; ++i) {
    ASSERT_OK(WriteCheckpoint(prefix, {Whole("a", Scalar(i))}, Anywhere()));
    EXPECT_EQ(folder.List(), (Names{"v2.data-00000-of-00001", "v2.index"}));
    values.push_back(ValueOf(ValueOf(Open(prefix)).Read("a")));
  }
  for (int i = 0; i < 3; ++i) EXPECT_TENSOR(values[i], Scalar(i));
}

TEST(CheckpointReplacementTest, AKillAtAnyMomentLeavesAWholeCheckpoint) {
  const ScratchFolder folder;
  const std::string prefix = folder.PathOf("c");
  ASSERT_OK(WriteCheckpoint(prefix, {Whole("a", Scalar(-1))}, Anywhere()));
  for (int trial = 0; trial < 60; ++trial) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      int value = 0;
      while (WriteCheckpoint(prefix, {Whole("a", Scalar(value))}, Anywhere()).ok()) ++value;
      _exit(1);
    }
    usleep(1000 + 53 * trial);
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status));
    ASSERT_OK(ReadAll(prefix));
  }
}

}  // namespace
}  // namespace graphrun::test
