#include "client/cpp/tool/input_line.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <cfloat>
#include <cmath>
#include <stdexcept>
#include <utility>
#include <vector>

namespace arbiter::client::tool {
namespace {

void expect(bool met, const std::string& problem) {
  if (!met) throw std::invalid_argument(problem);
}

/// Fills an Input from RapidJSON's events. Its document class does not compile with newer compilers.
class InputReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, InputReader> {
 public:
  Input input;

  bool StartObject() { return key_.empty() || Default(); }
  static bool EndObject(rapidjson::SizeType) { return true; }

  bool Key(const char* text, rapidjson::SizeType length, bool) {
    key_.assign(text, length);
    expect(is_vector() || key_ == "jump" || key_ == "buttons",
           "unknown key '" + key_ + "'; the keys are move, look, jump and buttons");
    return true;
  }

  bool StartArray() { return (is_vector() && !std::exchange(in_array_, true)) || Default(); }

  bool EndArray(rapidjson::SizeType count) {
    if (count != 3) return Default();
    (key_ == "move" ? input.move : input.look) = {parts_[0], parts_[1], parts_[2]};
    parts_.clear();
    in_array_ = false;
    return true;
  }

  bool Double(double value) {
    if (!in_array_ || std::abs(value) > FLT_MAX) return Default();
    parts_.push_back(static_cast<float>(value));
    return true;
  }
  bool Int(int value) { return Double(value); }
  bool Int64(int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(uint64_t value) { return Double(static_cast<double>(value)); }

  bool Uint(unsigned value) {
    if (key_ != "buttons") return Double(value);
    input.buttons = value;
    return true;
  }

  bool Bool(bool value) {
    input.jump = value;
    return key_ == "jump" || Default();
  }

  /// Whatever is not expected where it stands.
  bool Default() const {
    expect(!key_.empty(), R"(an input is an object, such as {"move": [1, 0, 0]})");
    expect(key_ != "jump", "'jump' must be true or false");
    expect(key_ != "buttons", "'buttons' must be a whole number from 0 to 4294967295");
    throw std::invalid_argument("'" + key_ + "' must be [x, y, z], in numbers that fit a 32-bit float");
  }

 private:
  bool is_vector() const { return key_ == "move" || key_ == "look"; }

  std::string key_;
  bool in_array_ = false;
  std::vector<float> parts_;
};

}  // namespace

std::optional<Input> parse_input(std::string_view line) {
  using namespace rapidjson;
  MemoryStream bytes(line.data(), line.size());
  EncodedInputStream<UTF8<>, MemoryStream> text(bytes);  // It skips a byte-order mark.
  InputReader reader;
  constexpr unsigned kFlags = kParseCommentsFlag | kParseTrailingCommasFlag | kParseIterativeFlag;
  const ParseResult result = Reader().Parse<kFlags>(text, reader);
  if (result.Code() == kParseErrorDocumentEmpty) return std::nullopt;
  expect(!result.IsError(),
         "column " + std::to_string(result.Offset() + 1) + ": " + GetParseError_En(result.Code()));
  return reader.input;
}

}  // namespace arbiter::client::tool
