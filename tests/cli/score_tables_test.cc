// `graphrun score` on tables: their columns, the ways in which people save them, and bad rows.
#include "tests/cli/score_fixture.h"

namespace graphrun::test {
namespace {

using ScoreTablesTest = ScoreTest;

TEST_F(ScoreTablesTest, ATableGivesTheSameHoweverItWasSaved) {
  for (const char* table : {
           "Visits,CITY,note,ID, Age \n2, Paris ,a,007, 40.5\n0, \"Oslo, NO\" ,b,8,31",
           "id;age;city;visits\r\n007;40,5;Paris;2\r\n8;31;Oslo, NO;0\r\n",
           "id\tage\tcity\tvisits\r007\t40,5\tParis\t2.0\r8\t31\tOslo, NO\t0\r",
           "id|age|city|visits\n007|40.5|Paris|2\n8|31|Oslo, NO|0\n",
           "id,age,city,visits\n007,\"40,5\",Paris,2\n8,31,\"Oslo, NO\",0\n",
           "\xef\xbb\xbfid,age,city,visits,\n\n007,40.5,Paris,2,\n,,,,\n \n8,31,\"Oslo, "
           "NO\",0,\n\n",
           "Age\n\"Q1\" report, final\nCustomers, 2024,,\n\nid,age,city,visits\n007,40.5,Paris,2\n"
           "8,31,\"Oslo, NO\",0\n",
           "sep=:\nid:age:city:visits\n007:40.5:Paris:2\n8:31:Oslo, NO:0\n",
           ",id,age,city,visits\n0,007,40.5,Paris,2\n,id,age,city,visits\n1,8,31,\"Oslo, NO\",0\n",
           "id,note,age,city,visits\n007,\"two\nlines, \"\"q\"\"\",40.5,Paris,2\n"
           "8,5\" disk,31,\"Oslo, NO\",0\n",
       }) {
    folder_.Write("t.csv", table);
    EXPECT_EQ(Csv("shop t.csv --keep id"), kSpends) << table;
    EXPECT_EQ(Csv("shop - --keep id <t.csv"), kSpends) << table;
    EXPECT_EQ(Csv("shop t.csv --keep id --signature examples"), kSpends) << table;
  }
}

TEST_F(ScoreTablesTest, WrappingsAreTakenOff) {
  for (const char* filter : {"gzip", "iconv -t UTF-16", "iconv -t UTF-32 | gzip"}) {
    ASSERT_TRUE(Succeeds(Shell(StrCat("cat in.csv | ", filter, " >packed.CSV.gz"))));
    EXPECT_EQ(Csv("shop packed.CSV.gz --keep id"), kSpends) << filter;
    EXPECT_EQ(Csv("shop <(cat packed.CSV.gz) --keep id"), kSpends) << filter;
  }
}

TEST_F(ScoreTablesTest, WhatIsAmbiguousIsNamed) {
  const auto score = [&](std::string_view table) {
    folder_.Write("t.csv", table);
    return Score("shop t.csv");
  };
  EXPECT_TRUE(ExitsWith(score("age,Age,city,visits\n1,2,a,3\n"), 1, "columns 'age' and 'Age'"));
  EXPECT_EQ(Csv("shop t.csv --column age=Age"), "spend\n4\n");
  EXPECT_TRUE(ExitsWith(score("age,city,visits\n\"1,234\",a,3\n"), 1, "decimals or thousands"));
  EXPECT_TRUE(ExitsWith(score("age\tcity\tvisits\ttags\n1,234\ta\t3\t1,2\n"), 1, "or thousands"));
  EXPECT_TRUE(ExitsWith(score("age;city;visits\n0,5;a;1.234\n"), 1, "its point could mark"));
  EXPECT_TRUE(ExitsWith(score("age,city,visits\n1,Oslo, NO,3\n"), 1, "separator needs quotes"));
  EXPECT_TRUE(ExitsWith(score("age,city,visits\n1,S\xe3o Paulo,3\n"), 1, "not UTF-8"));
  EXPECT_TRUE(ExitsWith(score("years,city,visits\n1,a,3\n"), 1,
                        "no column for 'age'; the columns are 'years', 'city' and 'visits'"));
  EXPECT_EQ(Csv("shop t.csv --column age=Years"), "spend\n3.5\n");
  EXPECT_TRUE(ExitsWith(Score("shop in.csv --keep name"), 1, "there is no column 'name'"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv --column old=age"), 1, "takes age, city, visits"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv --default old=1"), 1, "'old' is no column"));
  EXPECT_TRUE(ExitsWith(Score("shop in.csv --default age=old"), 1, "the default of 'age'"));
}

TEST_F(ScoreTablesTest, SeveralValuesComeFromAListOrFromColumns) {
  const char* const sums = "y_0,y_1\n11,22\n";
  for (const char* table : {"x\n\"[1, 2]\"\n", "id,x\n7,1 2\n", "id,x\n7,\"1,2\"\n",
                            "id\tx\n7\t1,0 2,0\n", "id,x\n7,[1. 2.]\n", "X_1,id,X_0\n2,7,1\n",
                            "x2,x1\n2,1\n", "x[0],x[1]\n1,2\n", "a,b\n1,2\n", "x,z\n1,2\n", "1,2\n",
                            "# a b\n1  2\n", "My data\n\n1;2\n", ",0,1\n0,1,2\n"}) {
    folder_.Write("t.csv", table);
    EXPECT_EQ(Csv("m t.csv"), sums) << table;
  }
  folder_.Write("t.csv", "b,id,a\n2,7,1\n");
  EXPECT_EQ(Csv("m t.csv --column x=a,b"), sums);
  EXPECT_TRUE(ExitsWith(Score("m t.csv"), 1, "no column for 'x', which takes 2 values"));
  EXPECT_TRUE(ExitsWith(Score("m t.csv --column x=a,b,id"), 1, "but has 3 columns"));
  EXPECT_TRUE(ExitsWith(Score("m t.csv --keep id"), 0, "fed 'x' the columns 'b' and 'a'"));
  folder_.Write("u.csv", "a,b,id\n1,2,8\n");
  EXPECT_EQ(Csv("m t.csv u.csv --keep id"), "id,y_0,y_1\n7,12,21\n8,12,21\n");
}

TEST_F(ScoreTablesTest, AnIdentifierIsNotFedByAGuess) {
  folder_.Write("t.csv", "id,a\n1,2\n");
  EXPECT_TRUE(ExitsWith(Score("m t.csv"), 1, "no column for 'x'"));
  folder_.Write("t.csv", "key,review\nk1,good film\nk2,text\n");
  EXPECT_EQ(Csv("shop --signature text t.csv --keep key"), "key,length\nk1,9\nk2,4\n");
  EXPECT_TRUE(ExitsWith(Score("shop --signature text t.csv --keep review"), 1, "--column"));
}

TEST_F(ScoreTablesTest, APrefixSaysWhetherThereIsAHeader) {
  folder_.Write("t.csv", "0,1\n3,4\n");
  EXPECT_TRUE(ExitsWith(Score("m t.csv"), 1, "header: or no-header:"));
  EXPECT_EQ(Csv("m header:t.csv"), "y_0,y_1\n13,24\n");
  EXPECT_EQ(Csv("m no-header:t.csv --keep 1"), "1,y_0,y_1\n0,10,21\n3,13,24\n");
}

TEST_F(ScoreTablesTest, ASingleColumnHasNoSeparator) {
  folder_.Write("t.csv", "Text\nwell, well,\n\"\"\n\n\"a \"\"b\"\"\"\n");
  EXPECT_EQ(Csv("shop --signature text t.csv --default text="), "length\n11\n0\n5\n");
}

TEST_F(ScoreTablesTest, AnEmptyCellTakesADefault) {
  folder_.Write("t.csv", "age,city,visits\nNA,Paris,\n2,,1\n");
  EXPECT_TRUE(ExitsWith(Score("shop t.csv"), 1, "line 2: column 'age': there is no value"));
  EXPECT_EQ(Csv("shop t.csv --default 4"), "spend\n106\n2\n");
  EXPECT_EQ(Csv("shop t.csv --default 4 --default City=Paris"), "spend\n106\n102\n");
  // There the model's own default for visits is 7.
  EXPECT_EQ(Csv("shop t.csv --signature examples --default 4"), "spend\n109\n2\n");
  EXPECT_EQ(Csv("shop t.csv --signature examples --default 4 --default visits=0"),
            "spend\n102\n2\n");

  folder_.Write("t.csv", "age,visits\n2,1\n");
  EXPECT_EQ(Csv("shop t.csv --default city=Paris"), "spend\n102\n");
  EXPECT_TRUE(ExitsWith(Score("shop t.csv --default 4"), 1, "no column for 'city'"));

  folder_.Write("t.csv", "a,b\n,1\n1,\n");
  EXPECT_EQ(Csv("m t.csv --default x=[3,4]"), "y_0,y_1\n13,21\n11,24\n");
  EXPECT_EQ(Csv("m t.csv --default a=5 --default 0"), "y_0,y_1\n15,21\n11,20\n");
}

TEST_F(ScoreTablesTest, APlaceholderKeepsItsDefault) {
  WriteModel(PlaceholderText("x", "[?]") + ConstText("two", "[]", "float_val: 2") +
             NodeText("factor", "PlaceholderWithDefault", {"two"}, "dtype=DT_FLOAT shape=[]") +
             NodeText("y", "Mul", {"x", "factor"}));
  folder_.Write("t.csv", "x\n1\n2\n");
  EXPECT_EQ(Csv("m t.csv"), "y\n2\n4\n");
  EXPECT_EQ(Csv("m t.csv --feed factor=5"), "y\n5\n10\n");
  folder_.Write("u.csv", "x,factor\n1,3\n2,\n");
  EXPECT_EQ(Csv("m u.csv t.csv"), "y\n3\n4\n2\n4\n");
  EXPECT_TRUE(ExitsWith(Score("m t.csv u.csv"), 1, "which the first file lacks"));
}

TEST_F(ScoreTablesTest, BadRowsKeepTheirPlaces) {
  folder_.Write("t.csv",
                "id,age,city,visits\n1,x,a,1\n2,2,a,1\n3,2,\"a,1\n4,2,a\n5,2,a,1.5\n6,2,\"a\",2\n");
  const CommandResult result = Score("shop t.csv --keep id --on-error continue -o out.csv");
  EXPECT_TRUE(ExitsWith(result, 0, "4 of 6 rows could not be scored"));
  EXPECT_EQ(ReadFile(folder_.PathOf("out.csv")), R"(id,spend,error
1,,"'t.csv', line 2: column 'age': ""x"" is not a number"
2,2,
3,,"'t.csv', line 4: a quote within a quoted field must be doubled"
4,,"'t.csv', line 5: it has 3 cells, but the header has 4"
5,,"'t.csv', line 6: column 'visits': ""1.5"" does not fit int64"
6,3,
)");
}

TEST_F(ScoreTablesTest, KeptCellsAreExactButForFormulas) {
  folder_.Write("t.csv", "k,x\n 007 ,1\n1.10,1\n-5,1\n\"-0,5\",1\n=1+1,1\n@a,1\n,1\n\"a\nb\",1\n");
  WriteEcho("[?]");
  EXPECT_EQ(Csv("m t.csv --keep k"),
            "k,y\n 007 ,1\n1.10,1\n-5,1\n\"-0,5\",1\n'=1+1,1\n'@a,1\n,1\n\"a\nb\",1\n");
  EXPECT_TRUE(ExitsWith(Score("m t.csv --keep k -o out.tsv"), 0, "put an apostrophe"));
  EXPECT_TRUE(ReadFile(folder_.PathOf("out.tsv")).starts_with("k\ty\n 007 \t1\n"));
  EXPECT_TRUE(Succeeds(Score("m t.csv --keep k --output-format csv --allow-formulas"), "\n=1+1,"));
  EXPECT_TRUE(Succeeds(Score("m t.csv --keep k"), R"({"k": "=1+1", "y": 1.0})"));
  EXPECT_TRUE(Succeeds(Score("m t.csv --keep k"), R"({"k": "a\nb", "y": 1.0})"));

  WriteEcho("[?]", "DT_STRING");
  folder_.Write("t.csv", "x,y,=A1\n+a,b,c\n");
  EXPECT_EQ(Csv("m t.csv --keep y --keep =A1"), "input_y,'=A1,y\nb,c,'+a\n");
}

TEST_F(ScoreTablesTest, AnEmptyFileGivesAHeader) {
  folder_.Write("none.csv", "");
  folder_.Write("header.csv", "id,age,city,visits\n");
  EXPECT_EQ(Csv("shop none.csv header.csv --keep id"), "id,spend\n");
  EXPECT_TRUE(ExitsWith(Score("shop none.csv"), 0, "no rows"));
  EXPECT_EQ(Csv("shop none.csv in.csv header.csv --keep id"), kSpends);
}

}  // namespace
}  // namespace graphrun::test
