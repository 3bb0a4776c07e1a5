#include <cmath>
#include <filesystem>
#include <map>

#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// A table in a session of its own. Each use is a node with placeholders for its other inputs.
class TestTable {
 public:
  TestTable(const std::string& op, DataType key, DataType value, AttrMap attrs = {},
            const std::vector<Tensor>& markers = {})
      : suffix_(op.ends_with("V2") ? "V2" : "") {
    attrs.Set("key_dtype", key);
    attrs.Set("value_dtype", value);
    std::vector<std::string> inputs;
    for (const Tensor& marker : markers) inputs.push_back(g_.Const(marker));
    g_.Add("table", op, inputs, attrs);
    g_.Placeholder("a", PartialTensorShape(), key);
    g_.Placeholder("b", PartialTensorShape(), value);
    for (const std::string use : {"Find", "Insert", "Import"}) {
      g_.Add(use, StrCat("LookupTable", use, suffix_), {"table", "a", "b"});
    }
    g_.Add("Initialize", "InitializeTable" + suffix_, {"table", "a", "b"});
    g_.Add("Size", "LookupTableSize" + suffix_, {"table"});
    g_.Add("Export", "LookupTableExport" + suffix_, {"table"},
           {{"Tkeys", key}, {"Tvalues", value}});
    if (!suffix_.empty()) g_.Add("Remove", "LookupTableRemoveV2", {"table", "a"});
    if (!suffix_.empty()) g_.Add("Destroy", "DestroyResourceOp", {"table"});
  }

  // Only as the first use. It runs twice.
  Status Load(const std::string& path, const AttrMap& attrs, const FileAccess& files) {
    g_.Add("Load", "InitializeTableFromTextFile" + suffix_,
           {"table", g_.Add("path", "Identity", {g_.Const(Scalar(path))})}, attrs);
    session_.emplace(g_.get(), SessionOptions{.files = files});
    TF_RETURN_IF_ERROR(Run("Load"));
    return Run("Load");
  }
  Status Run(const std::string& use, const Feeds& feeds = {}) {
    return session().Run(feeds, {}, {use}).status();
  }

  Status Write(const std::string& use, const Tensor& keys, const Tensor& values) {
    return session().Run({{"a", keys}, {"b", values}}, {}, {use}).status();
  }
  Status Remove(const Tensor& keys) {
    return session().Run({{"a", keys}}, {}, {"Remove"}).status();
  }
  StatusOr<Tensor> Find(const Tensor& keys, const Tensor& fallback) {
    TF_ASSIGN_OR_RETURN(const auto found, session().Run({{"a", keys}, {"b", fallback}}, {"Find"}));
    return found[0];
  }
  int64_t Size() { return *ValueOf(session().Run({}, {"Size"}))[0].data<int64>(); }
  std::vector<Tensor> Export() { return ValueOf(session().Run({}, {"Export:0", "Export:1"})); }

 private:
  Session& session() {
    if (!session_) session_.emplace(g_.get());
    return *session_;
  }

  std::string suffix_;
  TestGraph g_;
  std::optional<Session> session_;
};

TEST(HashTableTest, IsInitialisedOnceAndAcceptsThatAgain) {
  const Tensor keys = Vector<tstring>({"a", "b"});
  const Tensor values = Vector({1, 2});
  for (const char* op : {"HashTable", "HashTableV2"}) {
    TestTable table(op, DT_STRING, DT_INT32);
    EXPECT_ERROR(table.Find(keys, Scalar(0)).status(), FailedPrecondition, "not initialised");
    EXPECT_ERROR(table.Write("Import", Vector<tstring>({"a", "a"}), values), FailedPrecondition,
                 "a different value");
    EXPECT_EQ(table.Size(), 0);
    ASSERT_OK(table.Write("Initialize", keys, values));
    ASSERT_OK(table.Write("Import", keys, values));
    EXPECT_ERROR(table.Write("Import", Vector<tstring>({"c"}), Vector({3})), FailedPrecondition,
                 "was initialised with 2 entries");
    EXPECT_ERROR(table.Write("Insert", keys, values), Unimplemented, "cannot change");
    EXPECT_TENSOR(ValueOf(table.Find(Values<tstring>({2, 1}, {"b", "z"}), Scalar(-1))),
                  Values({2, 1}, {2, -1}));
    EXPECT_TENSOR(table.Export()[0], keys);
    EXPECT_TENSOR(table.Export()[1], values);
  }
}

TEST(HashTableTest, TakesTheSameEntriesInAnyOrderAndNoOthers) {
  TestTable table("HashTableV2", DT_INT32, DT_FLOAT);
  const Tensor keys = Vector({1, 2});
  Tensor values = Vector<float>({5, NAN});
  ASSERT_OK(table.Write("Initialize", keys, values));
  EXPECT_OK(table.Write("Initialize", keys, values));
  EXPECT_OK(table.Write("Initialize", Vector({2, 1, 1}), Vector<float>({NAN, 5, 5})));
  EXPECT_ERROR(table.Write("Initialize", Vector({1, 3}), values), FailedPrecondition, "a new key");
  EXPECT_ERROR(table.Write("Import", Vector({1, 1}), Vector<float>({5, 5})), FailedPrecondition,
               "lack 1 of its keys");
  values.data<float>()[0] = 6;
  EXPECT_ERROR(table.Write("Initialize", keys, values), FailedPrecondition, "a different value");
  EXPECT_TENSOR(ValueOf(table.Find(Scalar(1), Scalar(0.0f))), Scalar(5.0f));

  ASSERT_OK(table.Run("Destroy"));
  ASSERT_OK(table.Write("Initialize", keys, values));
  EXPECT_TENSOR(ValueOf(table.Find(Scalar(1), Scalar(0.0f))), Scalar(6.0f));
}

TEST(HashTableTest, NodesShareATableByItsName) {
  TestGraph g;
  const auto table = [&](const char* shared_name, DataType value = DT_INT32) {
    return g.Op("MutableHashTableV2", {},
                {{"key_dtype", DT_INT32}, {"value_dtype", value}, {"shared_name", shared_name}});
  };
  const std::string one = g.Const(Vector({1}));
  for (const char* name : {"t", ""}) {
    const std::string insert = g.Op("LookupTableInsertV2", {table(name), one, one});
    const std::string size = g.Op("LookupTableSizeV2", {table(name), "^" + insert});
    EXPECT_TENSOR(ValueOf(g.Run({}, {size}))[0], Scalar<int64>(*name == 't' ? 1 : 0));
  }
  EXPECT_ERROR(g.Run({}, {table("t"), table("t", DT_FLOAT)}).status(), InvalidArgument,
               "is shared");
}

TEST(MutableHashTableTest, MatchesAMapUnderRandomChanges) {
  std::mt19937 random(1);
  TestTable plain("MutableHashTableV2", DT_INT64, DT_INT64);
  TestTable dense("MutableDenseHashTableV2", DT_INT64, DT_INT64, {{"initial_num_buckets", 4}},
                  {Scalar<int64>(-1), Scalar<int64>(-2)});
  for (TestTable* table : {&plain, &dense}) {
    std::map<int64, int64> model;
    for (int64 step = 0; step < 300; ++step) {
      const int64 key = RandomInt(random, 0, 20);
      if (step % 50 == 49) {
        const std::vector<Tensor> contents = table->Export();
        ASSERT_OK(table->Write("Import", contents[0], contents[1]));
      } else if (RandomInt(random, 0, 2) == 0) {
        model.erase(key);
        ASSERT_OK(table->Remove(Vector({key})));
      } else {
        model[key] = step;
        ASSERT_OK(table->Write("Insert", Vector({key}), Vector({step})));
      }
      const int64 probe = RandomInt(random, 0, 20);
      EXPECT_TENSOR(ValueOf(table->Find(Scalar(probe), Scalar<int64>(-7))),
                    Scalar<int64>(model.contains(probe) ? model[probe] : -7));
      ASSERT_EQ(table->Size(), std::ssize(model));
    }
  }
}

TEST(MutableHashTableTest, HoldsVectorsAndTakesADefaultForEachKey) {
  for (const char* op : {"MutableHashTableOfTensors", "MutableHashTableOfTensorsV2"}) {
    TestTable table(op, DT_INT32, DT_FLOAT, {{"value_shape", TensorShape({2})}});
    ASSERT_OK(table.Write("Insert", Vector({5}), Values<float>({1, 2}, {8, 9})));
    EXPECT_TENSOR(ValueOf(table.Find(Vector({5, 6}), Iota({2}))),
                  Values<float>({2, 2}, {8, 9, 0, 1}));
    EXPECT_TENSOR(ValueOf(table.Find(Vector({5, 6}), Iota({2, 2}))),
                  Values<float>({2, 2}, {8, 9, 2, 3}));
    EXPECT_ERROR(table.Find(Vector({5}), Iota({3})).status(), InvalidArgument, "default value");
    EXPECT_ERROR(table.Write("Insert", Vector({5}), Iota({1})), InvalidArgument, "float[1,2]");
  }
  TestTable first("MutableHashTable", DT_STRING, DT_STRING);
  ASSERT_OK(first.Write("Insert", Vector<tstring>({"k", "k"}), Vector<tstring>({"a", "b"})));
  EXPECT_TENSOR(first.Export()[1], Vector<tstring>({"b"}));
}

TEST(MutableDenseHashTableTest, ExportsTheBucketsThatTensorFlowWouldHave) {
  const auto exported = [](const Tensor& empty, const Tensor& keys) {
    TestTable table("MutableDenseHashTable", keys.dtype(), DT_FLOAT, {{"initial_num_buckets", 4}},
                    {empty});
    EXPECT_OK(table.Write("Insert", keys, Iota({keys.dim_size(0)})));
    EXPECT_ERROR(table.Find(empty, Scalar(0.0f)).status(), InvalidArgument, "empty_key");
    return table.Export()[0];
  };
  EXPECT_TENSOR(exported(Scalar<int64>(0), Vector<int64>({1, 9, 17, 4})),
                Values<int64>({8, 1}, {0, 1, 9, 0, 17, 4, 0, 0}));
  EXPECT_TENSOR(exported(Scalar<tstring>(""), Vector<tstring>({"a", "bc", "a longer key"})),
                Values<tstring>({4, 1}, {"a", "", "bc", "a longer key"}));
  EXPECT_TENSOR(exported(Vector<int64>({0, 0}), Values<int64>({3, 2}, {1, 2, 3, 4, 5, 6})),
                Values<int64>({4, 2}, {3, 4, 0, 0, 5, 6, 1, 2}));
}

class TableFileTest : public ::testing::Test {
 protected:
  Status Load(TestTable* table, std::string_view text, const AttrMap& attrs) const {
    return table->Load(folder_.Write("words.txt", text), attrs, {.readable = {folder_.path()}});
  }

  const AttrMap kVocabulary = {{"key_index", -2}, {"value_index", -1}};
  ScratchFolder folder_;
};

TEST_F(TableFileTest, NumbersTheLines) {
  TestTable table("HashTable", DT_STRING, DT_INT64);
  ASSERT_OK(Load(&table, "a b\r\nc\nd",
                 {{"key_index", -2}, {"value_index", -1}, {"vocab_size", 2}, {"offset", 10}}));
  EXPECT_TENSOR(ValueOf(table.Find(Vector<tstring>({"c", "a b", "d"}), Scalar<int64>(-1))),
                Vector<int64>({11, 10, -1}));
}

TEST_F(TableFileTest, ASecondFileMustHoldTheSameEntries) {
  TestTable table("HashTableV2", DT_STRING, DT_INT64);
  ASSERT_OK(Load(&table, "a\nb\n", kVocabulary));
  const auto load_other = [&](std::string_view text) {
    return table.Run("Load", {{"path", Scalar(folder_.Write("other.txt", text))}});
  };
  EXPECT_OK(load_other("a\r\nb"));
  EXPECT_ERROR(load_other("b\r\na"), FailedPrecondition, "a different value");
  EXPECT_ERROR(load_other("a\nb\nc\n"), FailedPrecondition, "other.txt");
  EXPECT_ERROR(table.Write("Initialize", Vector<tstring>({"a", "c"}), Vector<int64>({0, 1})),
               FailedPrecondition, "a new key");
  EXPECT_OK(table.Run("Load"));
  std::filesystem::remove(folder_.PathOf("words.txt"));
  EXPECT_OK(table.Run("Load"));
  EXPECT_TENSOR(table.Export()[0], Vector<tstring>({"a", "b"}));
}

TEST_F(TableFileTest, ParsesColumns) {
  TestTable table("HashTableV2", DT_INT64, DT_FLOAT);
  ASSERT_OK(Load(&table, "0.5,x,7\n-2,y,8\n",
                 {{"key_index", 2}, {"value_index", 0}, {"delimiter", ","}}));
  EXPECT_TENSOR(ValueOf(table.Find(Vector<int64>({8, 7}), Scalar(0.0f))), Vector({-2.0f, 0.5f}));
}

TEST_F(TableFileTest, SaysWhatIsWrongWithAFile) {
  const auto load = [&](std::string_view text, const AttrMap& attrs) {
    TestTable table("HashTableV2", DT_STRING, DT_INT64);
    return Load(&table, text, attrs);
  };
  const AttrMap columns = {{"key_index", 0}, {"value_index", 1}, {"vocab_size", 2}};
  EXPECT_ERROR(load("a\n\nb\n", kVocabulary), InvalidArgument, "line 2 is empty");
  EXPECT_ERROR(load("a\t1\n", columns), InvalidArgument, "vocab_size is 2");
  EXPECT_ERROR(load("a\t1\nb\n", columns), InvalidArgument, "no column 1");
  EXPECT_ERROR(load("a\t1\nb\tx\n", columns), InvalidArgument, "'x' on line 2");

  const auto open = [&](const FileAccess& files) {
    return TestTable("HashTableV2", DT_STRING, DT_INT64)
        .Load(folder_.PathOf("gone.txt"), kVocabulary, files);
  };
  EXPECT_ERROR(open({.readable = {folder_.path()}}), NotFound, "asset file");
  EXPECT_ERROR(open({}), PermissionDenied, "gone.txt");
}

TEST(AnonymousTableTest, EachRunMakesOneThatItsHandleKeeps) {
  const std::vector<Tensor> markers = {Scalar<int64>(-1), Scalar<int64>(-2)};
  for (const std::string kind :
       {"HashTable", "MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable"}) {
    const bool is_dense = kind == "MutableDenseHashTable";
    TestGraph g;
    std::vector<std::string> inputs;
    if (is_dense) inputs = {g.Const(markers[0]), g.Const(markers[1])};
    g.Add("table", "Anonymous" + kind, inputs,
          {{"key_dtype", DT_INT64}, {"value_dtype", DT_FLOAT}});
    Session session(g.get());
    const Tensor first = ValueOf(session.Run({}, {"table"}))[0];
    const Tensor second = ValueOf(session.Run({}, {"table"}))[0];
    EXPECT_OK(OpStatus(kind == "HashTable" ? "InitializeTableV2" : "LookupTableInsertV2",
                       {first, Vector<int64>({4, 5}), Iota({2})}));
    EXPECT_TENSOR(RunOp("LookupTableSizeV2", {first}), Scalar<int64>(2)) << kind;
    EXPECT_TENSOR(RunOp("LookupTableSizeV2", {second}), Scalar<int64>(0)) << kind;
    EXPECT_TRUE(ValueOf(session.SaveState()).empty()) << kind;
  }
}

}  // namespace
}  // namespace graphrun::test
