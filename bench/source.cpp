#include "source.hpp"

#include <filesystem>
#include <regex>

#include "gantry/support/file.hpp"

namespace gantry::bench {
namespace {

std::string path_of(const std::string& file) {
  return program_folder() + "../share/gantry/bench/" + file;
}

}  // namespace

Source::Source(const Benchmark& benchmark, bool size_t_ids)
    : kernel_(benchmark.name), folder_(benchmark.folder), size_t_ids_(size_t_ids) {}

std::string Source::opencl() const { return read(folder_ + kernel_ + ".cl"); }

std::string Source::cuda() const {
  const std::string by_hand = "cuda/" + kernel_ + ".cu";
  const std::string text = std::filesystem::exists(path_of(by_hand)) ? read(by_hand) : opencl();
  return read("cuda/opencl.cuh") + "#line 1\n" +
         std::regex_replace(text, std::regex(R"(\((float[234])\)\()"), "make_$1(");
}

std::string Source::read(const std::string& file) const {
  std::string text = support::read_file(path_of(file), 1 << 20);
  if (!size_t_ids_) return text;
  return std::regex_replace(text, std::regex(R"(\bu?int( \w+ = get_\w+_id\())"), "size_t$1");
}

std::string program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").remove_filename();
}

}  // namespace gantry::bench
