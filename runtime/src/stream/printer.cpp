#include "stream/printer.hpp"

#include <cstdio>

namespace gantry::core {

void Printer::redirect(const gantry_sink* sink) {
  const std::scoped_lock lock(mutex_);
  sink_ = sink != nullptr ? std::optional(*sink) : std::nullopt;
}

void Printer::print(std::string_view text) {
  if (text.empty()) return;
  const std::scoped_lock lock(mutex_);
  if (sink_) return sink_->write(sink_->context, text.data(), text.size());
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace gantry::core
