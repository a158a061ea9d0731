// Files are put together here byte by byte, from the formats' specifications.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <turbojpeg.h>
#include <zlib.h>

#include <algorithm>
#include <random>

#include "arrays.hpp"
#include "common/scratch.hpp"
#include "gantry/names.hpp"

namespace gantry::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Octets = std::vector<std::uint8_t>;

std::string npy(std::string_view descr, std::string_view shape, const std::string& data,
                bool fortran = false, char version = 1) {
  const std::string dict = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n",
                                       descr, fortran ? "True" : "False", shape);
  const std::string length = bytes_of<std::size_t>({dict.size()}).substr(0, version == 1 ? 2 : 4);
  return "\x93NUMPY"s + version + '\0' + length + dict + data;
}

std::string big_endian(std::uint32_t value) {
  return bytes_of<std::uint32_t>({__builtin_bswap32(value)});
}

std::string chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

// Each of `rows` starts with its filter byte.
std::string png(std::uint32_t width, std::uint32_t height, char depth, char colour_type,
                const Octets& rows, const std::string& chunks = "", char interlace = 0) {
  uLongf size = compressBound(rows.size());
  Octets packed(size);
  compress(packed.data(), &size, rows.data(), rows.size());
  packed.resize(size);
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(width) + big_endian(height) +
                           std::string{depth, colour_type, 0, 0, interlace}) +
         chunks + chunk("IDAT", bytes_of(packed)) + chunk("IEND", "");
}

// 32 by 16 pixels of one colour.
std::string jpeg(const Octets& colour) {
  Octets pixels;
  for (int i = 0; i < 32 * 16; ++i) pixels.insert(pixels.end(), colour.begin(), colour.end());
  const bool is_grey = colour.size() == 1;
  tjhandle encoder = tjInitCompress();
  unsigned char* data = nullptr;
  unsigned long size = 0;
  tjCompress2(encoder, pixels.data(), 32, 0, 16, is_grey ? TJPF_GRAY : TJPF_RGB, &data, &size,
              is_grey ? TJSAMP_GRAY : TJSAMP_420, 100, 0);
  std::string bytes(data, data + size);
  tjFree(data);
  tjDestroy(encoder);
  return bytes;
}

class ArrayFiles : public testing::Test {
 protected:
  NdArray load(const std::string& name, const std::string& bytes) {
    return load_array(folder.write(name, bytes));
  }
  std::string refusal(const std::string& name, const std::string& bytes) {
    return failure_of([&] { load(name, bytes); });
  }
  std::string save_all(const std::vector<std::string>& names) {
    std::vector<ArrayFile> files;
    files.reserve(names.size());
    for (const std::string& name : names)
      files.push_back({folder.path(name), array_of<char>({3}, {'n', 'e', 'w'})});
    return failure_of([&] { save_arrays(files); });
  }

  ScratchFolder folder;
};

TEST_F(ArrayFiles, NpyOfEveryVersion) {
  for (const char version : {1, 2, 3}) {
    const NdArray array =
        load("a.NPY", npy("'<f4'", "(1, 2)", bytes_of<float>({1.5, -2}), false, version));
    EXPECT_EQ(array.layout().to_string(), "float32 [1, 2]");
    EXPECT_THAT(values_of<float>(array), ElementsAre(1.5, -2));
  }
  EXPECT_EQ(load("a.npy", npy("'|u1'", "(1L, 2L)", "ab")).layout().shape, Shape({1, 2}));
  EXPECT_EQ(load("a.npy", npy("'|b1'", "()", "\1")).layout().to_string(), "bool []");
  EXPECT_EQ(load("a.npy", npy("'<i8'", "(3, 0)", "", true)).layout().to_string(), "int64 [3, 0]");
}

TEST_F(ArrayFiles, BigEndianNpy) {
  EXPECT_THAT(values_of<std::int16_t>(load("a.npy", npy("'>i2'", "(2,)", "\1\2\xff\xfe"))),
              ElementsAre(0x102, -2));
  const std::string one_and_two = big_endian(0x3f800000) + big_endian(0x40000000);
  EXPECT_THAT(values_of<float>(load("a.npy", npy("'>c8'", "(1,)", one_and_two))),
              ElementsAre(1, 2));
}

TEST_F(ArrayFiles, FortranOrderOfAnyShape) {
  std::mt19937 random(2);
  for (int round = 0; round < 50; ++round) {
    const std::uint32_t a = random() % 5 + 1, b = random() % 5 + 1, c = random() % 5 + 1;
    std::vector<std::uint32_t> stored, expected;
    for (std::uint32_t i = 0; i < a * b * c; ++i) {
      stored.push_back((i % a * b + i / a % b) * c + i / a / b);
      expected.push_back(i);
    }
    const std::string file =
        npy("'<u4'", fmt::format("({}, {}, {})", a, b, c), bytes_of(stored), true);
    ASSERT_EQ(values_of<std::uint32_t>(load("a.npy", file)), expected);
  }
}

TEST_F(ArrayFiles, BadNpyNamesTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {npy("'|O'", "(1,)", "pickle"), "object"},
      {npy("'<U3'", "(1,)", ""), "str ('<U3')"},
      {npy("'<f16'", "(1,)", ""), "float128"},
      {npy("[('x', '<f4')]", "(1,)", "1234"), "structured"},
      {npy("'<f4'", "(1000000000000,)", "1234"), "truncated"},
      {npy("'<f4'", "(1,)", "12345"), "too long"},
      {npy("'<f4'", "(4294967296, 4294967296)", ""), "too large"},
      {npy("'<f4'", "(-1,)", ""), "not a whole number"},
      {npy("'<f4'", "(1,)", "1234", false, 4), "version 4"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "passes the limit"},
      {"1,2,3", "not a .npy file"}};
  for (const auto& [bytes, cause] : cases) {
    EXPECT_THAT(refusal("a.npy", bytes), testing::AllOf(HasSubstr("a.npy'"), HasSubstr(cause)));
  }
}

TEST_F(ArrayFiles, NpyIsWrittenAsNumPyWritesIt) {
  save(folder.path("a.npy"), array_of<std::int16_t>({2}, {1, 2}));
  EXPECT_EQ(
      folder.read("a.npy"),
      "\x93NUMPY\1\0\x76\0"s +
          fmt::format("{:<117}\n", "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }") +
          "\1\0\2\0"s);
}

TEST_F(ArrayFiles, SavingThenLoadingGivesTheArrayBack) {
  std::mt19937 random(3);
  const auto round_trip = [&](const std::string& name, const ArrayLayout& layout) {
    NdArray array(layout);
    for (std::byte& byte : array.bytes()) byte = static_cast<std::byte>(random());
    const Octets expected = values_of<std::uint8_t>(array);
    save(folder.path(name), std::move(array));
    const NdArray loaded = load_array(folder.path(name));
    EXPECT_EQ(loaded.layout(), layout);
    EXPECT_EQ(values_of<std::uint8_t>(loaded), expected) << layout.to_string();
  };
  for (const auto& entry : kDtypeNames) {
    Shape shape(random() % 4);
    for (std::uint64_t& size : shape) size = random() % 6;
    round_trip("a.npy", {entry.value, shape});
  }
  for (const gantry_dtype dtype : {GANTRY_DTYPE_UINT8, GANTRY_DTYPE_UINT16}) {
    for (const Shape& shape : {Shape{3, 5}, {4, 1, 2}, {2, 7, 3}, {5, 3, 4}})
      round_trip("a.png", {dtype, shape});
  }
}

TEST_F(ArrayFiles, PngOfEveryKind) {
  const auto expect_image = [&](const std::string& file, std::string_view layout,
                                const Octets& bytes) {
    const NdArray array = load("a.png", file);
    EXPECT_EQ(array.layout().to_string(), layout);
    EXPECT_EQ(values_of<std::uint8_t>(array), bytes) << layout;
  };
  const std::string palette = chunk("PLTE", "\1\2\3\4\5\6");
  expect_image(png(2, 1, 8, 0, {0, 7, 9}, chunk("gAMA", big_endian(100000))), "uint8 [1, 2]",
               {7, 9});
  expect_image(png(3, 1, 1, 0, {0, 0b1010'0000}), "uint8 [1, 3]", {255, 0, 255});
  expect_image(png(1, 1, 16, 0, {0, 0x12, 0x34}), "uint16 [1, 1]", {0x34, 0x12});
  expect_image(png(1, 1, 8, 4, {0, 7, 9}), "uint8 [1, 1, 2]", {7, 9});
  expect_image(png(1, 1, 8, 2, {0, 1, 2, 3}, chunk("tRNS", "\0\1\0\2\0\3"s)), "uint8 [1, 1, 3]",
               {1, 2, 3});
  expect_image(png(1, 1, 8, 6, {0, 1, 2, 3, 4}), "uint8 [1, 1, 4]", {1, 2, 3, 4});
  expect_image(png(2, 1, 4, 3, {0, 0x10}, palette), "uint8 [1, 2, 3]", {4, 5, 6, 1, 2, 3});
  expect_image(png(2, 1, 8, 3, {0, 0, 1}, palette + chunk("tRNS", "\7")), "uint8 [1, 2, 4]",
               {1, 2, 3, 7, 4, 5, 6, 255});
  expect_image(png(2, 2, 8, 0, {0, 1, 0, 2, 0, 3, 4}, "", 1), "uint8 [2, 2]", {1, 2, 3, 4});
}

TEST_F(ArrayFiles, AnImageStopsAtTheLimits) {
  constexpr std::uint32_t kSide = 1 << 24;
  const auto is_refused = HasSubstr("passes the limit of 2^30 pixels, or 2^24 on a side");
  EXPECT_EQ(load("a.png", png(kSide, 1, 1, 0, Octets(1 + kSide / 8))).layout().shape,
            Shape({1, kSide}));
  EXPECT_THAT(refusal("a.png", png(kSide + 1, 1, 8, 0, {0})), is_refused);
  EXPECT_THAT(refusal("a.png", png(1, kSide + 1, 8, 0, {0})), is_refused);
  EXPECT_THAT(refusal("a.png", png(32768, 32769, 8, 0, {0})), is_refused);
  EXPECT_THAT(failure_of([&] {
                save(folder.path("b.png"), NdArray({GANTRY_DTYPE_UINT8, {kSide + 1, 1}}));
              }),
              is_refused);
}

TEST_F(ArrayFiles, JpegInColourAndGrey) {
  const NdArray colour = load("a.jpg", jpeg({200, 100, 50}));
  EXPECT_EQ(colour.layout().to_string(), "uint8 [16, 32, 3]");
  const Octets pixels = values_of<std::uint8_t>(colour);
  EXPECT_NEAR(pixels[pixels.size() - 3], 200, 2);
  EXPECT_NEAR(pixels.back(), 50, 2);
  const NdArray grey = load("a.jpeg", jpeg({77}));
  EXPECT_EQ(grey.layout().to_string(), "uint8 [16, 32]");
  EXPECT_THAT(values_of<std::uint8_t>(grey), testing::Each(77));
}

TEST_F(ArrayFiles, AFileCutShortAnywhereIsRefused) {
  const std::pair<std::string, std::string> files[] = {{"a.npy", npy("'<u2'", "(2,)", "1234")},
                                                       {"a.png", png(2, 1, 8, 0, {0, 7, 9})},
                                                       {"a.jpg", jpeg({200, 100, 50})}};
  for (const auto& [name, bytes] : files) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_THAT(refusal(name, bytes.substr(0, size)), HasSubstr("cannot read")) << name << size;
    }
  }
}

TEST_F(ArrayFiles, AFailedSaveChangesNothing) {
  folder.write("old.bin", "old");
  folder.write("folder.bin/inside", "");
  mkfifo(folder.path("pipe").c_str(), 0600);
  std::filesystem::create_symlink("old.bin", folder.path("link.bin"));
  const auto before = folder.snapshot();
  const std::pair<std::string, std::string> cases[] = {{"folder.bin", "it is a folder"},
                                                       {"pipe", "not a regular file"},
                                                       {"old.bin/a", "is not a folder"},
                                                       {"link.bin", "the same file"},
                                                       {"a.png", "a PNG needs"},
                                                       {"a.jpg", "only read"},
                                                       {"a.tiff", ".tiff files are not supported"},
                                                       {"new", "it is a folder"}};
  for (const auto& [last, cause] : cases) {
    EXPECT_THAT(save_all({"old.bin", "new/deep/a.bin", last}), HasSubstr(cause));
    EXPECT_EQ(folder.snapshot(), before) << last;
  }
}

TEST_F(ArrayFiles, SavingKeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  fs::permissions(folder.write("old.bin", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("old.bin", folder.path("link.bin"));
  EXPECT_EQ(save_all({"link.bin"}), "(no failure)");
  EXPECT_EQ(folder.read("old.bin"), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path("link.bin")));
  EXPECT_EQ(fs::status(folder.path("old.bin")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(folder.snapshot().size(), 2);
}

TEST_F(ArrayFiles, ALimitOnFileSizeIsAnErrorAndNotASignal) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit low{16, before.rlim_max};
  for (const char* name : {"a.bin", "a.npy", "a.png"}) {
    setrlimit(RLIMIT_FSIZE, &low);
    const std::string failure =
        failure_of([&] { save(folder.path(name), array_of({8, 8}, Octets(64))); });
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_THAT(failure, HasSubstr(name + "': File too large"s));
  }
  EXPECT_TRUE(folder.snapshot().empty());
}

TEST(ManyArrayFiles, AreSavedPastTheLimitOfOpenFiles) {
  const ScratchFolder folder;
  std::vector<ArrayFile> files;
  files.reserve(200);
  for (int i = 0; i < 200; ++i) {
    files.push_back({folder.path("new/" + std::to_string(i)), array_of<int>({1}, {i})});
  }
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit low{190, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  EXPECT_NO_THROW(save_arrays(files));
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_EQ(folder.snapshot().size(), 201);
  EXPECT_EQ(folder.read("new/199"), bytes_of<int>({199}));
}

}  // namespace
}  // namespace gantry::test
