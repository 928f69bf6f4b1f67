#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <array>
#include <charconv>
#include <cmath>

#include "cli/output.hpp"

namespace arbiter::cli {

/// One JSON line of output. Both programs print through it, so their lines are alike to the digit.
class JsonObject {
 public:
  JsonObject() : json_(text_) { json_.StartObject(); }

  template <class Value>
  void field(const char* key, const Value& content) {
    json_.Key(key);
    value(content);
  }

  /// Anything with x, y, z, and perhaps w.
  template <class Vector>
  void vector(const char* key, const Vector& v) {
    list(key, [&] {
      for (const float part : {v.x, v.y, v.z}) value(part);
      if constexpr (requires { v.w; }) value(v.w);
    });
  }

  /// `fill` adds the items with value() or object().
  template <class Fill>
  void list(const char* key, Fill fill) {
    json_.Key(key);
    json_.StartArray();
    fill();
    json_.EndArray();
  }

  template <class Fill>
  void object(Fill fill) {
    json_.StartObject();
    fill();
    json_.EndObject();
  }

  void value(bool flag) { json_.Bool(flag); }
  void value(uint32_t number) { json_.Uint(number); }
  void value(uint64_t number) { json_.Uint64(number); }
  void value(const char* text) { json_.String(text); }
  void value(std::string_view text) {
    json_.String(text.empty() ? "" : text.data(), static_cast<unsigned>(text.size()));
  }

  /// The shortest digits that give the same 32-bit float.
  void value(float number) {
    if (!std::isfinite(number)) return static_cast<void>(json_.Null());
    std::array<char, 24> digits;
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    json_.RawValue(digits.data(), end - digits.data(), rapidjson::kNumberType);
  }

  void print() {
    json_.EndObject();
    text_.Put('\n');
    cli::print({text_.GetString(), text_.GetSize()});
  }

 private:
  rapidjson::StringBuffer text_;
  rapidjson::Writer<rapidjson::StringBuffer> json_;
};

}  // namespace arbiter::cli
