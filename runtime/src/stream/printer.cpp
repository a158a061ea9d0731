#include "stream/printer.hpp"

#include <cstdio>

namespace gantry::core {
namespace {

void write_to(const std::optional<gantry_sink>& sink, std::FILE* fallback, std::string_view text) {
  if (text.empty()) return;
  if (sink) return sink->write(sink->context, text.data(), text.size());
  std::fwrite(text.data(), 1, text.size(), fallback);
  std::fflush(fallback);
}

}  // namespace

void Printer::redirect(const gantry_sink* sink) {
  const std::scoped_lock lock(mutex_);
  sink_ = sink != nullptr ? std::optional(*sink) : std::nullopt;
}

void Printer::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  write_to(sink_, stdout, text);
}

void Printer::remark(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  write_to(sink_, stderr, text);
}

}  // namespace gantry::core
