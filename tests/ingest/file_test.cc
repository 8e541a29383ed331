#include <zlib.h>
#include <zstd.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "tests/ingest/reading.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

const Schema kN = {{"n", TypeId::kInt64}};

std::string Gzip(std::string_view text) {
  const ScratchFolder folder;
  gzFile file = gzopen(folder.PathOf("z").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return (std::ostringstream() << std::ifstream(folder.PathOf("z")).rdbuf()).str();
}

std::string Zstandard(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string Numbered(int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += "{\"n\":" + std::to_string(i) + "}\n";
  return text;
}

TEST(File, ReadsArchivesOneAfterAnother) {
  for (const auto pack : {Gzip, Zstandard}) {
    const std::string packed = pack("n\n1\n2") + pack("") + pack("3\n");
    EXPECT_THAT(RowsOf(packed, kN), ElementsAre("1", "23"));
    EXPECT_THAT(Trickle(packed, 1, kN).rows, ElementsAre("1", "23"));
    EXPECT_EQ(RowsOf(pack(Numbered(100'000))).size(), 100'000);
  }
}

TEST(File, ATruncatedArchiveFailsAfterItsWholeRows) {
  for (const auto pack : {Gzip, Zstandard}) {
    const std::string packed = pack(Numbered(100'000));
    for (const Schema& schema : {kN, Schema()}) {
      const Outcome outcome = Read(packed.substr(0, packed.size() / 2), schema);
      EXPECT_THAT(outcome.error, HasSubstr("truncated"));
      ASSERT_GT(outcome.rows.size(), 10'000);
      EXPECT_EQ(outcome.rows.back(), std::to_string(outcome.rows.size()));
      EXPECT_THAT(outcome.rejects, testing::IsEmpty());
    }
    EXPECT_THAT(Read(pack("n\n1\n") + "garbage", kN).error, HasSubstr("compressed data"));
  }
}

TEST(File, CountsLinesAcrossChunks) {
  EXPECT_THAT(Read(Numbered(100'000) + "\nbad\n", kN).rejects, ElementsAre(IsReject(100'002, "")));
  EXPECT_THAT(Read("n\r1\rx\r", kN).rejects, ElementsAre(IsReject(3, "\"x\"")));
  EXPECT_THAT(Read("n\r\n1\r\nx\r\n", kN).rejects, ElementsAre(IsReject(3, "\"x\"")));
}

TEST(File, AGlobReadsEachFileInItsOwnFormat) {
  const ScratchFolder folder;
  folder.Append("b.CSV.GZ", Gzip("x;N\n0;2\n"));
  folder.Append("a.json", "{\"n\":1}");
  folder.Append("c", "");
  folder.Append("d[1].tsv", "n\tx\n3\t0\n");
  EXPECT_THAT(ReadPath(folder.PathOf("*"), kN).rows, ElementsAre("1", "2", "3"));
  EXPECT_THAT(ReadPath(folder.PathOf("d[1].tsv"), kN).rows, ElementsAre("3"));
  EXPECT_THAT(ReadPath(folder.PathOf("*.xml"), kN).error, HasSubstr("no file matches"));
  EXPECT_THAT(ReadPath(folder.PathOf("e"), kN).error, HasSubstr("no such file"));
  EXPECT_THAT(ReadPath(folder.PathOf(""), kN).error, HasSubstr("folder"));
}

TEST(File, EachFileIsAPartitionThatEndsWithItsLastChunk) {
  const ScratchFolder folder;
  const Lines paths = {folder.Append("a", "n\n1\n"), folder.Append("b", "[{\"n\":2}]\n")};
  const std::unique_ptr<Source> source = OpenSource(kN, FileOptions(folder.PathOf("*")));
  EXPECT_EQ(source->TakeChanges().opened, paths);
  int previews = 0;
  source->Preview(1, [&](const Source::PiecePtr& /*chunk*/) { return ++previews > 0; });
  EXPECT_EQ(previews, 1);
  for (const PartitionId partition : {1, 0}) {
    EXPECT_FALSE(source->ended());
    EXPECT_EQ(source->Read(partition)->partition(), partition);
    EXPECT_THAT(source->TakeChanges().ended, ElementsAre(partition));
  }
  EXPECT_TRUE(source->ended());
}

TEST(File, AFollowedFileIsEmptyOnlyOnceItHasBeenRead) {
  const ScratchFolder folder;
  const std::string path = folder.Append("log", "{\"n\":1}\n");
  const std::unique_ptr<Source> source = OpenSource(kN, FileOptions(path, {{"follow", "true"}}));
  EXPECT_TRUE(source->is_live());
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(source->Measure(0).is_behind);
    EXPECT_NE(source->Read(0), nullptr);
    EXPECT_TRUE(source->Measure(0).empty_ago);
    folder.Append("log", "{\"n\":2}\n");
  }
}

TEST(File, NamesWhatItDoesNotRead) {
  EXPECT_THAT(Read("\xFF\xFEn\0\n\0001\0"s, kN).error, HasSubstr("UTF-16"));
  EXPECT_THAT(Read("n\0\n\0001\0"s, kN).error, HasSubstr("UTF-16"));
  EXPECT_THAT(Read("caf\xE9\n1\n").error, HasSubstr("UTF-8"));
  EXPECT_THAT(Read("Obj\x01...", kN).error, HasSubstr("Avro"));
  EXPECT_THAT(Read("", kN, {{"format", "avro"}}).error, HasSubstr("not supported"));
  EXPECT_THAT(Read("", kN, {{"envelope", "upsert"}}).error, HasSubstr("not supported"));
  EXPECT_THAT(Read("", kN, {{"delimeter", ";"}}).error, HasSubstr("did you mean \"delimiter\""));
}

TEST(File, ARecordInAPipeDoesNotWaitForTheNext) {
  Pipe pipe;
  const std::unique_ptr<Source> source = OpenSource(kN, FileOptions(pipe.path()));
  Outcome outcome;
  pipe.Write("{\"n\":1}\n{\"n\":");
  outcome.Drain(*source);
  EXPECT_THAT(outcome.rows, ElementsAre("1"));
  pipe.Write("2}\n");
  outcome.Drain(*source);
  EXPECT_THAT(outcome.rows, ElementsAre("1", "2"));
  EXPECT_FALSE(source->ended());
}

TEST(File, FollowsGrowthRotationAndTruncation) {
  const ScratchFolder folder;
  const std::string path = folder.Append("log", "n\n1\n2");
  const std::unique_ptr<Source> source = OpenSource(kN, FileOptions(path, {{"follow", "true"}}));
  Outcome outcome;
  const auto await = [&](size_t rows) {
    for (int tries = 0; tries < 2000 && outcome.rows.size() < rows; ++tries) {
      std::this_thread::sleep_for(5ms);
      outcome.Drain(*source);
    }
  };
  await(1);
  folder.Append("log", "3\n");
  std::filesystem::rename(path, folder.PathOf("old"));
  folder.Append("log", "n\n4444\n");
  await(3);
  std::filesystem::resize_file(path, 0);
  folder.Append("log", "n\n5\n");
  await(4);
  EXPECT_THAT(outcome.rows, ElementsAre("1", "23", "4444", "5"));
  EXPECT_FALSE(source->ended());
}

}  // namespace
}  // namespace weir
