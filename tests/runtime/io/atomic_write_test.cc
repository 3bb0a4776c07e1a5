#include "runtime/io/atomic_write.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sys/resource.h>
#include <csignal>
#include <filesystem>

#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

namespace fs = std::filesystem;

TEST(AtomicWriteTest, ReplacesAFileAndKeepsItsPermissions) {
  const ScratchFolder folder;
  const std::string path = folder.Write("file", "old and long");
  fs::permissions(path, fs::perms(0640));
  fs::create_hard_link(path, folder.PathOf("reader"));

  ASSERT_OK(WriteFileAtomically(path, {"n", "", "ew"}));
  EXPECT_EQ(ReadFile(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(ReadFile(folder.PathOf("reader")), "old and long");
  EXPECT_EQ(folder.List(), (std::vector<std::string>{"file", "reader"}));
}

// Past the limit on the size of files, the system kills the process in the middle of its write.
TEST(AtomicWriteDeathTest, AKillLeavesTheOldFile) {
  const ScratchFolder folder;
  const std::string path = folder.Write("file", "old");
  const auto write_too_much = [&path] {
    const rlimit no_core{0, 0};
    const rlimit half{4096, 4096};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &half);
    std::signal(SIGXFSZ, SIG_DFL);
    WriteFileAtomically(path, {std::string(8192, 'n')}).IgnoreError();
  };
  EXPECT_EXIT(write_too_much(), ::testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(ReadFile(path), "old");
}

TEST(AtomicWriteTest, WritesThroughALink) {
  const ScratchFolder folder;
  fs::create_symlink("target", folder.PathOf("link"));
  ASSERT_OK(WriteFileAtomically(folder.PathOf("link"), {"new"}));
  EXPECT_TRUE(fs::is_symlink(folder.PathOf("link")));
  EXPECT_EQ(ReadFile(folder.PathOf("target")), "new");
}

TEST(AtomicWriteTest, AppendsToAnOpenDescriptor) {
  const ScratchFolder folder;
  const std::string path = folder.Write("log", "old ");
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND);
  EXPECT_OK(WriteFileAtomically(StrCat("/dev/fd/", descriptor), {"new"}));
  close(descriptor);
  EXPECT_EQ(ReadFile(path), "old new");
}

TEST(AtomicWriteTest, WritesIntoAPipe) {
  const ScratchFolder folder;
  const std::string path = folder.PathOf("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_OK(WriteFileAtomically(path, {"new"}));
  char received[8] = {};
  EXPECT_EQ(read(reader, received, sizeof(received) - 1), 3);
  EXPECT_STREQ(received, "new");
  close(reader);
}

TEST(AtomicWriteTest, NamesThePathThatCannotBeWritten) {
  const ScratchFolder folder;
  fs::create_symlink("loop", folder.PathOf("loop"));
  EXPECT_ERROR(CheckWritable(folder.PathOf("no/file")), NotFound, "no/file");
  EXPECT_ERROR(CheckWritable(folder.path()), FailedPrecondition, "Is a directory");
  EXPECT_FALSE(WriteFileAtomically(folder.PathOf("loop"), {"x"}).ok());
  EXPECT_OK(CheckWritable(folder.PathOf("new")));
  EXPECT_EQ(folder.List(), std::vector<std::string>{"loop"});
}

}  // namespace
}  // namespace graphrun::test
