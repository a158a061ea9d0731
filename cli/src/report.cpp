#include "report.hpp"

#include <fmt/core.h>

namespace gantry::cli {

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json verdict_json(const Verdict& verdict) {
  Json json{{"backend", verdict.backend}, {"device", nullptr}, {"device_id", nullptr}};
  if (verdict.device) {
    json["device"] = (*verdict.device)->name;
    json["device_id"] = (*verdict.device)->id;
  }
  if (!verdict.is_chosen) json["reason"] = verdict.reason;
  return json;
}

Json passed_over_json(const ChoiceReport& choice) {
  Json list = Json::array();
  for (const Verdict& verdict : choice.passed_over) list.push_back(verdict_json(verdict));
  return list;
}

void print_to_standard_error(const Device& device) {
  static auto print = [](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
  };
  device.redirect_printf(&print);
}

void print_json(const Json& object) {
  // A path need not be UTF-8, but JSON must.
  fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace gantry::cli
