#include "client/cpp/tool/input_line.hpp"

#include <cfloat>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace arbiter::client::tool {
namespace {

void expect(bool met, const std::string& problem) {
  if (!met) throw std::invalid_argument(problem);
}

Vec3 parse_vector(const std::string& key, const nlohmann::json& value) {
  const std::string problem = "'" + key + "' must be [x, y, z], in numbers that fit a 32-bit float";
  expect(value.is_array() && value.size() == 3, problem);
  const auto part = [&](unsigned i) {
    expect(value[i].is_number() && std::abs(value[i].get<double>()) <= FLT_MAX, problem);
    return static_cast<float>(value[i].get<double>());
  };
  return {part(0), part(1), part(2)};
}

}  // namespace

std::optional<Input> parse_input(std::string_view line) {
  if (line.find_first_not_of(" \t\r\n") == std::string_view::npos) return std::nullopt;
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(line, nullptr, true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::parse_error& error) {
    throw std::invalid_argument("column " + std::to_string(error.byte) + ": this is not JSON");
  } catch (const nlohmann::json::out_of_range&) {
    throw std::invalid_argument("a number is too large");
  }
  expect(json.is_object(), R"(an input is an object, such as {"move": [1, 0, 0]})");

  Input input;
  for (const auto& [key, value] : json.get_ref<const nlohmann::json::object_t&>()) {
    if (key == "move" || key == "look") {
      (key == "move" ? input.move : input.look) = parse_vector(key, value);
    } else if (key == "jump") {
      expect(value.is_boolean(), "'jump' must be true or false");
      input.jump = value.get<bool>();
    } else {
      expect(key == "buttons", "unknown key '" + key + "'; the keys are move, look, jump and buttons");
      expect(value.is_number_unsigned() && value.get<uint64_t>() <= UINT32_MAX,
             "'buttons' must be a whole number from 0 to 4294967295");
      input.buttons = value.get<uint32_t>();
    }
  }
  return input;
}

}  // namespace arbiter::client::tool
