#include "client/cpp/tool/input_line.hpp"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace arbiter::client::tool {
namespace {

void expect(bool met, const std::string& problem) {
  if (!met) throw std::invalid_argument(problem);
}

Vec3 parse_vector(const std::string& key, const rapidjson::Value& value) {
  const std::string problem = "'" + key + "' must be [x, y, z], in numbers that fit a 32-bit float";
  expect(value.IsArray() && value.Size() == 3, problem);
  const auto part = [&](unsigned i) {
    expect(value[i].IsNumber() && std::abs(value[i].GetDouble()) <= FLT_MAX, problem);
    return static_cast<float>(value[i].GetDouble());
  };
  return {part(0), part(1), part(2)};
}

}  // namespace

std::optional<Input> parse_input(std::string_view line) {
  using namespace rapidjson;
  Document json;
  // Given a length, it also skips a byte-order mark.
  json.Parse<kParseCommentsFlag | kParseTrailingCommasFlag | kParseIterativeFlag>(line.data(), line.size());
  if (json.GetParseError() == kParseErrorDocumentEmpty) return std::nullopt;
  expect(!json.HasParseError(), "column " + std::to_string(json.GetErrorOffset() + 1) + ": " +
                                    GetParseError_En(json.GetParseError()));
  expect(json.IsObject(), R"(an input is an object, such as {"move": [1, 0, 0]})");

  Input input;
  for (const auto& member : json.GetObject()) {
    const std::string key = member.name.GetString();
    const Value& value = member.value;
    if (key == "move" || key == "look") {
      (key == "move" ? input.move : input.look) = parse_vector(key, value);
    } else if (key == "jump") {
      expect(value.IsBool(), "'jump' must be true or false");
      input.jump = value.GetBool();
    } else {
      expect(key == "buttons", "unknown key '" + key + "'; the keys are move, look, jump and buttons");
      expect(value.IsUint(), "'buttons' must be a whole number from 0 to 4294967295");
      input.buttons = value.GetUint();
    }
  }
  return input;
}

}  // namespace arbiter::client::tool
